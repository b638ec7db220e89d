"""The Python API."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from edgefs import scoring
from edgefs.classifier_file import read_classifier, write_classifier
from edgefs.errors import EdgefsError
from edgefs.estimator import Estimator
from edgefs.fitted import Fitted
from edgefs.inputs import as_examples, as_texts
from edgefs.labels import Label, label_key
from edgefs.model import Model
from edgefs.support_set import SupportSet


@dataclass(frozen=True)
class Predictions:
    """One row a query, in order."""

    labels: NDArray[Any]  # None for a blank text, or where `confidence` is under `min_confidence`.
    confidence: NDArray[np.float32]  # The chance that the best class is right, allowing that none fits.
    top_classes: NDArray[np.int64]  # (queries, top_k) places in `classes_`, best first.
    top_confidence: NDArray[np.float32]  # (queries, top_k) the chance that each of them is right.
    cut: int  # How many texts were longer than the model reads.


class Classifier(Estimator):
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
        self._check_settings()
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
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("this Classifier has no examples yet; call fit(texts, labels) first")
        return self._fitted

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted: the order of `predict_proba`'s columns."""
        return self.fitted.classes

    def predict(self, texts: Iterable[str | None]) -> NDArray[Any]:
        """(queries,) labels. None for a blank text, or where the confidence is under `min_confidence`."""
        if self.min_confidence:
            return self.classify(texts).labels
        fitted = self.fitted
        (best,), blank, _ = self._score(fitted, texts, scoring.best_class)
        return _labels(fitted, best, blank)

    def predict_proba(self, texts: Iterable[str | None]) -> NDArray[np.float32]:
        """(queries, classes) the chance of each class if one of them fits; all alike for a blank text."""
        fitted = self.fitted
        (probabilities,), blank, _ = self._score(fitted, texts, scoring.probabilities)
        if blank:
            probabilities[blank] = 1 / len(fitted.classes)
        return probabilities

    def classify(self, texts: Iterable[str | None], top_k: int = 1) -> Predictions:
        """The labels with their confidence, and the `top_k` best classes of each query."""
        if top_k < 1:
            raise EdgefsError(f"top_k must be at least 1, not {top_k}")
        fitted = self.fitted
        (top, confidence), unanswered, cut = self._score(fitted, texts, partial(scoring.top_classes, top_k))
        if unanswered:
            confidence[unanswered] = 0
        best = confidence[:, 0]
        if self.min_confidence:
            unanswered = np.flatnonzero(best < self.min_confidence).tolist()
        return Predictions(_labels(fitted, top[:, 0], unanswered), best, top, confidence, cut)

    def score(self, texts: Iterable[str | None], labels: Iterable[Label]) -> float:
        """The share of the texts that get their label. No answer counts as a wrong one."""
        queries, answers = as_examples(texts, labels)
        if not queries:
            raise EdgefsError("there are no texts to score")
        return fmean(
            found is not None and label_key(found) == label_key(answer)
            for found, answer in zip(self.predict(queries).tolist(), answers, strict=True)
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def _check_settings(self) -> None:
        if self.threads < 1:
            raise EdgefsError(f"threads must be at least 1, not {self.threads}")
        if not 0 <= self.min_confidence <= 1:
            raise EdgefsError(f"min_confidence must be from 0 to 1, not {self.min_confidence}")

    def _score(
        self, fitted: Fitted, texts: Iterable[str | None], scorer: scoring.Scorer
    ) -> tuple[scoring.Results, list[int], int]:
        self._check_settings()
        return scoring.score_texts(fitted, as_texts(texts), scorer, self.threads)

    def _extend(
        self, model: Model, support: SupportSet, texts: Iterable[str | None], labels: Iterable[Label]
    ) -> Self:
        new_texts, new_labels = as_examples(texts, labels)
        support = support.added(new_texts, new_labels, model.encode(new_texts))
        self._fitted = Fitted.of(model, support, self.label_names)
        return self


class NotFittedError(EdgefsError, AttributeError):
    """An AttributeError too, so that `hasattr(clf, "classes_")` is false before `fit`."""


def _labels(fitted: Fitted, best: NDArray[np.int64], unanswered: list[int]) -> NDArray[Any]:
    labels = fitted.classes[best]
    if unanswered:
        labels = labels.astype(object)
        labels[unanswered] = None
    return labels
