"""One row of a file, whatever its format."""

from dataclasses import dataclass
from typing import Any

from edgefs.labels import Label


@dataclass(slots=True)
class Record:
    line: int  # Where the row starts, from 1.
    text: str
    label: Label | None
    fields: dict[str, Any]  # All of the row's own fields; strings, unless the row is JSON.
    json: str | None = None  # A JSON object as the file spelt it, on one line. Parsing rounds numbers.
