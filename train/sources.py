"""Where an encoder comes from: the bundled model, a model file, a checkpoint or Hugging Face."""

from pathlib import Path

from edgefs.train.checkpoint import Checkpoint, is_checkpoint
from edgefs.train.from_model import checkpoint_from_model


def open_checkpoint(name: str | None) -> Checkpoint:
    """None is the bundled model."""
    if name is None or name.endswith(".onnx"):
        return checkpoint_from_model(Path(name) if name else None)
    if is_checkpoint(Path(name)):
        return Checkpoint.load(Path(name))
    from edgefs.train.transformer import TransformerEncoder  # transformers takes seconds to import.

    return Checkpoint.untrained(TransformerEncoder.from_pretrained(name))
