"""Which of a row's columns hold its text and its label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edgefs.errors import EdgefsError
from edgefs.records.column_names import column_key, is_label_name, likely_texts
from edgefs.records.options import ReadOptions

NAMES_SHOWN = 8
NAME_CHARACTERS_SHOWN = 40


class NoLabelError(EdgefsError):
    """Labels are needed, and the file has no place for them."""


@dataclass(frozen=True)
class Role:
    """What a column is for. A column with the role's own name beats those with its other names."""

    name: str
    by_other_names: Callable[[Sequence[str]], list[int]]

    def candidates(self, names: Sequence[str], named: str | None, options: ReadOptions) -> list[int]:
        """The places of the columns that fit best. `named` is the user's choice."""
        keys = [column_key(name) for name in names]
        if named is not None:
            exact = [place for place, name in enumerate(names) if name == named]
            found = exact or [place for place, key in enumerate(keys) if key == column_key(named)]
            if found or named not in options.optional_columns:
                return found
        own = [place for place, key in enumerate(keys) if key == self.name]
        return own or self.by_other_names(names)

    def missing(self, names: Sequence[str], named: str | None) -> str:
        return (
            f'no "{named or self.name}" field or column; found {_listed(names) or "none"}. '
            f"Name the one that holds the {self.name} with --{self.name}-column"
        )

    def ambiguous(self, names: Sequence[str], places: Sequence[int]) -> str:
        return (
            f"more than one column could be the {self.name}: {_listed([names[place] for place in places])}. "
            f"Choose one with --{self.name}-column, or rename one"
        )


TEXT = Role("text", likely_texts)
LABEL = Role("label", lambda names: [place for place, name in enumerate(names) if is_label_name(name)])


@dataclass(frozen=True)
class Candidates:
    """The columns that could play each role."""

    names: Sequence[str]
    texts: list[int]
    labels: list[int]

    @classmethod
    def among(cls, names: Sequence[str], options: ReadOptions) -> "Candidates":
        labels = LABEL.candidates(names, options.label_column, options)
        # `--label-column subject` takes that column out of the running for the text, and the reverse.
        if options.label_column is not None:
            others = [LABEL.name if place in labels else name for place, name in enumerate(names)]
            texts = TEXT.candidates(others, options.text_column, options)
            texts = [place for place in texts if place not in labels]
        else:
            texts = TEXT.candidates(names, options.text_column, options)
            labels = [place for place in labels if place not in texts]
        return cls(names, texts, labels)

    def choose(
        self, options: ReadOptions, labelled: bool, first_row: bool = True
    ) -> tuple[int | None, int | None]:
        """The places of the text and the label. The errors lack their file and line."""
        names, named_label = self.names, options.label_column
        if len(self.texts) > 1:
            raise EdgefsError(TEXT.ambiguous(names, self.texts))
        if labelled and len(self.labels) > 1:
            raise EdgefsError(LABEL.ambiguous(names, self.labels))
        if not self.texts and not (labelled and self._only_declares_a_class()):
            raise EdgefsError(TEXT.missing(names, options.text_column))
        label_was_asked_for = first_row and named_label not in {None, *options.optional_columns}
        if not self.labels and (labelled or label_was_asked_for):
            raise (NoLabelError if first_row else EdgefsError)(LABEL.missing(names, named_label))
        return self.texts[0] if self.texts else None, self.labels[0] if len(self.labels) == 1 else None

    def _only_declares_a_class(self) -> bool:
        """Any other column might be the text under a name that we do not know."""
        others = {column_key(name) for place, name in enumerate(self.names) if place not in self.labels}
        return others <= {"id", ""}


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{name[:NAME_CHARACTERS_SHOWN]}"' for name in names[:NAMES_SHOWN])
    return shown + (", ..." if len(names) > NAMES_SHOWN else "")
