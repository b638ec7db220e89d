"""Finding a table's header and its delimiter, below whatever title the table was given."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from edgefs.records.columns import Candidates
from edgefs.records.options import ReadOptions
from edgefs.records.source import Source

MAX_TITLE_LINES = 20
# A longer line is no header, and is not worth splitting once for each delimiter.
MAX_HEADER_CHARACTERS = 1 << 18


@dataclass(frozen=True)
class Layout:
    """Where a table starts, and how its cells are separated."""

    line: int
    delimiter: str
    cells: list[str]  # Those of its first line.
    padded: bool  # A space follows each delimiter, as people type it.

    @classmethod
    def of(cls, number: int, line: str, delimiter: str) -> "Layout":
        line = line[:MAX_HEADER_CHARACTERS]
        padded = delimiter != "\t" and 0 < line.count(delimiter) == line.count(f"{delimiter} ")
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=padded))
        return cls(number, delimiter, cells, padded)

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def find_table(
    source: Source, delimiters: str, options: ReadOptions, labelled: bool, has_header: bool
) -> tuple[Layout, Iterator[str]] | None:
    """The layout, and the lines from the table's first on. None if the file has no rows."""
    lines, seen = source.lines(), list[str]()
    best, best_rank = None, (-1, 0)
    lone_header = None

    for number, line in enumerate(lines, 1):
        if not line.strip().strip(f'{delimiters}" '):
            if best:  # Empty rows above the table are of no use later, however many there are.
                seen.append(line)
            continue
        seen.append(line)
        layouts = [Layout.of(number, line, delimiter) for delimiter in delimiters]
        ranks = [
            (_roles_found(layout, options) if has_header else 0, len(layout.cells)) for layout in layouts
        ]
        layout = layouts[ranks.index(max(ranks))]
        if best is None:
            first_line = number
        if max(ranks) > best_rank:
            best, best_rank = layout, max(ranks)
        is_header = not has_header or _is_header(layout, options, labelled)
        if is_header and (layout.filled > 1 or not has_header):
            best = layout
            break
        if lone_header or len(seen) > MAX_TITLE_LINES:
            best = lone_header or best
            break
        if is_header:  # One word such as "Feedback" may be a title: the next row will tell.
            lone_header = layout
    if best is None:
        return None
    return best, chain(islice(seen, best.line - first_line, None), lines)


def _roles_found(layout: Layout, options: ReadOptions) -> int:
    found = Candidates.among(layout.cells, options)
    return bool(found.texts) + bool(found.labels)


def _is_header(layout: Layout, options: ReadOptions, labelled: bool) -> bool:
    found = Candidates.among(layout.cells, options)
    return bool(found.texts and (found.labels or not labelled))
