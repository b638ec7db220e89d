"""The whole analysis of a support set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from edgefs.check import findings
from edgefs.check.examples import Examples
from edgefs.check.held_out import HeldOut, hold_out
from edgefs.check.language import ForeignText, foreign_text
from edgefs.check.threshold import Threshold, suggest_threshold
from edgefs.head import HeadSettings
from edgefs.model import Model
from edgefs.records import Record


@dataclass(frozen=True)
class Report:
    examples: Examples
    settings: HeadSettings
    held: HeldOut
    classes: list[findings.ClassResult]
    confusion: Counter[tuple[int, int]]
    pairs: list[findings.ConfusedPair]
    suspects: list[findings.Suspect]
    conflicts: list[list[int]]
    threshold: Threshold | None
    foreign: ForeignText | None

    @classmethod
    def of(cls, records: Sequence[Record], model: Model, label_names: bool = True) -> "Report":
        examples = Examples.of(records, model, label_names)
        held = hold_out(examples, model.head)
        confusion = findings.confusion_counts(held)
        return cls(
            examples=examples,
            settings=model.head,
            held=held,
            classes=findings.class_results(examples, held),
            confusion=confusion,
            pairs=findings.confused_pairs(confusion),
            suspects=findings.suspects(examples, held),
            conflicts=findings.conflicts(examples),
            threshold=suggest_threshold(held.confidence, held.right),
            foreign=foreign_text(examples.texts, model.tokenizer),
        )

    @property
    def accuracy(self) -> float | None:
        """None where it would mean nothing: with one class, or with no example that can be tested."""
        return float(self.held.right.mean()) if len(self.classes) > 1 and len(self.held.rows) else None
