"""A report in words and tables, the same for the terminal and the page.

Users' text passes through here raw: each of the two escapes it in its own way.
"""

from dataclasses import dataclass

from edgefs.check.findings import SUSPECT_ODDS, ClassResult
from edgefs.check.report import Report
from edgefs.check.threshold import MIN_ANSWERS, TARGET_ACCURACY

# An int is a count or a line number, a float a share.
Cell = str | int | float | None
LABELS_A_CONFLICT = 5


@dataclass(frozen=True)
class Table:
    title: str
    advice: str
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


def cell_text(cell: Cell) -> str:
    if cell is None:
        return "-"
    return f"{cell:.0%}" if isinstance(cell, float) else str(cell)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def size_line(report: Report) -> str:
    return f"{counted(len(report.examples.texts), 'example')} in {counted(len(report.classes), 'class')}"


def accuracy_name(report: Report) -> str:
    return "Leave-one-out accuracy" if report.held.one_at_a_time else f"{report.held.folds}-fold accuracy"


def method_notes(report: Report) -> list[str]:
    """What the reader must know to read the accuracy rightly."""
    examples, held = report.examples, report.held
    if len(report.classes) == 1:
        return [
            "With one class, every query gets it. Add another, or let --min-confidence turn queries away."
        ]
    if not len(held.rows):
        return ["No example can be left out and tested. Give each class at least two different texts."]
    notes = []
    if not held.one_at_a_time:
        notes.append(f"To save time, the examples were left out in {held.folds} parts, not one at a time.")
    if untested := len(examples.texts) - len(held.rows):
        notes.append(f"Not tested: {counted(untested, 'example')} whose class would have nothing left.")
    if by_name := int((examples.distinct_texts[held.given] == 1).sum()):
        notes.append(
            f"Tested against a class's name alone: {counted(by_name, 'example')}. Queries should do better."
        )
    if copies := len(examples.texts) - len(set(examples.originals.tolist())):
        notes.append(f"Left out together with an earlier copy of its text: {counted(copies, 'example')}.")
    return notes


def threshold_advice(report: Report) -> str:
    threshold = report.threshold
    if threshold is None and len(report.held.rows) >= MIN_ANSWERS:
        return "No --min-confidence is suggested: none makes the answers clearly more accurate."
    if threshold is None:
        return "Too few examples were tested to suggest a --min-confidence."
    advice = f"Suggested --min-confidence {threshold.min_confidence:g}: it answers {threshold.answered:.0%}"
    if report.accuracy is None:
        return f"{advice} of the examples."
    advice += f" of the examples, and {threshold.accuracy:.0%} of those answers are right."
    if threshold.accuracy < TARGET_ACCURACY:
        advice += f" No value reaches {TARGET_ACCURACY:.0%}."
    return advice


def language_warning(report: Report) -> str | None:
    if report.foreign is None:
        return None
    return (
        "These texts seem to be in a language that the model does not know: "
        f"{report.foreign.unknown_share:.0%} of their words are not in its vocabulary "
        f"({', '.join(report.foreign.commonest)}). It will match spellings more than meanings. "
        "`edgefs distill` makes a model for another language."
    )


def class_table(report: Report) -> Table:
    measured = report.accuracy is not None
    rows: list[tuple[Cell, ...]] = [
        (result.accuracy if measured else None, result.examples, _name(report, result.place))
        for result in report.classes
    ]
    return Table("Accuracy by class", "Weakest first.", ("accuracy", "examples", "class"), rows)


def finding_tables(report: Report) -> list[Table]:
    return [_suspects(report), _conflicts(report), _pairs(report), _needs(report)]


def _suspects(report: Report) -> Table:
    examples = report.examples
    return Table(
        "Examples that look mislabelled",
        f"Another class is at least {SUSPECT_ODDS:g} times as likely. Relabel those that are wrong.",
        ("line", "labelled", "looks like", "text"),
        [
            (
                examples.lines[suspect.row],
                _name(report, examples.classes[suspect.row]),
                _name(report, suspect.likely_class),
                examples.texts[suspect.row],
            )
            for suspect in report.suspects
        ],
    )


def _conflicts(report: Report) -> Table:
    examples = report.examples
    rows: list[tuple[Cell, ...]] = []
    for copies in report.conflicts:
        shown, more = copies[:LABELS_A_CONFLICT], ["…"] * (len(copies) > LABELS_A_CONFLICT)
        lines = [str(examples.lines[row]) for row in shown]
        labels = [_name(report, examples.classes[row]) for row in shown]
        rows.append((", ".join(lines + more), ", ".join(labels + more), examples.texts[copies[0]]))
    return Table(
        "Duplicates with conflicting labels", "Keep one label each.", ("lines", "labels", "text"), rows
    )


def _pairs(report: Report) -> Table:
    return Table(
        "Confused pairs",
        "Add examples that tell the two apart, or merge them.",
        ("class", "taken for", "times", "the reverse"),
        [
            (
                _name(report, pair.first),
                _name(report, pair.second),
                pair.first_as_second,
                pair.second_as_first,
            )
            for pair in report.pairs
        ],
    )


def _needs(report: Report) -> Table:
    return Table(
        "Classes that need more examples",
        "Add texts that are worded differently from the ones they have.",
        ("class", "why"),
        [(_name(report, result.place), _why(result)) for result in report.classes if result.needs_examples],
    )


def _why(result: ClassResult) -> str:
    if not result.examples:
        return "a name and no example"
    texts = counted(
        result.distinct_texts, "distinct text" if result.distinct_texts < result.examples else "text"
    )
    return f"only {texts}" if result.accuracy in (None, 1) else f"{result.accuracy:.0%} right from {texts}"


def _name(report: Report, place: int) -> str:
    return str(report.examples.labels[place])
