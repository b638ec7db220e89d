"""A report as one HTML page that runs no script and loads nothing."""

from importlib.resources import files
from string import Template

from edgefs.check import wording
from edgefs.check.example_map import ExampleMap, map_svg
from edgefs.check.markup import as_html
from edgefs.check.matrix import matrix_svg, pictured_classes
from edgefs.check.report import Report

MAX_ROWS = 5_000
# Steps round the colour wheel that never land near an earlier one.
GOLDEN_ANGLE = 137.5


def report_page(report: Report, source: str) -> str:
    warning = wording.language_warning(report)
    notes = [*wording.method_notes(report), wording.threshold_advice(report)]
    sections = [_table(table) for table in wording.finding_tables(report)]
    classes = pictured_classes(report)
    if report.accuracy is not None:
        sections += [_matrix(report, classes), _maps(report, classes)]
    return Template(files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        source=as_html(source),
        size=wording.size_line(report),
        class_styles="\n".join(map(_class_style, range(len(classes)))),
        warning=f'<p class="warning">{as_html(warning, 1_000)}</p>' if warning else "",
        figures=_figures(report),
        notes="".join(f"<p>{as_html(note)}</p>" for note in notes),
        sections="\n".join([*sections, _table(wording.class_table(report))]),
    )


def _figures(report: Report) -> str:
    figures = {
        wording.accuracy_name(report): "–" if report.accuracy is None else f"{report.accuracy:.1%}",
        "Suggested --min-confidence": f"{report.threshold.min_confidence:g}" if report.threshold else "–",
        "Look mislabelled": f"{len(report.suspects):,}",
        "Need more examples": f"{sum(result.needs_examples for result in report.classes):,}",
    }
    return "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in figures.items())


def _table(table: wording.Table) -> str:
    if not table.rows:
        return f'<section><h2>{table.title} <span class="count clear">none</span></h2></section>'
    head = "".join(f"<th>{column}</th>" for column in table.columns)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows[:MAX_ROWS])
    cut = f" The first {MAX_ROWS:,} are listed." if len(table.rows) > MAX_ROWS else ""
    return (
        f'<section><h2>{table.title} <span class="count">{len(table.rows):,}</span></h2>'
        f'<p>{table.advice}{cut}</p><div class="rows" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div></section>"
    )


def _cell(cell: wording.Cell) -> str:
    text = as_html(wording.cell_text(cell))
    if isinstance(cell, float):
        return f'<td class="number"><span class="bar" style="--share:{text}"></span>{text}</td>'
    return f"<td><bdi>{text}</bdi></td>" if isinstance(cell, str) else f'<td class="number">{text}</td>'


def _matrix(report: Report, classes: list[int]) -> str:
    cut = ""
    if len(classes) < len(report.classes):
        cut = f" Of the {len(report.classes):,} classes, {len(classes)} are drawn, the most confused first."
    return (
        "<section><h2>Confusion matrix</h2><p>Each row is a class; the columns are what its examples were "
        f"taken for. Classes that get confused stand together.{cut}</p>"
        f'<div class="wide">{matrix_svg(report, classes)}</div></section>'
    )


def _maps(report: Report, classes: list[int]) -> str:
    found = ExampleMap.of(report, classes)
    if found is None:
        return ""
    before, after = map_svg(report, found, found.before), map_svg(report, found, found.after)
    names = [as_html(str(report.examples.labels[place]), 60) for place in classes]
    legend = "".join(
        f'<li class="c{colour}" tabindex="0"><bdi>{name}</bdi></li>' for colour, name in enumerate(names)
    )
    return (
        f'<section class="maps"><h2>Map of {wording.counted(len(found.entries), "example")}</h2>'
        "<p>Near points are alike; long distances mean little. A ring was classified wrongly. "
        'Point at a dot to read it, or at a name to pick out its class.</p><div class="pair">'
        f"<figure><figcaption>Before: the encoder's vectors</figcaption>{before}</figure>"
        f"<figure><figcaption>After TART's transform, each example left out</figcaption>{after}</figure>"
        f'</div><ul class="legend">{legend}</ul></section>'
    )


def _class_style(colour: int) -> str:
    name, hue, lightness = f".c{colour}", (250 + colour * GOLDEN_ANGLE) % 360, (55, 72)[colour % 2]
    return (
        f"{name}{{--colour:oklch({lightness}% .16 {hue:.0f})}}"
        f".maps:has({name}:hover,{name}:focus) .map {name}{{opacity:1;visibility:visible}}"
    )
