"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from edgefs.errors import EdgefsError
from edgefs.output.answers import Answers, WriteAnswers, describe_explanation, describe_ranking, kept_name
from edgefs.records import Record
from edgefs.records.json_values import json_members

MAX_COLUMNS = 16_000  # Excel shows 16,384.

_FORMULA = re.compile(r"[\t\r]|[\s\x00]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")


@contextmanager
def spreadsheet_writer(
    file: BinaryIO, delimiter: str, top: bool, explanation: bool
) -> Iterator[WriteAnswers]:
    """The last query may bring a new column, so the rows wait on disk until the header is known."""
    with TemporaryFile() as waiting:
        rows = _WaitingRows(waiting)
        yield rows.add
        answer_names = ["prediction", "confidence", *["top"] * top, *["explanation"] * explanation]
        # Without a byte-order mark, Excel does not read a file as UTF-8.
        text = io.TextIOWrapper(file, "utf-8-sig", errors="backslashreplace", newline="")
        writer = csv.writer(text, delimiter=delimiter)
        writer.writerow(_inert([kept_name(name, rows.names) for name in rows.names] + answer_names))
        writer.writerows(map(_inert, rows.padded()))
        text.detach()


class _WaitingRows:
    def __init__(self, file: IO[bytes]) -> None:
        self.names: dict[str, None] = {}
        self._file = file

    def add(self, answers: Answers) -> None:
        for query in answers.queries:
            if not query.fields.keys() <= self.names.keys():
                self.names |= dict.fromkeys(query.fields)
                if len(self.names) > MAX_COLUMNS:
                    raise EdgefsError(
                        f"the queries up to line {query.line} have over {MAX_COLUMNS:,} different fields, "
                        "too many for CSV; write JSON Lines"
                    )
        columns = [
            ["" if label is None else str(label) for label in answers.predictions],
            [f"{confidence:.6f}" for confidence in answers.confidences],
        ]
        if answers.tops is not None:
            columns.append(list(map(describe_ranking, answers.tops)))
        if answers.explanations is not None:
            columns.append(["\n".join(describe_explanation(each)) for each in answers.explanations])
        batch = list(zip(map(_own_cells, answers.queries), *columns, strict=True))
        self._file.write(f"{json.dumps(batch)}\n".encode())

    def padded(self) -> Iterator[list[str]]:
        self._file.seek(0)
        for batch in self._file:
            for own, *answer in json.loads(batch):
                yield [own.get(name, "") for name in self.names] + answer


def _own_cells(query: Record) -> dict[str, str]:
    """Strings as they are, null as nothing, and any other value as its JSON."""
    if not query.json or all(type(value) is str for value in query.fields.values()):
        return query.fields
    spellings = json_members(query.json)
    return {
        name: value if type(value) is str else spellings[name]
        for name, value in query.fields.items()
        if value is not None
    }


def _inert(cells: Iterable[str]) -> list[str]:
    """A spreadsheet takes a cell that starts with an apostrophe for text."""
    return [f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell for cell in cells]
