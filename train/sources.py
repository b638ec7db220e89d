"""Where an encoder comes from: the bundled model, a model file, a checkpoint or Hugging Face."""

import re
from dataclasses import replace
from pathlib import Path

from edgefs.errors import EdgefsError
from edgefs.tokenizer import Tokenizer
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.encoder import Encoder
from edgefs.train.from_model import checkpoint_from_model
from edgefs.train.transformer import TransformerEncoder

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def open_checkpoint(name: str | None) -> Checkpoint:
    """None is the bundled model. Only a name that cannot be a mistyped path is looked for online."""
    if name is None or name.endswith(".onnx"):
        return checkpoint_from_model(Path(name) if name else None)
    path = Path(name)
    if path.is_file():
        raise EdgefsError(f"{name}: is a file; name a checkpoint folder, a .onnx or a Hugging Face model")
    if path.is_dir() and not (path / "config.json").is_file():
        # What comes next makes a model that AMGS's predictor no longer fits, or does not need it.
        return replace(Checkpoint.load(path), predictor=None)
    if not path.is_dir() and (not HUB_NAME.fullmatch(name) or path.parent.exists()):
        raise EdgefsError(
            f"{name}: no such folder; `edgefs train` or `edgefs distill` writes a checkpoint. "
            "A Hugging Face name has its owner, as in google-bert/bert-base-uncased"
        )
    return Checkpoint.untrained(TransformerEncoder.from_pretrained(name))


def limit_tokens(encoder: Encoder, max_tokens: int) -> None:
    """Make the encoder read no more than the first `max_tokens` of a text."""
    definition, settings = encoder.tokenizer.definition, encoder.tokenizer.settings
    encoder.tokenizer = Tokenizer(
        definition, replace(settings, max_tokens=min(max_tokens, settings.max_tokens))
    )
