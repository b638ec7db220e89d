"""Accuracy and calibration over episodes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from edgefs.episodes import Episode, LabelledSet, Rows
from edgefs.head import (
    Array,
    HeadSettings,
    Support,
    class_probabilities,
    fit_head,
    fit_probability,
    is_refinable,
)

Vectors = NDArray[np.float32]
# An episode's predicted places in `classes`, and the confidence in each.
Answers = tuple[Rows, NDArray[np.floating]]


@dataclass(frozen=True)
class EncodedSet:
    """A labelled set as vectors: all that the head sees, and no text."""

    vectors: Vectors  # (texts, D)
    names: Vectors  # (classes, D), zero where a name says nothing
    classes: Rows
    groups: Rows

    @classmethod
    def of(cls, data: LabelledSet, encode: Callable[[list[str]], Vectors]) -> "EncodedSet":
        return cls(encode(data.texts), encode(data.names), data.classes, data.groups)


@dataclass(frozen=True)
class Evaluation:
    accuracy: float
    interval: float  # Half the width of the 95% confidence interval of the mean over episodes.
    calibration_error: float
    episodes: int


def episode_support(
    xp: ModuleType, examples: Array, names: Array, whiten: bool = True, refine: bool = False
) -> Support:
    """The support of (..., N, K, D) example vectors and (..., N, D) name vectors."""
    *batch, ways, shots, width = examples.shape
    flat = examples.reshape(*batch, ways * shots, width)
    gram = flat.mT @ flat if whiten and shots > 1 else None
    kept = flat if refine and is_refinable(ways * shots, ways) else None
    return Support(examples.sum(axis=-2), xp.full_like(names[..., :1], shots), names, gram, kept)


def head_answers(data: EncodedSet, settings: HeadSettings, use_names: bool, episode: Episode) -> Answers:
    """What the device answers in one episode."""
    support = episode_support(
        np, data.vectors[episode.support], data.names[episode.classes] * use_names, refine=True
    )
    head = fit_head(np, support, settings)
    queries = data.vectors[episode.queries]
    probabilities = class_probabilities(np, head, queries)
    return probabilities.argmax(axis=1), probabilities.max(axis=1) * fit_probability(np, head, queries)[:, 0]


def evaluate(answer: Callable[[Episode], Answers], episodes: Iterable[Episode]) -> Evaluation:
    hits, confidences = [], []
    for episode in episodes:
        predicted, confidence = answer(episode)
        hits.append(predicted == episode.answers)
        confidences.append(confidence)
    accuracies = np.array([hit.mean() for hit in hits])
    spread = accuracies.std(ddof=1) if len(hits) > 1 else np.nan
    return Evaluation(
        accuracy=float(accuracies.mean()),
        interval=float(1.96 * spread / np.sqrt(len(hits))),
        calibration_error=expected_calibration_error(np.concatenate(hits), np.concatenate(confidences)),
        episodes=len(hits),
    )


def expected_calibration_error(hits: NDArray[np.bool_], confidence: NDArray[np.floating]) -> float:
    """The mean gap between confidence and accuracy over ten bins of equal width."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, weights=hits - confidence)).sum() / len(hits))
