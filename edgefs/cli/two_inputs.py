"""One set of reading options, shared between a support set and its queries, which may be unalike."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edgefs.errors import EdgefsError
from edgefs.records import FileFormat, ReadOptions, Record, format_by_name
from edgefs.records.column_names import column_key, is_text_name
from edgefs.records.source import Source
from edgefs.records.text_lines import LABEL_PREFIX

_WITHOUT_COLUMNS = (FileFormat.TEXT, FileFormat.FASTTEXT)
# A file with none of a format's marks is not in that format.
_MARKS = {FileFormat.TSV: "\t", FileFormat.CSV: ",;\t|", FileFormat.JSON: "[{", FileFormat.JSONL: "[{"}


def support_options(given: ReadOptions, support: Path, queries: Path) -> ReadOptions:
    """It may lack a named column, as long as the queries can have it."""
    queries_have_columns = _query_format(given, support, queries) not in _WITHOUT_COLUMNS
    return replace(
        given,
        format=_own_format(given, support) or given.format,
        optional_columns=frozenset(_named_columns(given) if queries_have_columns else []),
    )


def query_options(
    given: ReadOptions, support: Path, queries: Path, examples: Sequence[Record]
) -> ReadOptions:
    """They may lack a named column that the examples had. One that neither has is a mistake."""
    names = {name for example in examples for name in example.fields}
    found = {column_key(spelling) for name in names for spelling in (name, name.removeprefix("column_"))}
    return replace(
        given,
        format=_query_format(given, support, queries),
        optional_columns=frozenset(name for name in _named_columns(given) if column_key(name) in found),
    )


def _query_format(given: ReadOptions, support: Path, queries: Path) -> FileFormat | None:
    """`--format` is for the queries, unless the support set is the only one whose name does not tell."""
    of_support, of_queries = _own_format(given, support), format_by_name(queries)
    if format_by_name(support) is FileFormat.TEXT:  # Files named alike may be saved alike.
        of_queries = _own_format(given, queries)
    if given.format and (of_support or not of_queries or support.suffix.lower() == ".onnx"):
        return given.format
    # Beside a fastText support set, test.txt is fastText's too.
    if of_queries is FileFormat.TEXT and (of_support or given.format) in _WITHOUT_COLUMNS:
        return FileFormat.FASTTEXT
    return of_queries


def _own_format(given: ReadOptions, path: Path) -> FileFormat | None:
    """What the name tells. It does not where a .txt file, such as Excel saves, looks like `--format`."""
    by_name = format_by_name(path)
    if by_name is not FileFormat.TEXT or given.format not in _MARKS or not path.is_file():
        return by_name
    try:
        # Only ASCII matters here, and this finds it in any encoding, even UTF-16.
        start = next(Source(path, "latin-1").blocks, "").encode("ascii", "ignore").decode().replace("\0", "")
    except EdgefsError:
        return None
    fits = any(mark in start for mark in _MARKS[given.format]) or is_text_name(start.partition("\n")[0])
    return None if fits and LABEL_PREFIX not in start else by_name


def _named_columns(given: ReadOptions) -> list[str]:
    return [name for name in (given.text_column, given.label_column) if name is not None]
