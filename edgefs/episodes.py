"""Labelled texts by class, and the one episode sampler that training, calibration and `eval` share."""

from __future__ import annotations  # Or naming numpy.random would import it: 10 ms of every start.

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgefs.errors import EdgefsError
from edgefs.labels import Label, label_key, meaningful_names

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class LabelledSet:
    """Texts and their classes. An episode draws its classes from one group."""

    texts: list[str]
    classes: Rows  # (texts,) each text's index into `labels`
    labels: list[Label]
    groups: Rows  # (labels,)

    @classmethod
    def of(
        cls, texts: Sequence[str], labels: Sequence[Label], groups: Sequence[str] | None = None
    ) -> LabelledSet:
        keys = list(zip(groups or [""] * len(labels), map(label_key, labels), strict=True))
        label_of = dict(zip(keys, labels, strict=True))
        ordered = sorted(label_of)
        index = {key: place for place, key in enumerate(ordered)}
        group_ids = np.unique([group for group, _ in ordered], return_inverse=True)[1]
        classes = np.array([index[key] for key in keys], np.int64)
        return cls(list(texts), classes, [label_of[key] for key in ordered], group_ids)

    @property
    def names(self) -> list[str]:
        names = np.empty(len(self.labels), object)
        for members in rows_by_class(self.groups):
            names[members] = meaningful_names([self.labels[index] for index in members])
        return list(names)

    def select(self, keep: NDArray[np.bool_]) -> LabelledSet:
        """The texts where `keep` is true, and only their classes."""
        present, classes = np.unique(self.classes[keep], return_inverse=True)
        groups = np.unique(self.groups[present], return_inverse=True)[1]
        texts = [self.texts[row] for row in np.flatnonzero(keep)]
        return LabelledSet(texts, classes, [self.labels[index] for index in present], groups)

    def thinned(self, rng: np.random.Generator, most: int) -> LabelledSet:
        """At most `most` examples of each class."""
        keep = np.zeros(len(self.texts), bool)
        for rows in rows_by_class(self.classes):
            keep[rng.permutation(rows)[:most]] = True
        return self.select(keep)

    def only(self, labels: Iterable[Label]) -> LabelledSet:
        keys = set(map(label_key, labels))
        return self.select(np.array([label_key(label) in keys for label in self.labels])[self.classes])


@dataclass(frozen=True)
class Episode:
    classes: Rows  # (ways,)
    support: Rows  # (ways, shots) rows of the set
    queries: Rows  # (queries,) rows of the set
    answers: Rows  # (queries,) each query's place in `classes`


def rows_by_class(classes: Rows) -> list[Rows]:
    return np.split(np.argsort(classes, kind="stable"), np.cumsum(np.bincount(classes))[:-1])


class EpisodeSampler:
    """Draws episodes, and makes them smaller where the data cannot fill them."""

    def __init__(self, classes: Rows, groups: Rows) -> None:
        self._rows = rows_by_class(classes)
        self._sizes = np.array([len(rows) for rows in self._rows])
        self._groups = rows_by_class(groups)
        # A group can give an episode of k shots if two of its classes have k examples and a query.
        runners_up = [np.sort(self._sizes[group])[-2] if len(group) > 1 else 0 for group in self._groups]
        self._group_shots = np.array(runners_up) - 1
        self.max_shots = int(self._group_shots.max())
        if self.max_shots < 1:
            raise EdgefsError(
                "an episode needs at least 2 classes with at least 2 examples each; "
                f"found {len(self._rows)} class{'es' * (len(self._rows) != 1)}, "
                f"{int((self._sizes > 1).sum())} of them that large"
            )

    def draw(
        self, seed: int | Sequence[int], count: int, ways: int | None, shots: int, queries: int
    ) -> list[Episode]:
        """`count` episodes of one shape: the same ones for the same seed."""
        rng = np.random.default_rng(seed)
        return [self.sample(rng, ways, shots, queries) for _ in range(count)]

    def sample(self, rng: np.random.Generator, ways: int | None, shots: int, queries: int) -> Episode:
        """`ways` classes (None: all of a group), each with `shots` examples and up to `queries` queries."""
        shots = min(shots, self.max_shots)
        group = self._groups[rng.choice(np.flatnonzero(self._group_shots >= shots))]
        classes = rng.permutation(group[self._sizes[group] > shots])[:ways]
        drawn = [
            rng.choice(self._rows[index], min(shots + queries, self._sizes[index]), replace=False)
            for index in classes
        ]
        return Episode(
            classes=classes,
            support=np.stack([rows[:shots] for rows in drawn]),
            queries=np.concatenate([rows[shots:] for rows in drawn]),
            answers=np.repeat(np.arange(len(drawn)), [len(rows) - shots for rows in drawn]),
        )
