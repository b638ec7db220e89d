"""CSV and TSV files as records."""

import csv
from collections.abc import Iterator, Sequence

from edgefs.errors import EdgefsError
from edgefs.records.column_names import column_key, is_label_name, is_text_name
from edgefs.records.columns import TEXT, Candidates
from edgefs.records.options import ReadOptions
from edgefs.records.record import Record
from edgefs.records.source import MAX_ROW_CHARACTERS, Source
from edgefs.records.table_header import Layout, find_table

CSV_DELIMITERS = ",;\t|"
TSV_DELIMITERS = "\t,;|"
_BAD_QUOTE = "a quote in this row is not closed where its cell ends"


def table_records(source: Source, delimiters: str, options: ReadOptions, labelled: bool) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    has_header = not (options.text_column or "").isdecimal()
    if not (table := find_table(source, delimiters, options, labelled, has_header)):
        return
    layout, lines = table
    rows = _rows(source, layout, lines)
    header = next(rows)[1] if has_header else [str(place + 1) for place in range(len(layout.cells))]
    try:
        text_place, label_place = Candidates.among(header, options).choose(options, labelled)
    except EdgefsError as error:
        hint = " (by number, if there is no header)" if str(error).endswith("-column") else ""
        raise source.error(layout.line, f"{error}{hint}", type(error)) from None
    names = _distinct_names(header if has_header else [""] * len(header))
    width = len(names)
    # Spreadsheets save empty columns to the right of a table.
    named_width = max(place for place, name in enumerate(header) if name.strip()) + 1
    if not has_header and _is_header(source, layout, text_place, label_place):
        header = layout.cells  # Skipped below, as a repeated one is.

    for line, cells in rows:
        if cells == header or not "".join(cells).strip():  # Joined files repeat their header.
            continue
        if width == 1:  # With one column nothing is a delimiter, so nothing was quoted for it.
            cells = [layout.delimiter.join(cells)]
        elif len(cells) != width:
            if any(map(str.strip, cells[width:])) or len(cells) <= (text_place or 0):
                raise source.error(line, _wrong_width(len(cells), width, layout.delimiter))
            cells = (cells + [""] * width)[:width]
        label = None if label_place is None else cells[label_place].strip() or None
        if labelled and label is None:
            raise source.error(line, "the label is empty; every example needs one")
        while len(cells) > named_width and not cells[-1]:
            cells.pop()
        text = "" if text_place is None else cells[text_place]
        yield Record(line, text, label, dict(zip(names, cells, strict=False)))


def _is_header(source: Source, first: Layout, text_place: int | None, label_place: int | None) -> bool:
    """People count columns in a table that has a header, too."""
    text = "" if text_place is None else first.cells[text_place]
    label = "" if label_place is None else first.cells[label_place]
    if column_key(text) == TEXT.name or (is_text_name(text) and is_label_name(label)):
        return True
    if is_text_name(text) or is_label_name(label):
        raise source.error(
            first.line,
            "this row could be a header, but columns given by number say there is none. "
            "Give the columns by name, after adding a header if this row is data",
        )
    return False


def _rows(source: Source, layout: Layout, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells."""
    start, characters = layout.line, 0
    row_lines: list[str] = []

    def watched_lines() -> Iterator[str]:
        nonlocal characters
        for latest in lines:
            row_lines.append(latest)
            characters += len(latest)
            if characters > MAX_ROW_CHARACTERS:
                raise source.error(start, f"{_BAD_QUOTE}, or it is over {MAX_ROW_CHARACTERS:,} characters")
            yield latest

    reader = csv.reader(
        watched_lines(), delimiter=layout.delimiter, skipinitialspace=layout.padded, strict=True
    )
    while True:
        try:
            for cells in reader:
                if len(row_lines) > 1 and _are_whole_rows(row_lines, layout.delimiter, len(cells)):
                    raise source.error(
                        start,
                        f"a quote here closes on line {start + len(row_lines) - 1}, joining lines that look "
                        'like separate rows. Delete the stray quote, or quote its cell and write it as ""; '
                        "if they are one text, save the file as JSON Lines",
                    )
                yield start, cells
                row_lines.clear()
                start, characters = layout.line + reader.line_num, 0
            return
        except csv.Error as error:
            # Many TSV files are written with no quoting, so `"Yes" he said` is only a text.
            if layout.delimiter != "\t" or layout.line + reader.line_num > start + 1:
                raise source.error(start, f'{_BAD_QUOTE}. Inside a quoted cell, write " as ""') from error
            yield start, row_lines.pop().rstrip("\r\n").split("\t")
            start, characters = start + 1, 0


def _are_whole_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether each line of a quoted cell would be a row if the quotes were only characters."""
    rows = [line.rstrip("\r\n").split(delimiter) for line in lines if line.strip()]
    if width == 1 or any(len(cells) != width for cells in rows):
        return False
    if delimiter == "\t":  # In a real text, tabs indent.
        return not all(cells[0] in {"", '"'} for cells in rows[1:])
    # In a real text, a comma ends its line or has a space after it.
    return all(cells[-1] and not any(cell.startswith(" ") for cell in cells) for cells in rows)


def _distinct_names(header: Sequence[str]) -> list[str]:
    """A column with no name, or with another's, is named by its place so that it is not lost."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{place}"
        while name in names:
            name += f"_{place}"
        names[name] = None
    return list(names)


def _wrong_width(cells: int, width: int, delimiter: str) -> str:
    cause = repr(delimiter) if cells > width else "a line break"
    return (
        f"the table has {width} columns and this row has {cells}; put quotes around a text that holds {cause}"
    )
