"""Why a text got its class: the words that drove the answer, and the examples most like it."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from edgefs.classifier import Classifier
from edgefs.labels import Label

WORDS_SHOWN = 5
EXAMPLES_SHOWN = 3
# A text with more distinct words is probed in this many groups first, and then word by word in the few
# that matter most. That bounds its cost at about twice this many encodings.
MAX_PROBES = 32
MAX_CHARACTERS_A_TOKEN = 16
PUNCTUATION = string.punctuation + "“”‘’«»¿¡…。、，！？"

# Chinese and Japanese have no spaces: each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


@dataclass(frozen=True)
class Word:
    word: str
    weight: float  # How far the class's probability falls when the word is left out.


@dataclass(frozen=True)
class Neighbour:
    text: str | None  # None where a saved classifier did not keep it.
    label: Label
    similarity: float  # The cosine between the example and the query.


@dataclass(frozen=True)
class Explanation:
    """Both lists start with the strongest."""

    words: list[Word]
    nearest: list[Neighbour]


class Explainer:
    """Explains the answers of a classifier as it is fitted now.

    >>> clf = Classifier().fit(["where is my parcel", "I want my money back"], ["delivery", "refund"])
    >>> Explainer(clf).explain("where is my parcel").nearest[0].label
    'delivery'
    """

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._model = classifier.fitted.model
        classes = classifier.fitted.support.classes
        self._vectors = np.concatenate([known.vectors for known in classes])
        self._examples = [(text, known.label) for known in classes for text in known.texts]

    def explain(self, text: str) -> Explanation:
        """For the text's best class, however low its confidence. A blank text has no explanation."""
        (vector,) = self._model.encode([text])
        if not vector.any():
            return Explanation([], [])
        similarities = self._vectors @ vector
        rows = np.arange(len(similarities))
        if len(rows) > EXAMPLES_SHOWN:
            rows = np.argpartition(-similarities, EXAMPLES_SHOWN)[:EXAMPLES_SHOWN]
        nearest = [Neighbour(*self._examples[row], min(float(similarities[row]), 1.0)) for row in rows]
        return Explanation(self._driving_words(text), sorted(nearest, key=lambda near: -near.similarity))

    def _driving_words(self, text: str) -> list[Word]:
        max_tokens = self._model.tokenizer.settings.max_tokens
        found = list(islice(_WORD.finditer(text, 0, max_tokens * MAX_CHARACTERS_A_TOKEN), max_tokens))
        uses: dict[str, list[re.Match[str]]] = {}
        for use in found:
            if key := use[0].strip(PUNCTUATION).casefold():
                uses.setdefault(key, []).append(use)
        if not uses:
            return []
        read, words = text[: found[-1].end()], list(uses.values())
        if len(words) > MAX_PROBES:
            size = -(-len(words) // MAX_PROBES)
            groups = [words[start : start + size] for start in range(0, len(words), size)]
            falls = self._falls(read, [[use for word in group for use in word] for group in groups])
            strongest = np.argsort(falls)[::-1][: max(1, MAX_PROBES // size)]
            words = [word for place in strongest for word in groups[place]]
        weighed = zip(words, self._falls(read, words), strict=True)
        driving = [Word(word[0][0].strip(PUNCTUATION), fall) for word, fall in weighed if fall > 0]
        return sorted(driving, key=lambda word: -word.weight)[:WORDS_SHOWN]

    def _falls(self, text: str, omissions: Sequence[Sequence[re.Match[str]]]) -> list[float]:
        """How much less probable the text's best class is after each omission."""
        whole, *rest = self._classifier.predict_proba([text, *(_without(text, uses) for uses in omissions)])
        best = whole.argmax()
        return [float(whole[best] - probabilities[best]) for probabilities in rest]


def _without(text: str, uses: Sequence[re.Match[str]]) -> str:
    kept, place = [], 0
    for start, end in sorted(use.span() for use in uses):
        kept.append(text[place:start])
        place = end
    return "".join([*kept, text[place:]])
