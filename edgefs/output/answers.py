"""A batch of queries with their answers, and what every way of writing them shares."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from edgefs.classifier import Classifier
from edgefs.explain import Explainer, Explanation
from edgefs.labels import Label
from edgefs.records import Record

ANSWER_FIELDS = frozenset(["prediction", "confidence", "top", "explanation"])

Ranking = list[tuple[Label, float]]


@dataclass(frozen=True)
class Answers:
    """One item a query in each list. `tops` and `explanations` are None unless they were asked for."""

    queries: Sequence[Record]
    predictions: list[Label | None]
    confidences: list[float]
    tops: list[Ranking] | None
    explanations: list[Explanation] | None
    cut: int

    @classmethod
    def of(
        cls, classifier: Classifier, top_k: int | None, explainer: Explainer | None, queries: Sequence[Record]
    ) -> "Answers":
        texts = [query.text for query in queries]
        found = classifier.classify(texts, top_k or 1)
        tops = None
        if top_k:
            labels, chances = classifier.classes_[found.top_classes].tolist(), found.top_confidence.tolist()
            # Only a blank text has no chance at all of any class.
            tops = [
                list(zip(*row, strict=True)) if row[1][0] else [] for row in zip(labels, chances, strict=True)
            ]
        explanations = list(map(explainer.explain, texts)) if explainer else None
        return cls(queries, found.labels.tolist(), found.confidence.tolist(), tops, explanations, found.cut)


WriteAnswers = Callable[[Answers], None]


def kept_name(name: str, own_names: Collection[str]) -> str:
    """What a query's field is called in the output, where no answer may take its place."""
    if name in ANSWER_FIELDS:
        while name in own_names:
            name = f"input_{name}"
    return name


def describe_ranking(ranking: Ranking) -> str:
    return ", ".join(f"{label} {chance:.2f}" for label, chance in ranking)


def describe_explanation(explanation: Explanation) -> list[str]:
    words = ", ".join(word.word for word in explanation.words)
    return ([f"words: {words}"] if words else []) + [
        f"near {near.similarity:.2f} ({near.label}): {'[text not kept]' if near.text is None else near.text}"
        for near in explanation.nearest
    ]
