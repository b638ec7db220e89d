"""What a file's name and its user say about it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

DEFAULT_ENCODING = "utf-8"
STDIN = Path("-")
STDIN_DESCRIPTOR = 0  # `sys.stdin` is None where it was closed.


class FileFormat(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    TEXT = "text"
    FASTTEXT = "fasttext"


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the format to the file's name, and a column to the usual names."""

    format: FileFormat | None = None
    encoding: str = DEFAULT_ENCODING
    text_column: str | None = None
    label_column: str | None = None
    # Named columns that this file may lack, because they were perhaps meant for the command's other file.
    optional_columns: frozenset[str] = frozenset()


_FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".jsonl", ".ndjson"], FileFormat.JSONL),
    ".json": FileFormat.JSON,
    ".csv": FileFormat.CSV,
    **dict.fromkeys([".tsv", ".tab"], FileFormat.TSV),
    **dict.fromkeys([".txt", ".text"], FileFormat.TEXT),
    **dict.fromkeys([".ft", ".fasttext", ".train", ".valid", ".test"], FileFormat.FASTTEXT),
}


def format_by_name(path: Path) -> FileFormat | None:
    return _FORMAT_OF_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)
