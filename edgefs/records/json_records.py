"""JSON values as records."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from edgefs.errors import EdgefsError
from edgefs.labels import Label
from edgefs.records.columns import Candidates
from edgefs.records.json_values import Value
from edgefs.records.json_wrappers import refuse_wrapper
from edgefs.records.options import ReadOptions
from edgefs.records.record import Record
from edgefs.records.source import Source

MAX_REMEMBERED_KEY_SETS = 64
_KINDS = {list: "a list", dict: "an object", str: "a string", bool: "true or false", type(None): "null"}


class _Keys(dict[tuple[str, ...], tuple[str | None, str | None]]):
    """The text's key and the label's, by an object's keys. Most files have one set of keys."""

    def __init__(self, options: ReadOptions, labelled: bool) -> None:
        self._options, self._labelled = options, labelled

    def __missing__(self, keys: tuple[str, ...]) -> tuple[str | None, str | None]:
        options = self._options
        text, label = (
            None if place is None else keys[place]
            for place in Candidates.among(keys, options).choose(options, self._labelled, first_row=not self)
        )
        # Later objects are held to the same keys: one that lacks its "text" must not fall back on "title".
        self._options = replace(
            options,
            text_column=text or options.text_column,
            label_column=label or options.label_column,
            optional_columns=options.optional_columns - {text, label},
        )
        if len(self) >= MAX_REMEMBERED_KEY_SETS:
            self.clear()
        self[keys] = text, label
        return text, label


def json_records(
    source: Source, values: Iterable[Value], options: ReadOptions, labelled: bool
) -> Iterator[Record]:
    keys = _Keys(options, labelled)
    for line, fields, spelling in values:
        try:
            if type(fields) is not dict:
                raise EdgefsError(f'expected an object such as {{"text": "..."}}, not {_kind(fields)}')
            if not keys:  # Only the first object.
                refuse_wrapper(fields, options)
            text_key, label_key = keys[tuple(fields)]
            text, label = fields.get(text_key), fields.get(label_key)
            if type(text) is not str:
                text = _missing_text(text)
            if labelled or label is not None:
                label = _checked_label(label, labelled)
        except EdgefsError as error:
            raise source.error(line, str(error), type(error)) from None
        yield Record(line, text, label, fields, spelling)


def _missing_text(value: Any) -> str:
    if _is_null(value):
        return ""
    raise EdgefsError(f"the text is {_kind(value)}; it must be a string")


def _checked_label(value: Any, needed: bool) -> Label | None:
    label = value.strip() if type(value) is str else value
    if _is_null(label) or label == "":
        fault = f"the label is {'empty' if label == '' else 'null'}; every example needs one"
    elif isinstance(label, list | dict):
        fault = f"the label is {_kind(label)}; give each example one label, a string or a number"
    else:
        return label
    if needed:
        raise EdgefsError(fault)
    return None


def _is_null(value: Any) -> bool:
    """Python writes a missing value from pandas as NaN."""
    return value is None or (type(value) is float and not math.isfinite(value))


def _kind(value: Any) -> str:
    return _KINDS.get(type(value), "a number")
