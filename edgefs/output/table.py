"""Answers for a person at a terminal. The widths are fixed at the start, so that rows can stream."""

from collections.abc import Iterable
from typing import TextIO

from edgefs.labels import Label
from edgefs.output.answers import Answers, describe_explanation, describe_ranking
from edgefs.terminal import display_width, shortened

MAX_LABEL_WIDTH = 40
MIN_TEXT_WIDTH = 20
NO_ANSWER = "(none)"
GAP = "  "


class TableWriter:
    def __init__(self, terminal: TextIO, classes: Iterable[Label], columns: int) -> None:
        self._terminal = terminal
        labels = [shortened(str(label), MAX_LABEL_WIDTH) for label in classes]
        self._label_width = max(map(display_width, ["prediction", *labels]))
        self._text_width = max(MIN_TEXT_WIDTH, columns - self._label_width - len(f"{GAP}confidence{GAP}"))
        self._unwritten = [self._row("prediction", "confidence", "text")]

    def write(self, answers: Answers) -> None:
        rows, self._unwritten = self._unwritten, []
        for place, (query, label) in enumerate(zip(answers.queries, answers.predictions, strict=True)):
            confidence = f"{answers.confidences[place]:.2f}"
            rows.append(self._row(NO_ANSWER if label is None else str(label), confidence, query.text))
            notes = []
            if answers.tops and answers.tops[place]:
                notes.append(f"top: {describe_ranking(answers.tops[place])}")
            if answers.explanations:
                notes += describe_explanation(answers.explanations[place])
            rows += [self._row("", "", f"- {note}") for note in notes]
        self._terminal.writelines(rows)
        self._terminal.flush()

    def _row(self, label: str, confidence: str, text: str) -> str:
        label = shortened(label, self._label_width)
        padding = " " * (self._label_width - display_width(label))
        return f"{label}{padding}{GAP}{confidence:>10}{GAP}{shortened(text, self._text_width)}\n"
