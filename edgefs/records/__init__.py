"""The one reader of users' files."""

from edgefs.records.columns import NoLabelError
from edgefs.records.options import DEFAULT_ENCODING, STDIN, FileFormat, ReadOptions, format_by_name
from edgefs.records.reader import read_records
from edgefs.records.record import Record
from edgefs.records.source import source_name

__all__ = [
    "DEFAULT_ENCODING",
    "STDIN",
    "FileFormat",
    "NoLabelError",
    "ReadOptions",
    "Record",
    "format_by_name",
    "read_records",
    "source_name",
]
