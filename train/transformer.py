"""A BERT-family model from Hugging Face as an encoder.

transformers takes seconds to import, so it is imported only when one is built.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from torch import Tensor, nn
from torch.nn import functional

from edgefs.errors import EdgefsError
from edgefs.tokenizer import Tokenizer, TokenizerSettings
from edgefs.train.encoder import Encoder

MAX_TOKENS = 256
# These count positions from after the padding token's id.
OFFSET_POSITIONS = ("roberta", "xlm-roberta", "camembert", "mpnet")
# The kinds that `edgefs.export.transformer_graph` can write.
EXPORTABLE = ("bert", "distilbert", "electra", *OFFSET_POSITIONS)


@dataclass(frozen=True)
class TransformerSettings:
    config: dict[str, Any]
    pooling: Literal["mean", "first"] = "mean"
    mask_id: int = 0


class TransformerEncoder(Encoder):
    settings: TransformerSettings
    # A unit vector along which every text's vector is made zero. `edgefs.export.centring` sets it.
    common_direction: Tensor | None = None

    def __init__(self, tokenizer: Tokenizer, settings: TransformerSettings, model: Any = None) -> None:
        import transformers

        super().__init__()
        self.tokenizer, self.settings = tokenizer, settings
        if model is None:
            config = transformers.AutoConfig.for_model(**settings.config)
            model = transformers.AutoModel.from_config(config, trust_remote_code=False, dtype="float32")
        self.model = model
        self.width = self.state_width = model.config.hidden_size
        self.mask_id = settings.mask_id

    @classmethod
    def from_pretrained(cls, name: str, **config: Any) -> "TransformerEncoder":
        """Load a Hugging Face name or folder. Only safetensors weights are read, and no code is run."""
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype="float32", **config
            )
            library = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # The hub, safetensors and tokenizers have no common base class.
            reason = str(error).strip().partition("\n")[0]
            what = "a model" if Path(name).exists() else "a folder here, nor a Hugging Face model"
            raise EdgefsError(f"{name}: not {what} that can be loaded ({reason})") from error
        if model.config.is_encoder_decoder or not hasattr(model, "embeddings"):
            raise EdgefsError(f"{name}: a {model.config.model_type} model, and not an encoder like BERT")
        positions = model.config.max_position_embeddings
        if model.config.model_type in OFFSET_POSITIONS:
            positions -= model.embeddings.padding_idx + 1
        mask_id = library.mask_token_id or library.unk_token_id or 0
        settings = TransformerSettings(model.config.to_diff_dict(), _pooling(name), mask_id)
        return cls(_tokenizer(library, positions), settings, model)

    @property
    def token_table(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    def check_exportable(self) -> None:
        kind = self.model.config.model_type
        if kind not in EXPORTABLE:
            raise EdgefsError(f"a {kind} model cannot be exported; these can: {', '.join(EXPORTABLE)}")

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        if not ids.is_cpu:  # Given a plain mask, the library asks the device whether anything is padded.
            mask = mask[:, None, None].log().to(self.token_table.weight.dtype)
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state.float()

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.token_states(ids, mask)
        pooled = states[:, 0] if self.settings.pooling == "first" else (states * mask[..., None]).sum(1)
        if self.common_direction is not None:
            pooled = pooled - (pooled @ self.common_direction)[:, None] * self.common_direction
        return functional.normalize(pooled, dim=-1)


def _tokenizer(library: Any, positions: int) -> Tokenizer:
    definition = json.loads(library.backend_tokenizer.to_str()) | {"padding": None, "truncation": None}
    around, body = library("a")["input_ids"], library("a", add_special_tokens=False)["input_ids"]
    start = around.index(body[0])
    settings = TokenizerSettings(
        max_tokens=min(MAX_TOKENS, positions, library.model_max_length),
        prefix_ids=tuple(around[:start]),
        suffix_ids=tuple(around[start + len(body) :]),
        word_by_word=(definition["pre_tokenizer"] or {}).get("type") == "BertPreTokenizer",
    )
    return Tokenizer(json.dumps(definition, ensure_ascii=False, separators=(",", ":")), settings)


def _pooling(name: str) -> Literal["mean", "first"]:
    """A sentence transformer says how it pools; anything else gets the mean."""
    from transformers.utils import cached_file

    try:
        modules, pooling = (
            json.loads(Path(str(cached_file(name, file))).read_bytes())
            for file in ("modules.json", "1_Pooling/config.json")
        )
    except OSError:
        return "mean"
    modes = {key.removeprefix("pooling_mode_") for key, value in pooling.items() if "_mode_" in key and value}
    modes = modes or {str(pooling.get("pooling_mode"))}
    steps = {module["type"].rpartition(".")[2] for module in modules} - {
        "Transformer",
        "Pooling",
        "Normalize",
    }
    if steps or modes not in ({"mean_tokens"}, {"mean"}, {"cls_token"}, {"cls"}):
        used = ", ".join(sorted(steps or modes))
        raise EdgefsError(f"{name}: uses {used}; edgefs takes only the mean of the tokens, or the first")
    return "first" if modes & {"cls_token", "cls"} else "mean"
