"""Labels: which are one class, and what their names say."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

Label = str | int | float | bool

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_\-./:|\\]+")
# pandas writes the integers of a column that had a gap as 1.0.
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)\.0+")
_PLACEHOLDERS = frozenset(
    ["class", "label", "category", "cat", "cluster", "group", "topic", "type", "intent", "tag", "id"]
)


def label_key(label: Label) -> str:
    """What the labels of one class share: case, width, outer spaces and type (1, "1.0") may differ."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    # Folding case can undo a normal form, and a normal form can bring capitals.
    key = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", str(label)).casefold()).strip()
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


def label_order(label: Label) -> tuple[bool, Label]:
    """Sorts numbers before strings, and each as numpy and scikit-learn would."""
    return isinstance(label, str), label


def label_name(label: Label) -> str:
    """The label as words: `card_arrival`, `CardArrival` and `CARD-ARRIVAL` are all "card arrival"."""
    return " ".join(_WORD_BREAK.sub(" ", str(label)).lower().split())


def meaningful_names(labels: Sequence[Label]) -> list[str]:
    """Each label's name, or "" where it says nothing of its class, as with `7`, `A3` or `class_2`."""
    names = [label_name(label) if isinstance(label, str) else "" for label in labels]
    stems = [" ".join(_words(name)) for name in names]
    uses = Counter(stems)
    return [
        name if stem and uses[stem] == 1 and (stem == name or stem not in _PLACEHOLDERS) else ""
        for name, stem in zip(names, stems, strict=True)
    ]


def _words(name: str) -> list[str]:
    """The parts of a name that are neither numbers, codes nor single letters."""
    return [
        word
        for word in name.split()
        if not any(map(str.isdigit, word)) and (not word.isascii() or sum(map(str.isalpha, word)) > 1)
    ]
