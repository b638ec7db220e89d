"""Finding a table's header and its delimiter, below whatever title the table was given."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from edgefs.records.column_names import column_key
from edgefs.records.columns import NAME_CHARACTERS_SHOWN, TEXT, Candidates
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

    @property
    def reach(self) -> int:
        """Its width without the empty cells that a spreadsheet puts after a title."""
        return max((place for place, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


def find_table(
    source: Source, delimiters: str, options: ReadOptions, labelled: bool, has_header: bool
) -> tuple[Layout, Iterator[str]] | None:
    """The layout, and the lines from the table's first on. None if the file has no rows.

    If no line will do as the header, the likeliest is given, so that the error can say what it lacks.
    """
    lines, seen = source.lines(), list[str]()

    def rows() -> Iterator[list[Layout]]:
        """Each row as every delimiter would split it."""
        for line in lines:
            seen.append(line)
            if line.strip().strip(f'{delimiters}" '):
                yield [Layout.of(len(seen), line, delimiter) for delimiter in delimiters]

    if has_header:
        layout = _header(source, islice(rows(), MAX_TITLE_LINES + 1), options, labelled)
    else:
        layout = max(next(rows(), []), key=lambda split: len(split.cells), default=None)
    return (layout, chain(seen[layout.line - 1 :], lines)) if layout else None


def _header(
    source: Source, rows: Iterator[list[Layout]], options: ReadOptions, labelled: bool
) -> Layout | None:
    def rank(layout: Layout) -> tuple[int, int]:
        found = Candidates.among(layout.cells, options)
        return bool(found.texts) + bool(found.labels), len(layout.cells)

    def will_do(layout: Layout) -> bool:
        found = Candidates.among(layout.cells, options)
        return bool(found.texts and (found.labels or not labelled))

    passed: list[Layout] = []
    above: list[Layout] = []
    for splits in rows:
        layout = max(splits, key=rank)
        # In the body of a table whose header we do not know, "question" is a value and not a name.
        in_body = bool(above) and _continues(above[-1], layout) and rank(layout)[0] < 2
        if not in_body and will_do(layout):
            if _may_be_title(layout, options):
                below = max(next(rows, [layout]), key=rank)
                is_header = will_do(below) and below.filled > 1 and not below.padded
                if is_header or _overhangs(below, layout):
                    layout = below
            if above and _may_be_data(above, layout, options):
                raise source.error(
                    above[0].line,
                    f'line {layout.line} ("{layout.delimiter.join(layout.cells)[:NAME_CHARACTERS_SHOWN]}") '
                    "could be the header, but the rows above it look like data. "
                    'Delete them if they are a title; if not, start the file with a header that has "text"',
                )
            return layout
        if not in_body:
            passed.append(layout)
        above.append(layout)
    return max(passed, key=lambda layout: (rank(layout)[0], layout.reach), default=None)


def _overhangs(below: Layout, title: Layout) -> bool:
    """`Feedback;;` is a title if the next row fills its empty columns."""
    return below.delimiter == title.delimiter and title.reach < below.reach <= len(title.cells)


def _may_be_data(above: list[Layout], header: Layout, options: ReadOptions) -> bool:
    """Whether the rows above a header are shaped like those below it."""
    if _continues(above[-1], header) or _may_be_title(header, options):
        return True
    return header.filled == 1 and len(above) > 1 and above[-1].line + 1 == header.line


def _continues(above: Layout, layout: Layout) -> bool:
    """A title is narrower than its table, or is a phrase, or has an empty row below it."""
    touches = above.line + 1 == layout.line and above.delimiter == layout.delimiter
    return touches and not above.padded and above.filled >= layout.filled > 1


def _may_be_title(layout: Layout, options: ReadOptions) -> bool:
    """Such as "Feedback" or "Feedback, March"."""
    is_certain = column_key(options.text_column or TEXT.name) in map(column_key, layout.cells)
    return not is_certain and (layout.filled == 1 or layout.padded)
