"""The confusion matrix, as SVG."""

from collections import Counter

from edgefs.check.markup import as_html
from edgefs.check.report import Report
from edgefs.terminal import display_width

MAX_CLASSES, MAX_GROUP = 80, 8
NAME_CHARACTERS = 34
# The mean width of a character, in ems: SVG cannot make room for text by itself.
CHARACTER_WIDTH = 0.58


def pictured_classes(report: Report) -> list[int]:
    """The classes to draw: the most confused first, each beside those it is confused with."""
    group_of: dict[int, list[int]] = {}
    for pair in report.pairs:
        first, second = (group_of.setdefault(place, [place]) for place in (pair.first, pair.second))
        if first is not second and len(first) + len(second) <= MAX_GROUP:
            first += second
            group_of.update(dict.fromkeys(second, first))
    confused = [place for group in group_of.values() for place in group]
    return list(dict.fromkeys([*confused, *range(len(report.classes))]))[:MAX_CLASSES]


def matrix_svg(report: Report, classes: list[int]) -> str:
    """Rows are labels and columns answers. A cell's shade is its share of its row."""
    names = [str(report.examples.labels[place]) for place in classes]
    cell = max(11, min(56, 640 // len(classes)))
    font = min(14, cell * 0.85)
    margin = round(CHARACTER_WIDTH * font * min(NAME_CHARACTERS, max(map(display_width, names)))) + 16
    side, tested = cell * len(classes), Counter(report.held.given.tolist())
    parts = []
    for row, (given, name) in enumerate(zip(classes, names, strict=True)):
        top, middle, label = row * cell, (row + 0.5) * cell, as_html(name, NAME_CHARACTERS)
        parts.append(
            f'<text transform="translate({middle} -8) rotate(-60)">{label}</text><g class="row">'
            f'<rect class="band" y="{top}" width="{side}" height="{cell}"/>'
            f'<text x="-8" y="{middle}" text-anchor="end">{label}</text>'
        )
        for column, predicted in enumerate(classes):
            if count := report.confusion[given, predicted]:
                share = count / tested[given]
                tip = as_html(f"{name} → {names[column]}: {count:,} of {tested[given]:,}")
                digits = min(font, 1.6 * cell / len(str(count)))
                parts.append(
                    f'<g class="{"right" if given == predicted else "wrong"}{" full" * (share > 0.55)}" '
                    f'transform="translate({column * cell} {top})"><title>{tip}</title>'
                    f'<rect width="{cell}" height="{cell}" fill-opacity="{0.15 + 0.85 * share:.2f}"/>'
                    f'<text x="{cell / 2}" y="{cell / 2}" font-size="{digits:.1f}">{count}</text></g>'
                )
        parts.append("</g>")
    width, height = margin * 3 // 2 + side, margin + side + 2  # The slanted names lean past the last column.
    return (
        f'<svg class="matrix" viewBox="{-margin} {-margin} {width} {height}" width="{width}" '
        f'font-size="{font:.1f}" role="img" aria-label="Confusion matrix">{"".join(parts)}</svg>'
    )
