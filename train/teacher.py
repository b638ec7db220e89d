"""The encoder that a student learns from."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from edgefs.train.bilstm import BiLstmEncoder
from edgefs.train.checkpoint import serialize
from edgefs.train.hardware import has_fast_bfloat16
from edgefs.train.sources import open_checkpoint
from edgefs.train.vector_cache import cached_vectors
from edgefs.train.vocabulary import spell_out_emoji


def default_cache(out: Path) -> Path:
    """Beside the checkpoint, where the user sees it and a second run finds it."""
    return Path(f"{out.resolve()}.teacher.sqlite")


class Teacher:
    """Any encoder that `--encoder` could name, with its vectors cached in a file."""

    def __init__(self, name: str | None, cache: Path, device: torch.device) -> None:
        self.encoder = open_checkpoint(name).encoder.to(device)
        self._cache = cache
        self._reads_emoji = isinstance(self.encoder, BiLstmEncoder)
        # What a path holds can change, so a local teacher is known by its weights.
        is_remote = name is not None and not Path(name).exists()
        self.key = (
            str(name) if is_remote else hashlib.sha256(serialize(self.encoder.state_dict())).hexdigest()
        )
        if has_fast_bfloat16(device) and not self._reads_emoji:
            self.encoder.bfloat16()

    def vectors(self, texts: Sequence[str]) -> Tensor:
        """(texts, width) in float16."""
        spelt = texts if self._reads_emoji else [spell_out_emoji(text) for text in texts]
        found = cached_vectors(self._cache, self.key, spelt, self.encoder.width, self.encoder.encode)
        return torch.from_numpy(found)
