"""A checkpoint: a folder of JSON and safetensors, so that opening one runs no code."""

import json
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from edgefs.atomic import atomic_write
from edgefs.errors import EdgefsError
from edgefs.evaluation import EncodedSet
from edgefs.formats import check_version, tokenizer_settings
from edgefs.head import HeadSettings
from edgefs.tokenizer import Tokenizer
from edgefs.train.bilstm import BiLstmEncoder, BiLstmSettings
from edgefs.train.encoder import Encoder
from edgefs.train.masked_tokens import FineTuning, TokenPredictor
from edgefs.train.transformer import TransformerEncoder, TransformerSettings

FORMAT_VERSION = 1
SETTINGS, TOKENIZER, WEIGHTS = "settings.json", "tokenizer.json", "weights.safetensors"
ENCODERS: dict[str, tuple[Any, Any]] = {
    "bilstm": (BiLstmEncoder, BiLstmSettings),
    "transformer": (TransformerEncoder, TransformerSettings),
}
REFERENCE_ROWS = 5


class ReferenceLayer(nn.Module):
    """TART's R: one learnt row a class."""

    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        self.rows = nn.Parameter(rows)

    def mean_cosine(self) -> Tensor:
        """ρ. The rows reach the scores only through RRᵀ, and a class may be given any of them."""
        rows = nn.functional.normalize(self.rows, dim=-1)
        return (rows.sum(0).square().sum() - len(rows)) / (len(rows) * (len(rows) - 1))


@dataclass
class Checkpoint:
    encoder: Encoder
    reference: ReferenceLayer
    head: HeadSettings = field(default_factory=HeadSettings)
    # Vectors of texts that training did not see, on which `edgefs export` calibrates the head.
    validation: EncodedSet | None = None
    fixed_head: bool = False  # A paper's head, which `edgefs export` leaves as it is.
    predictor: TokenPredictor | None = None  # AMGS's, with which `edgefs eval` fine-tunes.

    @classmethod
    def untrained(cls, encoder: Encoder) -> "Checkpoint":
        return cls(encoder, ReferenceLayer(torch.eye(REFERENCE_ROWS, encoder.width)))

    def to(self, device: torch.device) -> "Checkpoint":
        self.encoder.to(device)
        self.reference.to(device)
        if self.predictor:
            self.predictor.to(device)
        return self

    def head_settings(self) -> HeadSettings:
        """`head`, with ρ as the reference layer has it now."""
        return replace(self.head, reference_cosine=self.reference.mean_cosine().item())

    def settings(self) -> dict[str, Any]:
        """Everything but the weights and the vocabulary, as JSON values."""
        kind = next(name for name, (encoder, _) in ENCODERS.items() if isinstance(self.encoder, encoder))
        return {
            "encoder": kind,
            "encoder_settings": asdict(self.encoder.settings),
            "tokenizer": asdict(self.encoder.tokenizer.settings),
            "head": asdict(self.head),
            "fixed_head": self.fixed_head,
        }

    def save(self, folder: Path) -> None:
        """Only the weights differ between two saves of a run, so an interrupted save leaves a whole one."""
        settings = {"edgefs_checkpoint": FORMAT_VERSION} | self.settings()
        tensors = prefixed("encoder", self.encoder.state_dict()) | {"reference": self.reference.rows}
        if self.predictor:
            settings["fine_tuning"] = asdict(self.predictor.settings)
            tensors |= prefixed("predictor", self.predictor.state_dict())
        if self.validation:
            tensors |= prefixed("validation", {k: torch.tensor(v) for k, v in vars(self.validation).items()})
        for name, content in (
            (SETTINGS, json.dumps(settings, indent=2).encode()),
            (TOKENIZER, self.encoder.tokenizer.definition.encode()),
            (WEIGHTS, serialize(tensors)),
        ):
            with atomic_write(folder / name) as file:
                file.write(content)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        if not (folder / SETTINGS).is_file():
            raise EdgefsError(f"{folder}: no checkpoint here; `edgefs train` or `edgefs distill` writes one")
        try:
            settings = json.loads((folder / SETTINGS).read_bytes())
            check_version(folder, "checkpoint", settings["edgefs_checkpoint"], FORMAT_VERSION)
            definition = (folder / TOKENIZER).read_text(encoding="utf-8")
            tokenizer = Tokenizer(definition, tokenizer_settings(settings["tokenizer"]))
            encoder_class, settings_class = ENCODERS[settings["encoder"]]
            encoder = encoder_class(tokenizer, settings_class(**settings["encoder_settings"]))
            tensors = safetensors.torch.load_file(folder / WEIGHTS)
            encoder.load_state_dict(unprefixed("encoder", tensors))
            arrays: dict[str, Any] = {
                k: v.numpy().copy() for k, v in unprefixed("validation", tensors).items()
            }
            validation = EncodedSet(**arrays) if arrays else None
            reference, head = ReferenceLayer(tensors["reference"]), HeadSettings(**settings["head"])
            checkpoint = cls(encoder, reference, head, validation, settings.get("fixed_head", False))
            if "fine_tuning" in settings:
                checkpoint.predictor = TokenPredictor(encoder, FineTuning(**settings["fine_tuning"]))
                checkpoint.predictor.load_state_dict(unprefixed("predictor", tensors))
            return checkpoint
        except EdgefsError:
            raise
        except Exception as error:  # tokenizers and safetensors raise plain exceptions.
            raise EdgefsError(f"{folder}: not a whole edgefs checkpoint ({error})") from error


def is_checkpoint(folder: Path) -> bool:
    return (folder / SETTINGS).is_file() and b'"edgefs_checkpoint"' in (folder / SETTINGS).read_bytes()


def make_room(folder: Path) -> Path | None:
    """Free `folder` for a new run. An earlier checkpoint is moved aside, to the path returned."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return None
    if not is_checkpoint(folder):
        raise EdgefsError(f"{folder}: holds something other than a checkpoint; choose another --out")
    folder = folder.resolve()
    names = (folder.with_name(f"{folder.name}.{number}") for number in count(1))
    return folder.rename(next(name for name in names if not name.exists()))


def serialize(tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(copies, metadata)


def prefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def unprefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {k.removeprefix(f"{prefix}."): v for k, v in tensors.items() if k.startswith(f"{prefix}.")}
