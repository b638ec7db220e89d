"""A BERT-family model from Hugging Face as an encoder."""

import json
from dataclasses import dataclass
from typing import Any, Literal

import transformers
from torch import Tensor
from torch.nn import functional
from transformers.utils import cached_file

from edgefs.errors import EdgefsError
from edgefs.tokenizer import Tokenizer, TokenizerSettings
from edgefs.train.encoder import Encoder

MAX_TOKENS = 256


@dataclass(frozen=True)
class TransformerSettings:
    config: dict[str, Any]
    pooling: Literal["mean", "first"] = "mean"


class TransformerEncoder(Encoder):
    settings: TransformerSettings

    def __init__(self, tokenizer: Tokenizer, settings: TransformerSettings, model: Any = None) -> None:
        super().__init__()
        self.tokenizer, self.settings = tokenizer, settings
        if model is None:
            config = transformers.AutoConfig.for_model(**settings.config)
            model = transformers.AutoModel.from_config(config, trust_remote_code=False)
        self.model = model
        self.width = model.config.hidden_size

    @classmethod
    def from_pretrained(cls, name: str) -> "TransformerEncoder":
        """Load a Hugging Face name or folder. Only safetensors weights are read, and no code is run."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype="float32"
            )
            library = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise EdgefsError(f"{name}: not a model that can be loaded ({reason})") from error
        settings = TransformerSettings(model.config.to_diff_dict(), _pooling(name))
        return cls(_tokenizer(library, model.config.max_position_embeddings), settings, model)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        pooled = states[:, 0] if self.settings.pooling == "first" else (states * mask[..., None]).sum(1)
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
    try:
        with open(str(cached_file(name, "1_Pooling/config.json")), "rb") as file:  # noqa: PTH123
            return "first" if json.load(file).get("pooling_mode_cls_token") else "mean"
    except OSError:
        return "mean"
