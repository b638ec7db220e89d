"""Choosing the parser for a file."""

from collections.abc import Iterator
from pathlib import Path

from edgefs.errors import EdgefsError
from edgefs.records.json_records import json_records
from edgefs.records.json_values import json_document, json_lines
from edgefs.records.options import FileFormat, ReadOptions, format_by_name
from edgefs.records.record import Record
from edgefs.records.source import OnPause, Source
from edgefs.records.tables import CSV_DELIMITERS, TSV_DELIMITERS, table_records
from edgefs.records.text_lines import fasttext_records, plain_records

UNREADABLE_SUFFIXES = {
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".numbers"], "a workbook; save the sheet as CSV UTF-8"),
    **dict.fromkeys([".parquet", ".arrow", ".feather"], "a binary table; save it as CSV or JSON Lines"),
    **dict.fromkeys([".zip", ".bz2", ".xz", ".zst", ".7z"], "compressed, and not with gzip; unpack it"),
    ".onnx": "a model or a classifier, where texts are expected; check the order of the arguments",
}


def read_records(
    path: Path, options: ReadOptions, labelled: bool, on_pause: OnPause | None = None
) -> Iterator[Record]:
    """Stream a file's records; `-` is standard input. Empty rows are skipped.

    If `labelled`, each record has a label, and its text may be blank. `on_pause` lets a caller that works
    in batches deal with the records so far, before the reader waits for more or reads far ahead.
    """
    if fault := UNREADABLE_SUFFIXES.get(path.suffix.lower()):
        raise EdgefsError(f"{path}: this is {fault}")
    source = Source(path, options.encoding, on_pause)
    match options.format or format_by_name(path):
        case FileFormat.JSON:
            return json_records(source, json_document(source, labelled), options, labelled)
        case FileFormat.CSV:
            return table_records(source, CSV_DELIMITERS, options, labelled)
        case FileFormat.TSV:
            return table_records(source, TSV_DELIMITERS, options, labelled)
        case FileFormat.TEXT if not labelled:
            return plain_records(source)
        case FileFormat.TEXT | FileFormat.FASTTEXT:
            return fasttext_records(source, labelled)
        case _:
            return json_records(source, json_lines(source, labelled), options, labelled)
