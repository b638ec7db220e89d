"""The one reader of users' files."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from edgefs.errors import EdgefsError
from edgefs.labels import Label

DEFAULT_ENCODING = "utf-8"


class FileFormat(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    TEXT = "text"
    FASTTEXT = "fasttext"


@dataclass(frozen=True)
class ReadOptions:
    """What the user may say about a file."""

    format: FileFormat | None = None
    encoding: str = DEFAULT_ENCODING
    text_column: str | None = None
    label_column: str | None = None


@dataclass(slots=True)
class Record:
    line: int
    text: str
    label: Label | None
    fields: dict[str, Any]


def read_records(path: Path, options: ReadOptions, labelled: bool) -> Iterator[Record]:
    """Stream a file's records. If `labelled`, each has a label, and its text may be blank."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding=options.encoding) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                fields = {"text": line.strip()} if ".txt" in path.suffixes else json.loads(line)
            except ValueError as error:
                raise EdgefsError(f"{path}:{number}: not valid JSON") from error
            needed = "label" if labelled else "text"
            if needed not in fields:
                raise EdgefsError(f'{path}:{number}: no "{needed}" field')
            yield Record(number, fields.get("text", ""), fields.get("label"), fields)
