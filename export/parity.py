"""Does a model file do what its checkpoint does?"""

from dataclasses import dataclass

import numpy as np

from edgefs.episodes import EpisodeSampler, LabelledSet
from edgefs.errors import EdgefsError
from edgefs.evaluation import EncodedSet, head_answers
from edgefs.model import Model
from edgefs.train.encoder import Encoder

MAX_FLOAT_ERROR = 1e-4
MIN_INT8_COSINE = 0.98
EPISODES = 50


@dataclass(frozen=True)
class Parity:
    largest_error: float  # In any element of any vector.
    lowest_cosine: float
    agreement: float  # The share of predictions that are the same.


def check_parity(encoder: Encoder, model: Model, probe: LabelledSet, int8: bool) -> Parity:
    """Compare the two on `probe` and on texts from one token to past the limit; refuse a mismatch."""
    words = " ".join(probe.texts).split()
    texts = probe.texts + [" ".join(words[:count]) for count in (1, 2, 30, 60, 120, 240, 1000)]
    expected, found = encoder.encode(texts), model.encode(texts)
    error = float(np.abs(expected - found).max())
    # For unit vectors this is their cosine. It also holds for the zero vector of a text with no known word.
    cosine = float(1 - np.square(expected - found).sum(axis=1).max() / 2)
    if not (cosine >= MIN_INT8_COSINE if int8 else error <= MAX_FLOAT_ERROR):
        remedy = "; export it without --quantize" if int8 else ""
        raise EdgefsError(
            f"the exported model differs from the checkpoint (cosine {cosine:.4f}, error {error:.1e}), "
            f"so nothing was written{remedy}"
        )
    before, after = EncodedSet.of(probe, encoder.encode), EncodedSet.of(probe, model.encode)
    same = [
        head_answers(before, model.head, True, episode)[0]
        == head_answers(after, model.head, True, episode)[0]
        for episode in EpisodeSampler(probe.classes, probe.groups).draw(
            0, EPISODES, ways=None, shots=2, queries=10
        )
    ]
    return Parity(error, cosine, float(np.concatenate(same).mean()))
