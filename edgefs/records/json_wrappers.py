"""Telling a row from an object that only wraps the rows, such as `{"title": "March", "data": [...]}`."""

from typing import Any

from edgefs.errors import EdgefsError
from edgefs.records.column_names import column_key, is_text_name
from edgefs.records.columns import NAME_CHARACTERS_SHOWN, TEXT
from edgefs.records.options import ReadOptions

_ROWS_NAMES = frozenset(["data", "items", "records", "results", "rows"])


def refuse_wrapper(fields: dict[str, Any], options: ReadOptions) -> None:
    """An object with "text", or with the field that the user named, is a row whatever else it holds."""
    keys = set(map(column_key, fields))
    if keys.isdisjoint([TEXT.name, column_key(options.text_column or TEXT.name)]) and (
        path := _path_to_rows(fields)
    ):
        raise EdgefsError(
            f'the rows seem to be inside "{path[:NAME_CHARACTERS_SHOWN]}". Save that array as a file of its '
            "own; or, if this object is one row, name its text with --text-column"
        )


def _path_to_rows(fields: dict[str, Any]) -> str | None:
    for key, value in fields.items():
        if isinstance(value, dict) and (path := _path_to_rows(value)):
            return f"{key}.{path}"
        if isinstance(value, list) and value:
            holds_texts = isinstance(value[0], dict) and any(map(is_text_name, value[0]))
            if holds_texts or column_key(key) in _ROWS_NAMES:
                return key
    return None
