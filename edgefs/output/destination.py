"""Where answers go, and in which form."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from edgefs.atomic import atomic_write
from edgefs.errors import EdgefsError
from edgefs.labels import Label
from edgefs.output.answers import WriteAnswers
from edgefs.output.json_lines import JsonLinesWriter
from edgefs.records import STDIN, FileFormat, source_name
from edgefs.records.options import STDIN_DESCRIPTOR
from edgefs.records.reader import UNREADABLE_SUFFIXES

DELIMITER_OF_SUFFIX = {".csv": ",", ".tsv": "\t"}
_FORMAT_WORDS = frozenset([*FileFormat, "ndjson", "txt", "table", "excel", "xlsx", "parquet"])


def check_destination(output: Path | None, inputs: Iterable[Path]) -> None:
    if output:
        endings = "end the name with .jsonl, .csv or .tsv"
        # A .json file is one document, which JSON Lines is not.
        if output.suffix.lower() in {".gz", ".json", *UNREADABLE_SUFFIXES}:
            raise EdgefsError(f"{output}: cannot write {output.suffix}; {endings}")
        if str(output).lower().lstrip(".") in _FORMAT_WORDS:
            raise EdgefsError(f"--output takes a file's name, such as answers.csv, not a format; {endings}")
    refuse_input(output, inputs)


def check_onnx_destination(out: Path, inputs: Iterable[Path]) -> None:
    """Any other ending is likely a data file, named by mistake."""
    refuse_input(out, inputs)
    if out.suffix.lower() != ".onnx":
        raise EdgefsError(f"{out}: --out is the ONNX file to write; end its name with .onnx")


def refuse_input(output: Path | None, inputs: Iterable[Path]) -> None:
    """`output` is None for standard output, which the shell may have pointed at an input too."""
    try:
        target = output.stat() if output else os.fstat(sys.stdout.fileno())
    except OSError:  # A new file, or a standard output that is no file.
        return
    if stat.S_ISREG(target.st_mode):
        for path in inputs:
            if os.path.samestat(target, os.fstat(STDIN_DESCRIPTOR) if path == STDIN else path.stat()):
                raise EdgefsError(f"{source_name(path)}: is an input; send the output to another file")


@contextmanager
def open_destination(
    output: Path | None, classes: Sequence[Label], top: bool, explanation: bool
) -> Iterator[WriteAnswers]:
    """A file is replaced only once the block has finished."""
    if output is None and sys.stdout.isatty():
        from edgefs.output.table import TableWriter

        yield TableWriter(sys.stdout, classes, shutil.get_terminal_size().columns).write
    elif output is None:
        yield JsonLinesWriter(sys.stdout.buffer, classes).write
    elif delimiter := DELIMITER_OF_SUFFIX.get(output.suffix.lower()):
        from edgefs.output.spreadsheet import spreadsheet_writer

        with atomic_write(output) as file, spreadsheet_writer(file, delimiter, top, explanation) as write:
            yield write
    else:
        with atomic_write(output) as file:
            yield JsonLinesWriter(file, classes).write
