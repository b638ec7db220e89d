"""The Python API."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from edgefs.classifier_file import read_classifier, write_classifier
from edgefs.errors import EdgefsError
from edgefs.evaluation import Vectors
from edgefs.fitted import Fitted
from edgefs.head import class_probabilities, fit_probability
from edgefs.inputs import as_labels, as_texts
from edgefs.labels import Label
from edgefs.model import Model
from edgefs.support_set import SupportSet

# Texts a thread takes at once: enough to fill batches of every length.
CHUNK_TEXTS = 4096
# Scores held at once, so that memory stays flat however many classes there are.
BLOCK_SCORES = 1 << 17


@dataclass(frozen=True)
class Predictions:
    """One row a query, in order."""

    labels: NDArray[Any]  # None for a blank text, or where `confidence` is under `min_confidence`.
    confidence: NDArray[np.float32]  # The chance that the best class is right, allowing that none fits.
    top_classes: NDArray[np.int64]  # (queries, top_k) places in `classes_`, best first.
    top_confidence: NDArray[np.float32]  # (queries, top_k) the chance that each of them is right.
    cut: int  # How many texts were longer than the model reads.


class Classifier:
    """Classifies texts from a few examples a class, with no training.

    >>> clf = Classifier().fit(["where is my parcel", "I want my money back"], ["delivery", "refund"])
    >>> clf.predict(["my order has not arrived"]).tolist()
    ['delivery']

    Args:
        model: A file from `edgefs export`. None is the bundled English model.
        threads: How many cores to use on large inputs.
        label_names: Count each label's name as an example of its class.
        min_confidence: Predict None where the confidence is lower.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Model | None = None,
        threads: int = 1,
        label_names: bool = True,
        min_confidence: float = 0.0,
    ) -> None:
        self.model = model
        self.threads = threads
        self.label_names = label_names
        self.min_confidence = min_confidence

    def fit(self, texts: Iterable[str | None], labels: Iterable[Label]) -> Self:
        """Start again from these examples. A blank or None text declares a class by its name alone."""
        model = self.model if isinstance(self.model, Model) else Model.load(self.model)
        return self._extend(model, SupportSet.empty(model.width), texts, labels)

    def add(self, texts: Iterable[str | None], labels: Iterable[Label]) -> Self:
        """Add examples, of known classes or new ones. Only these are encoded."""
        return self._extend(self.fitted.model, self.fitted.support, texts, labels)

    def remove(self, label: Label) -> Self:
        """Forget a class and its examples."""
        self._fitted = Fitted.of(self.fitted.model, self.fitted.support.without(label), self.label_names)
        return self

    def save(self, path: str | os.PathLike[str], keep_text: bool = False) -> None:
        """Write one ONNX file with the model and the classes; the examples' texts only if `keep_text`."""
        write_classifier(Path(path), self.fitted, self.label_names, keep_text)

    @classmethod
    def load(cls, path: str | os.PathLike[str], threads: int = 1, min_confidence: float = 0.0) -> Self:
        """Open a file from `save` or `edgefs fit`. It can still `add` and `remove`."""
        fitted, label_names = read_classifier(Path(path))
        classifier = cls(fitted.model, threads, label_names, min_confidence)
        classifier._fitted = fitted
        return classifier

    @property
    def fitted(self) -> Fitted:
        if not hasattr(self, "_fitted"):
            raise NotFittedError("this Classifier has no examples yet; call fit(texts, labels) first")
        return self._fitted

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted: the order of `predict_proba`'s columns."""
        return self.fitted.classes

    def predict(self, texts: Iterable[str | None]) -> NDArray[Any]:
        """(queries,) labels. None for a blank text, or where the confidence is under `min_confidence`."""
        return self.classify(texts).labels

    def predict_proba(self, texts: Iterable[str | None]) -> NDArray[np.float32]:
        """(queries, classes) the chance of each class if one of them fits. Even for a blank text."""
        fitted = self.fitted
        vectors = fitted.model.encode(as_texts(texts))
        probabilities = class_probabilities(np, fitted.head, vectors)
        probabilities[~vectors.any(axis=1)] = 1 / len(fitted.classes)
        return probabilities

    def classify(self, texts: Iterable[str | None], top_k: int = 1) -> Predictions:
        """The labels with their confidence, and the `top_k` best classes of each query."""
        fitted, queries = self.fitted, as_texts(texts)
        if top_k < 1 or self.threads < 1:
            raise EdgefsError(f"top_k and threads must be at least 1, not {top_k} and {self.threads}")
        rank = partial(_rank, fitted, min(top_k, len(fitted.classes)))
        if len(queries) <= CHUNK_TEXTS:
            top, confidence, cut = rank(queries)
        else:
            chunks = (queries[start : start + CHUNK_TEXTS] for start in range(0, len(queries), CHUNK_TEXTS))
            with ThreadPoolExecutor(self.threads) as pool:
                tops, confidences, cuts = zip(*pool.map(rank, chunks), strict=True)
            top, confidence, cut = np.concatenate(tops), np.concatenate(confidences), sum(cuts)
        labels, best = fitted.classes[top[:, 0]], confidence[:, 0]
        unanswered = (best < self.min_confidence) if self.min_confidence else (best == 0)
        if unanswered.any():
            labels = labels.astype(object)
            labels[unanswered] = None
        return Predictions(labels, best, top, confidence, cut)

    def _extend(
        self, model: Model, support: SupportSet, texts: Iterable[str | None], labels: Iterable[Label]
    ) -> Self:
        new_texts, new_labels = as_texts(texts), as_labels(labels)
        if len(new_texts) != len(new_labels):
            raise EdgefsError(f"{len(new_texts)} texts but {len(new_labels)} labels; each text needs one")
        support = support.added(new_texts, new_labels, model.encode(new_texts))
        self._fitted = Fitted.of(model, support, self.label_names)
        return self


class NotFittedError(EdgefsError, AttributeError):
    """An AttributeError too, so that `hasattr(clf, "classes_")` is false before `fit`."""


def _rank(fitted: Fitted, top_k: int, texts: list[str]) -> tuple[NDArray[np.int64], Vectors, int]:
    """The best classes, the confidence in each (exactly 0 only for a blank text), and the texts cut."""
    packed, cut = fitted.model.tokenizer.pack(texts)
    vectors = fitted.model.encode_packed(packed)
    top = np.empty((len(texts), top_k), np.int64)
    confidence = np.empty((len(texts), top_k), np.float32)
    size = max(1, BLOCK_SCORES // len(fitted.classes))
    for start in range(0, len(texts), size):
        block = slice(start, start + size)
        probabilities = class_probabilities(np, fitted.head, vectors[block])
        if top_k == 1:
            best = probabilities.argmax(axis=1, keepdims=True)
        else:
            best = np.argsort(-probabilities, axis=1, kind="stable")[:, :top_k]
        fits = np.maximum(fit_probability(np, fitted.head, vectors[block]), 1e-9)
        top[block], confidence[block] = best, np.take_along_axis(probabilities, best, axis=1) * fits
    if not all(packed):
        confidence[[not ids for ids in packed]] = 0
    return top, confidence, cut
