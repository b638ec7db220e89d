"""A `--min-confidence` chosen on the held-out answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TARGET_ACCURACY = 0.9
# A threshold that keeps this share of the right answers is nearly free, and turns off-topic queries away.
KEPT_SHARE = 0.95
# Queries are less tidy than examples, so a nearly free threshold is never set above even odds.
MAX_FREE = 0.5
# Fewer answers than this say nothing of accuracy.
MIN_ANSWERS = 10
# Short of the target, a threshold must add this much accuracy to be worth the answers it costs.
MIN_GAIN = 0.05


@dataclass(frozen=True)
class Threshold:
    min_confidence: float
    answered: float  # The share of the examples that reach it.
    accuracy: float  # Among those.


def suggest_threshold(confidence: NDArray[np.float64], right: NDArray[np.bool_]) -> Threshold | None:
    """The lowest threshold that reaches the target accuracy, or a nearly free one if that is higher.

    Where none reaches the target, the highest that still leaves enough answers to judge by, if it helps.
    """
    enough = max(MIN_ANSWERS, len(right) // 10)
    candidates = [
        Threshold(step / 20, float(answered.mean()), float(right[answered].mean()))
        for step in range(20)
        if (answered := confidence >= step / 20).sum() >= enough
    ]
    if not candidates:
        return None
    accurate = [candidate for candidate in candidates if candidate.accuracy >= TARGET_ACCURACY]
    if not accurate:
        return candidates[-1] if candidates[-1].accuracy >= right.mean() + MIN_GAIN else None
    nearly_free = [
        candidate
        for candidate in accurate
        if candidate.min_confidence <= MAX_FREE
        and candidate.answered * candidate.accuracy >= KEPT_SHARE * right.mean()
    ]
    return nearly_free[-1] if nearly_free else accurate[0]
