"""A support set row by row, each example with its vector and its line in the file."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgefs.episodes import Rows
from edgefs.evaluation import Vectors
from edgefs.head import Support
from edgefs.inputs import as_labels
from edgefs.labels import Label, label_key
from edgefs.model import Model
from edgefs.records import Record
from edgefs.support_set import SupportSet


@dataclass(frozen=True)
class Examples:
    """A record that only declares a class adds to `labels`, and has no row."""

    labels: list[Label]  # (N,)
    support: Support  # What `edgefs classify` fits its head on.
    lines: list[int]
    texts: list[str]
    vectors: Vectors  # (examples, D)
    classes: Rows  # (examples,) places in `labels`
    originals: Rows  # (examples,) the first row with the same text; the row itself unless it is a copy

    @classmethod
    def of(cls, records: Sequence[Record], model: Model, label_names: bool) -> "Examples":
        texts, labels = [record.text for record in records], as_labels(record.label for record in records)
        vectors = model.encode(texts)
        support = SupportSet.empty(model.width).added(texts, labels, vectors).named(model.encode)
        place_of = {label_key(known.label): place for place, known in enumerate(support.classes)}
        kept = np.flatnonzero(vectors.any(axis=1)).tolist()
        first_row: dict[str, int] = {}
        originals = [first_row.setdefault(_text_key(texts[index]), row) for row, index in enumerate(kept)]
        return cls(
            labels=[known.label for known in support.classes],
            support=support.summary(label_names),
            lines=[records[index].line for index in kept],
            texts=[texts[index] for index in kept],
            vectors=vectors[kept],
            classes=np.array([place_of[label_key(labels[index])] for index in kept], np.int64),
            originals=np.array(originals, np.int64),
        )

    def count_by_class(self, rows: Rows) -> Rows:
        return np.bincount(self.classes[rows], minlength=len(self.labels))

    @property
    def distinct_texts(self) -> Rows:
        """(N,) how many different texts each class has."""
        pairs = self.originals * len(self.labels) + self.classes
        return self.count_by_class(np.unique(pairs, return_index=True)[1])


def _text_key(text: str) -> str:
    """What copies share: they may differ in case, spacing and the mark that ends the sentence."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return words.rstrip(".!?。 ") or words
