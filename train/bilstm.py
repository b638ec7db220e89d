"""The BiLSTM encoder with TART's word weights.

The LSTM reads the word vectors, and its states say how much each word counts. It is kept small,
since it runs once a token; the capacity is in the table and in a mixer that runs once a text.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgefs.tokenizer import UNKNOWN_TOKEN, Tokenizer
from edgefs.train.encoder import Encoder

# The mixer's inputs and hidden units are clipped to these, so that int8 needs no calibration data.
INPUT_LIMIT = 5.0
HIDDEN_LIMIT = 6.0


@dataclass(frozen=True)
class BiLstmSettings:
    tokens: int
    table_width: int = 256
    # A direction. The int8 export adds two units, and 64 fills the CPU's vector registers exactly.
    units: int = 62
    # What is weighted and summed: the word vectors (TART's code), the states (its paper), or both, mixed.
    pooling: Literal["words", "states", "mixed"] = "mixed"
    heads: int = 2  # Sets of word weights. More than one needs the mixer.
    mixer_units: int = 768


class Mixer(nn.Module):
    """A linear map and a one-layer perceptron side by side."""

    def __init__(self, inputs: int, units: int, outputs: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, units)
        self.direct = nn.Linear(inputs, outputs, bias=False)
        self.output = nn.Linear(units, outputs)

    def forward(self, pooled: Tensor) -> Tensor:
        inputs = functional.layer_norm(pooled, pooled.shape[-1:]).clamp(-INPUT_LIMIT, INPUT_LIMIT)
        return self.direct(inputs) + self.output(self.hidden(inputs).clamp(0, HIDDEN_LIMIT))


class BiLstmEncoder(Encoder):
    settings: BiLstmSettings

    def __init__(self, tokenizer: Tokenizer, settings: BiLstmSettings) -> None:
        super().__init__()
        self.tokenizer, self.settings = tokenizer, settings
        words, states = settings.table_width, 2 * settings.units
        self.width = states if settings.pooling == "states" else words
        self.state_width = states
        self.mask_id = tokenizer.vocabulary.get(UNKNOWN_TOKEN, 0)
        self.table = nn.Embedding(settings.tokens, words, sparse=True)
        # Two one-way LSTMs on padded batches are several times faster than one on packed sequences.
        self.ahead = nn.LSTM(words, settings.units, batch_first=True)
        self.behind = nn.LSTM(words, settings.units, batch_first=True)
        self.word_scores = nn.Linear(states, settings.heads, bias=False)
        if settings.pooling == "mixed":
            self.mixer = Mixer(settings.heads * (words + states), settings.mixer_units, self.width)

    def states(self, words: Tensor, mask: Tensor) -> Tensor:
        """(batch, tokens, 2 · units). Each text is reversed within its length, so padding stays last."""
        steps = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
        places = (mirrored + mask.shape[1] * torch.arange(len(mask), device=mask.device)[:, None]).flatten()

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, places).view(sequence.shape)

        return torch.cat([self.ahead(words)[0], reverse(self.behind(reverse(words))[0])], dim=-1)

    @property
    def token_table(self) -> nn.Embedding:
        return self.table

    def words(self, ids: Tensor) -> Tensor:
        """A sparse gradient spares a CPU work, but merging its rows makes a GPU wait for the host."""
        return functional.embedding(ids, self.table.weight, sparse=self.table.sparse and ids.is_cpu)

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.states(self.words(ids), mask)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        words = self.words(ids)
        states = self.states(words, mask)
        scores = self.word_scores(states).masked_fill(~mask[..., None], -torch.inf)
        weights = scores.mT.softmax(dim=-1)  # (batch, heads, tokens)
        if self.settings.pooling == "mixed":
            vectors = self.mixer(torch.cat([weights @ words, weights @ states], dim=-1).flatten(1))
        else:
            vectors = (weights @ (words if self.settings.pooling == "words" else states))[:, 0]
        return functional.normalize(vectors.float(), dim=-1)
