"""What a run has to say at its end: texts that were cut, and the accuracy if the queries had labels."""

from collections import Counter
from collections.abc import Iterable, Iterator

from edgefs.labels import Label, label_key
from edgefs.output.answers import Answers
from edgefs.records.text_lines import LABEL_PREFIX


class Summary:
    def __init__(self, classes: Iterable[Label], max_tokens: int) -> None:
        self._class_keys = set(map(label_key, classes))
        self._max_tokens = max_tokens
        self._queries = self._cut = 0
        self._labelled = self._right = self._unanswered = self._foreign = 0
        self._looks_like_fasttext = False

    def add(self, answers: Answers) -> None:
        if not self._queries:
            self._looks_like_fasttext = answers.queries[0].text.startswith(LABEL_PREFIX)
        self._queries += len(answers.queries)
        self._cut += answers.cut
        pairs = Counter(zip([query.label for query in answers.queries], answers.predictions, strict=True))
        for (label, prediction), count in pairs.items():
            if label is not None:
                key = label_key(label)
                self._labelled += count
                self._foreign += count * (key not in self._class_keys)
                if prediction is None:
                    self._unanswered += count
                elif label_key(prediction) == key:
                    self._right += count

    def notes(self) -> Iterator[str]:
        if not self._queries:
            yield "There were no queries."
        if self._looks_like_fasttext:
            yield f"{LABEL_PREFIX} was read as part of the text. If it marks labels, pass --format fasttext."
        if self._cut:
            yield cut_notice(self._cut, self._queries, "queries", self._max_tokens)
        if self._labelled and self._foreign == self._labelled:
            yield "No accuracy: none of the queries' labels is a class of the support set."
        elif self._labelled:
            details = [f"{self._right:,} of {self._labelled:,} labelled queries"]
            if self._unanswered:
                details.append(f"{self._unanswered:,} got no answer")
            if self._foreign:
                details.append(f"{self._foreign:,} with a label that the support set lacks")
            yield f"Accuracy {self._right / self._labelled:.1%} ({'; '.join(details)})"


def cut_notice(cut: int, total: int, kind: str, max_tokens: int) -> str:
    return f"Cut {cut:,} of {total:,} {kind}: the model reads only the first {max_tokens} tokens of a text."
