"""The examples of a classifier as vectors, kept so that adding one costs only that one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import multimode

import numpy as np
from numpy.typing import NDArray

from edgefs.errors import EdgefsError
from edgefs.evaluation import Vectors
from edgefs.head import Support, is_refinable
from edgefs.labels import Label, label_key, label_name, label_order, meaningful_names

MAX_CLASSES = 5_000


@dataclass(frozen=True)
class SupportClass:
    label: Label
    vectors: Vectors  # (examples, D); no rows if the class is declared by its name alone.
    texts: tuple[str | None, ...]  # None where a saved classifier did not keep the text.

    @cached_property
    def sum(self) -> NDArray[np.float64]:
        return self.vectors.sum(axis=0, dtype=np.float64)


@dataclass(frozen=True)
class SupportSet:
    """Immutable, so that threads can go on predicting while another adds or removes.

    Sums are in float64, where the order of the examples makes no difference that float32 can show.
    """

    gram: NDArray[np.float64]  # (D, D) XᵀX over all examples
    classes: tuple[SupportClass, ...] = ()  # In label order.
    name_vectors: dict[str, Vectors] = field(default_factory=dict)

    @classmethod
    def empty(cls, width: int) -> "SupportSet":
        return cls(np.zeros((width, width)))

    @classmethod
    def of(cls, classes: Sequence[SupportClass]) -> "SupportSet":
        """From at least one class, in label order."""
        return cls(_gram(np.concatenate([known.vectors for known in classes])), tuple(classes))

    def added(self, texts: Sequence[str | None], labels: Sequence[Label], vectors: Vectors) -> "SupportSet":
        """With these examples too. A zero vector, which a blank text has, only declares its class."""
        rows_of: dict[str, list[int]] = defaultdict(list)
        for row, label in enumerate(labels):
            rows_of[label_key(label)].append(row)
        classes = {label_key(known.label): known for known in self.classes}
        if len(total := classes.keys() | rows_of.keys()) > MAX_CLASSES:
            raise EdgefsError(f"{len(total):,} different labels; the limit is {MAX_CLASSES:,} classes")
        is_example = np.count_nonzero(vectors, axis=1).tolist()
        gram = self.gram + _gram(vectors)
        for key, rows in rows_of.items():
            commonest_spelling = min(multimode(labels[row] for row in rows), key=label_order)
            known = classes.get(key) or SupportClass(commonest_spelling, vectors[:0], ())
            examples = [row for row in rows if is_example[row]]
            classes[key] = SupportClass(
                known.label,
                np.concatenate([known.vectors, vectors[examples]]),
                known.texts + tuple(texts[row] for row in examples),
            )
        ordered = sorted(classes.values(), key=lambda known: label_order(known.label))
        return replace(self, gram=gram, classes=tuple(ordered))

    def without(self, label: Label) -> "SupportSet":
        key = label_key(label)
        gone = next((known for known in self.classes if label_key(known.label) == key), None)
        if gone is None:
            raise EdgefsError(f"there is no class {label!r} to remove")
        kept = tuple(known for known in self.classes if known is not gone)
        return replace(self, gram=self.gram - _gram(gone.vectors), classes=kept)

    def named(self, encode: Callable[[list[str]], Vectors]) -> "SupportSet":
        """With a vector for every class's name; only new names are encoded."""
        names = [label_name(known.label) for known in self.classes]
        new = [name for name in names if name not in self.name_vectors]
        vectors = self.name_vectors | dict(zip(new, encode(new) if new else [], strict=True))
        return replace(self, name_vectors={name: vectors[name] for name in names})

    def summary(self, use_names: bool) -> Support:
        """What the head is fitted on. Call `named` first."""
        if not self.classes:
            raise EdgefsError("the support set has no classes")
        sums = np.stack([known.sum for known in self.classes])
        counts = np.array([[len(known.vectors)] for known in self.classes], np.float64)
        names = np.zeros_like(sums)
        meaningful = meaningful_names([known.label for known in self.classes])
        for row, (known, name) in enumerate(zip(self.classes, meaningful, strict=True)):
            declared_only = not len(known.vectors)
            if use_names and (name or (declared_only and any(map(str.isalpha, str(known.label))))):
                names[row] = self.name_vectors[label_name(known.label)]
            if declared_only and not names[row].any():
                reason = "its name says nothing" if use_names else "label names are turned off"
                raise EdgefsError(f"the class {known.label!r} has no example, and {reason}; give it a text")
        examples = None
        if is_refinable(int(counts.sum()), len(counts)):
            examples = np.concatenate([known.vectors for known in self.classes], dtype=np.float64)
        return Support(sums, counts, names, self.gram, examples)


def _gram(vectors: Vectors, block: int = 4096) -> NDArray[np.float64]:
    gram = np.zeros((vectors.shape[1],) * 2)
    for start in range(0, len(vectors), block):
        precise = vectors[start : start + block].astype(np.float64)
        gram += precise.T @ precise
    return gram
