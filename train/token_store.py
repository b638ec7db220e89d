"""Texts tokenised once and kept on the training device."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from edgefs.episodes import Rows
from edgefs.tokenizer import ID_BYTES, Tokenizer
from edgefs.train.hardware import to_device


class TokenStore:
    def __init__(self, tokenizer: Tokenizer, texts: Sequence[str], device: torch.device) -> None:
        packed, _ = tokenizer.pack(texts)
        # The lengths stay on the host too, so that forming a batch never waits for the device.
        self.lengths: Rows = np.array([len(ids) // ID_BYTES for ids in packed], np.int64)
        ids = np.frombuffer(b"".join(packed) + bytes(ID_BYTES), np.int32)
        self._ids = torch.tensor(ids, device=device)
        self._lengths = torch.tensor(self.lengths, device=device)
        self._starts = self._lengths.cumsum(0) - self._lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """(rows, longest) ids padded with 0, and the mask that is true on real tokens."""
        index = to_device(rows, self._ids.device)
        steps = torch.arange(max(1, self.lengths[rows].max()), device=index.device)
        mask = steps < self._lengths[index, None]
        return self._ids[(self._starts[index, None] + steps) * mask].long() * mask, mask
