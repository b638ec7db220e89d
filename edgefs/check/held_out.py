"""Each example classified by a head that was fitted without it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgefs.check.examples import Examples
from edgefs.episodes import Rows, rows_by_class
from edgefs.head import (
    REFINEMENT_STEPS,
    Head,
    HeadSettings,
    Support,
    class_probabilities,
    fit_head,
    fit_probability,
)

# The multiplications that all folds together may take: a second or two.
FIT_BUDGET = 2.5e10
MIN_FOLDS, MAX_FOLDS = 5, 500
# Scores held at once, so that memory stays flat however many examples and classes there are.
BLOCK_SCORES = 1 << 20


@dataclass(frozen=True)
class Fold:
    rows: Rows  # The examples to test.
    classes: Rows  # Those that still have an example or a name: the head's columns.
    head: Head


@dataclass(frozen=True)
class HeldOut:
    """One entry a tested example. A class's only text cannot be tested unless the class has a name."""

    rows: Rows  # Places in `Examples`, ascending.
    given: Rows
    predicted: Rows
    confidence: NDArray[np.float64]  # As `edgefs classify` would report it.
    given_probability: NDArray[np.float64]
    predicted_probability: NDArray[np.float64]
    folds: int
    one_at_a_time: bool

    @property
    def right(self) -> NDArray[np.bool_]:
        return self.predicted == self.given


def hold_out(examples: Examples, settings: HeadSettings) -> HeldOut:
    predicted = np.full(len(examples.texts), -1)
    given_probability, best_probability, confidence = np.zeros((3, len(examples.texts)))
    parts = split_folds(examples)
    for fold in fit_folds(examples, settings, parts):
        size = max(1, BLOCK_SCORES // len(fold.classes))
        for rows in np.split(fold.rows, range(size, len(fold.rows), size)):
            vectors = examples.vectors[rows]
            probabilities = class_probabilities(np, fold.head, vectors)
            given_columns = np.searchsorted(fold.classes, examples.classes[rows])
            predicted[rows] = fold.classes[probabilities.argmax(axis=1)]
            given_probability[rows] = probabilities[np.arange(len(rows)), given_columns]
            best_probability[rows] = probabilities.max(axis=1)
            confidence[rows] = best_probability[rows] * fit_probability(np, fold.head, vectors)[:, 0]
    tested = np.flatnonzero(predicted >= 0)
    return HeldOut(
        rows=tested,
        given=examples.classes[tested],
        predicted=predicted[tested],
        confidence=confidence[tested],
        given_probability=given_probability[tested],
        predicted_probability=best_probability[tested],
        folds=len(parts),
        one_at_a_time=all(np.ptp(examples.originals[part]) == 0 for part in parts),
    )


def split_folds(examples: Examples) -> list[Rows]:
    """The rows to leave out together: one text each, or for a large set a share of every class.

    Copies of a text go together, or each would be recognised by its twin.
    """
    testable = (examples.distinct_texts > 1) | examples.support.names.any(axis=1)
    originals = np.unique(examples.originals[testable[examples.classes]])
    if not len(originals):
        return []
    folds = int(np.clip(FIT_BUDGET / _fit_cost(examples.support), MIN_FOLDS, MAX_FOLDS))
    by_class = originals[np.argsort(examples.classes[originals], kind="stable")]
    fold_of = np.zeros(len(examples.texts), np.int64)  # Fold 0 is never left out.
    fold_of[by_class] = 1 + np.arange(len(by_class)) % folds
    return rows_by_class(fold_of[examples.originals])[1:]


def fit_folds(examples: Examples, settings: HeadSettings, parts: list[Rows]) -> Iterator[Fold]:
    """A head for each part, with that part taken out of the prototypes, the whitening and the refining."""
    whole = examples.support
    named = whole.names.any(axis=1)
    for part in parts:
        vectors = examples.vectors[part].astype(np.float64)
        sums = whole.sums.copy()
        np.subtract.at(sums, examples.classes[part], vectors)
        counts = whole.counts - examples.count_by_class(part)[:, None]
        sums *= counts > 0  # The head would scale an emptied class's rounding error up to unit length.
        remains = named | (counts[:, 0] > 0)
        rows = part[remains[examples.classes[part]]]
        if len(rows):
            gram = None if whole.gram is None else whole.gram - vectors.T @ vectors
            others = None
            if whole.examples is not None and counts.any():
                others = np.delete(examples.vectors, part, axis=0).astype(np.float64)
            support = Support(sums[remains], counts[remains], whole.names[remains], gram, others)
            yield Fold(rows, np.flatnonzero(remains), fit_head(np, support, settings))


def _fit_cost(support: Support) -> int:
    """Roughly, in multiplications. Not a clock, so that the report is the same on every machine."""
    ways, width = support.sums.shape
    refined = 0 if support.examples is None else len(support.examples) + width
    return (ways + width) ** 3 + refined * width * (width + 2 * REFINEMENT_STEPS * ways)
