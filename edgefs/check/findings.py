"""What to mend in a support set. Each list has its worst entry first."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from edgefs.check.examples import Examples
from edgefs.check.held_out import HeldOut

# An example looks mislabelled if another class is this many times as likely as its own. Unlike a
# probability, the ratio means the same with 3 classes and 77. Chosen with benchmarks/flipped_labels.py.
SUSPECT_ODDS = 15.0
MIN_TEXTS = 3
WEAK_ACCURACY = 0.6
# A class that is still weak with this many texts overlaps another, and more would not help.
PLENTY_TEXTS = 20


@dataclass(frozen=True)
class ClassResult:
    place: int
    examples: int
    distinct_texts: int
    accuracy: float | None  # None if no example could be tested.

    @property
    def needs_examples(self) -> bool:
        weak = self.accuracy is not None and self.accuracy < WEAK_ACCURACY
        return self.distinct_texts < (PLENTY_TEXTS if weak else MIN_TEXTS)


@dataclass(frozen=True)
class ConfusedPair:
    first: int
    second: int
    first_as_second: int  # Never less than the other way round.
    second_as_first: int

    @property
    def mistakes(self) -> int:
        return self.first_as_second + self.second_as_first


@dataclass(frozen=True)
class Suspect:
    row: int
    likely_class: int
    odds: float  # How many times as likely that class is as the given one.


def class_results(examples: Examples, held: HeldOut) -> list[ClassResult]:
    tested, right = examples.count_by_class(held.rows), examples.count_by_class(held.rows[held.right])
    sizes, distinct = examples.support.counts[:, 0], examples.distinct_texts
    results = [
        ClassResult(place, int(sizes[place]), int(distinct[place]), float(hits / tests) if tests else None)
        for place, (hits, tests) in enumerate(zip(right, tested, strict=True))
    ]
    return sorted(results, key=lambda result: (result.accuracy or 0, result.distinct_texts))


def confusion_counts(held: HeldOut) -> Counter[tuple[int, int]]:
    """Examples by (given, predicted) class: the matrix without its zeros."""
    return Counter(zip(held.given.tolist(), held.predicted.tolist(), strict=True))


def confused_pairs(counts: Counter[tuple[int, int]]) -> list[ConfusedPair]:
    pairs = [
        ConfusedPair(given, predicted, count, counts[predicted, given])
        for (given, predicted), count in counts.items()
        if (count, predicted) > (counts[predicted, given], given)
    ]
    return sorted(pairs, key=lambda pair: (-pair.mistakes, pair.first, pair.second))


def suspects(examples: Examples, held: HeldOut, min_odds: float = SUSPECT_ODDS) -> list[Suspect]:
    """A class's only text is never one: a name alone is too little to overrule it."""
    odds = held.predicted_probability / np.maximum(held.given_probability, 1e-30)
    flagged = np.flatnonzero((odds >= min_odds) & (examples.distinct_texts[held.given] > 1))
    found = [Suspect(int(held.rows[i]), int(held.predicted[i]), float(odds[i])) for i in flagged]
    return sorted(found, key=lambda suspect: -suspect.odds)


def conflicts(examples: Examples) -> list[list[int]]:
    """For each text with several labels, the first row that gives it each."""
    first_rows: dict[int, dict[int, int]] = defaultdict(dict)
    disputed = examples.originals[examples.classes != examples.classes[examples.originals]]
    for row in np.flatnonzero(np.isin(examples.originals, disputed)).tolist():
        first_rows[int(examples.originals[row])].setdefault(int(examples.classes[row]), row)
    return sorted((list(rows.values()) for rows in first_rows.values()), key=len, reverse=True)
