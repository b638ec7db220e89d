"""Lists, numpy arrays and pandas columns as plain lists, checked."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from edgefs.errors import EdgefsError
from edgefs.labels import Label


def as_texts(values: Iterable[Any]) -> list[str]:
    """A missing text (None, NaN, pandas' NA) becomes a blank one."""
    texts = _as_list(values, "texts")
    if set(map(type, texts)) <= {str}:
        return texts
    for place, text in enumerate(texts):
        if _is_missing(text):
            texts[place] = ""
        elif not isinstance(text, str):
            raise EdgefsError(f"texts[{place}] is of type {type(text).__name__}, not a string")
    return texts


def as_examples(texts: Iterable[Any], labels: Iterable[Any]) -> tuple[list[str], list[Label]]:
    text_list, label_list = as_texts(texts), as_labels(labels)
    if len(text_list) != len(label_list):
        raise EdgefsError(f"{len(text_list)} texts but {len(label_list)} labels; each text needs one")
    return text_list, label_list


def as_labels(values: Iterable[Any]) -> list[Label]:
    labels = [
        label.item() if hasattr(label, "dtype") and not label.ndim else label
        for label in _as_list(values, "labels")
    ]
    for place, label in enumerate(labels):
        if _is_missing(label) or (isinstance(label, str) and not label.strip()):
            raise EdgefsError(f"labels[{place}] is missing; every example needs a label")
        if not isinstance(label, Label):
            raise EdgefsError(f"labels[{place}] is of type {type(label).__name__}; give one string or number")
    return labels


def _as_list(values: Any, name: str) -> list[Any]:
    if type(values) is list:
        return values.copy()
    if isinstance(values, str | bytes):
        raise EdgefsError(f"{name} must be a list, not one string; write [{values[:20]!r}]")
    if hasattr(values, "ndim") and values.ndim != 1:
        raise EdgefsError(f"{name} has shape {values.shape}; pass one column")
    if isinstance(values, Mapping | Set) or not isinstance(values, Iterable):
        raise EdgefsError(f"{name} must be a list, an array or a column, not {type(values).__name__}")
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)
