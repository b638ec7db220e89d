"""A report as plain text."""

import textwrap
from collections.abc import Iterator

from edgefs.check import wording
from edgefs.check.report import Report
from edgefs.terminal import display_width, printable, shortened

CLASS_ROWS, FINDING_ROWS = 100, 15
PROSE_WIDTH, CELL_WIDTH = 100, 60


def report_lines(report: Report, source: str) -> Iterator[str]:
    """The verdict comes last, where a terminal leaves it in view."""
    yield printable(f"{source}: {wording.size_line(report)}")
    yield from _table_lines(wording.class_table(report), CLASS_ROWS)
    for table in wording.finding_tables(report):
        yield from _table_lines(table, FINDING_ROWS)
    verdict = [*wording.method_notes(report), wording.threshold_advice(report)]
    if report.accuracy is not None:
        right = f"{report.held.right.sum():,} of {len(report.held.rows):,}"
        verdict.insert(0, f"{wording.accuracy_name(report)}: {report.accuracy:.1%} ({right})")
    if warning := wording.language_warning(report):
        verdict.append(f"Warning: {warning}")
    yield ""
    for paragraph in verdict:
        yield from textwrap.wrap(printable(paragraph), PROSE_WIDTH, break_on_hyphens=False)


def _table_lines(table: wording.Table, limit: int) -> Iterator[str]:
    yield ""
    if not table.rows:
        yield f"{table.title}: none"
        return
    yield f"{table.title} ({len(table.rows):,}). {table.advice}"
    rows = [table.columns, *table.rows[:limit]]
    cells = [[shortened(wording.cell_text(cell), CELL_WIDTH) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for text, width, first in zip(row, widths, table.rows[0], strict=True):
            padding = " " * (width - display_width(text))
            padded.append(text + padding if isinstance(first, str) else padding + text)
        yield f"  {'  '.join(padded)}".rstrip()
    if len(table.rows) > limit:
        yield f"  and {len(table.rows) - limit:,} more; --html shows a longer list"
