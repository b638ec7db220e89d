"""Masked-token prediction (MTP), the auxiliary task of AMGS's inner loop."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from edgefs.episodes import Rows
from edgefs.train.encoder import Encoder
from edgefs.train.hardware import mixed_precision, to_device
from edgefs.train.token_store import TokenStore

MASKED_SHARE = 0.3


@dataclass(frozen=True)
class FineTuning:
    """How a checkpoint was meta-trained to be fine-tuned."""

    inner_rate: float = 5e-5
    test_steps: int = 20
    mtp_weight: float = 0.001  # ρ
    frozen_table: bool = False


class TokenPredictor(nn.Module):
    """BERT's prediction head: a token's state becomes a vector, which is scored against the token table."""

    def __init__(self, encoder: Encoder, settings: FineTuning) -> None:
        super().__init__()
        self.settings = settings
        tokens, width = encoder.token_table.weight.shape
        self.transform = nn.Sequential(nn.Linear(encoder.state_width, width), nn.GELU(), nn.LayerNorm(width))
        self.bias = nn.Parameter(torch.zeros(tokens))

    def forward(self, states: Tensor, table: Tensor) -> Tensor:
        return functional.linear(self.transform(states), table, self.bias)


def choose_masked(encoder: Encoder, lengths: Rows, rng: np.random.Generator) -> NDArray[np.bool_]:
    """(texts, longest): a share of the tokens, never padding nor the likes of [CLS]."""
    around, places = encoder.tokenizer.settings, np.arange(max(1, lengths.max()))
    is_word = (places >= len(around.prefix_ids)) & (places < lengths[:, None] - len(around.suffix_ids))
    return is_word & (rng.random(is_word.shape) < MASKED_SHARE)


def masked_token_loss(
    encoder: Encoder, predictor: TokenPredictor, store: TokenStore, rows: Rows, rng: np.random.Generator
) -> Tensor:
    """The cross-entropy of the tokens that the mask token replaced."""
    # Chosen on the host, which would otherwise have to ask the device how many there are.
    places = to_device(np.flatnonzero(choose_masked(encoder, store.lengths[rows], rng)), encoder.device)
    ids, mask = store.batch(rows)
    mask[:, 0] = True  # An empty text still needs something to attend to.
    hidden_ids = ids.flatten().index_fill(0, places, encoder.mask_id).view_as(ids)
    with mixed_precision(encoder.device):
        states = encoder.token_states(hidden_ids, mask).flatten(0, 1).index_select(0, places)
        logits = predictor(states, encoder.token_table.weight)
    total = functional.cross_entropy(logits.float(), ids.flatten()[places], reduction="sum")
    return total / max(1, len(places))
