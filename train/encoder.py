"""What the objectives, the checkpoints and the export need of any encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from edgefs.batching import equal_length_batches
from edgefs.episodes import Rows
from edgefs.evaluation import Vectors
from edgefs.tokenizer import Tokenizer
from edgefs.train.hardware import to_device
from edgefs.train.token_store import TokenStore

BATCH_TOKENS = 1024
PADDED_BATCH_TOKENS, LENGTH_STEP = 16_384, 16


class Encoder(nn.Module, ABC):
    """Maps token ids to unit vectors. A subclass is rebuilt by `Subclass(tokenizer, settings)`."""

    tokenizer: Tokenizer
    settings: Any  # A dataclass of JSON values.
    width: int
    state_width: int  # Of a token's state.
    mask_id: int  # The token that hides another.

    @abstractmethod
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, tokens) ids, padded on the right where `mask` is false, to (batch, width)."""

    @abstractmethod
    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, tokens, state width), from which a hidden token is predicted."""

    @property
    @abstractmethod
    def token_table(self) -> nn.Embedding: ...

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def store(self, texts: Sequence[str]) -> TokenStore:
        return TokenStore(self.tokenizer, texts, self.device)

    def encode_rows(self, store: TokenStore, rows: Rows) -> Tensor:
        """Vectors with gradients; zero for empty texts. A CPU takes them by length, to save padding."""
        lengths = store.lengths[rows]
        order = np.argsort(lengths, kind="stable")
        count = 1 if self.device.type != "cpu" else int(np.clip(lengths.sum() // BATCH_TOKENS, 1, 4))
        parts = []
        for part in np.array_split(rows[order], min(count, len(rows))):
            ids, mask = store.batch(part)
            present = mask[:, :1].clone()
            mask[:, 0] = True
            parts.append(self(ids, mask) * present)
        return torch.cat(parts)[to_device(np.argsort(order), self.device)]

    @torch.no_grad()
    def encode(self, texts: Sequence[str], padded: bool = False) -> Vectors:
        """(texts, width) vectors as the device would have them; zero for a blank text.

        Padded batches differ in the last digits, and are much faster on a GPU or with long texts.
        """
        store = self.store(texts)
        vectors = np.zeros((len(texts), self.width), np.float32)
        was_training = self.training
        self.eval()
        if padded or self.device.type != "cpu":
            rounded_up = -(-store.lengths // LENGTH_STEP) * LENGTH_STEP
            batches = equal_length_batches(rounded_up, PADDED_BATCH_TOKENS)
        else:
            batches = equal_length_batches(store.lengths, BATCH_TOKENS)
        for rows in batches:
            vectors[rows] = self(*store.batch(rows)).float().cpu().numpy()
        self.train(was_training)
        return vectors
