"""One JSON object a query: its own fields as they were spelt, then the answer."""

import json
from collections.abc import Iterable
from json.encoder import encode_basestring
from typing import BinaryIO

from edgefs.explain import Explanation
from edgefs.labels import Label
from edgefs.output.answers import ANSWER_FIELDS, Answers, Ranking, kept_name
from edgefs.records import Record
from edgefs.records.json_values import json_members

_to_json = json.JSONEncoder(ensure_ascii=False).encode


class JsonLinesWriter:
    def __init__(self, file: BinaryIO, classes: Iterable[Label]) -> None:
        self._file = file
        self._label_json = {label: _to_json(label) for label in [*classes, None]}

    def write(self, answers: Answers) -> None:
        # Splicing text is several times as fast as serialising each row, and leaves its numbers exact.
        label_json, is_free = self._label_json, ANSWER_FIELDS.isdisjoint
        rows = [
            f"{query.json[:-1] if query.json and is_free(query.fields) else _unclosed_object(query)}, "
            f'"prediction": {label_json[label]}, "confidence": {confidence:.6f}'
            for query, label, confidence in zip(
                answers.queries, answers.predictions, answers.confidences, strict=True
            )
        ]
        if answers.tops is not None:
            rows = [
                f'{row}, "top": {self._top_json(top)}' for row, top in zip(rows, answers.tops, strict=True)
            ]
        if answers.explanations is not None:
            rows = [
                f'{row}, "explanation": {_explanation_json(explanation)}'
                for row, explanation in zip(rows, answers.explanations, strict=True)
            ]
        # Half a surrogate pair has no UTF-8, and its Python escape is its JSON escape too.
        content = memoryview("}\n".join([*rows, ""]).encode(errors="backslashreplace"))
        while content:  # An unbuffered standard output may take only a part.
            content = content[self._file.write(content) :]
        self._file.flush()

    def _top_json(self, top: Ranking) -> str:
        entries = [
            f'{{"label": {self._label_json[label]}, "confidence": {chance:.6f}}}' for label, chance in top
        ]
        return f"[{', '.join(entries)}]"


def _unclosed_object(query: Record) -> str:
    fields = query.fields
    if not query.json and ANSWER_FIELDS.isdisjoint(fields):
        return "{" + ", ".join(
            [f"{encode_basestring(name)}: {encode_basestring(cell)}" for name, cell in fields.items()]
        )
    values = json_members(query.json or _to_json(fields))
    return "{" + ", ".join(f"{encode_basestring(kept_name(name, fields))}: {values[name]}" for name in fields)


def _explanation_json(explanation: Explanation) -> str:
    return _to_json(
        {
            "words": [{"word": word.word, "weight": round(word.weight, 6)} for word in explanation.words],
            "nearest": [
                {"text": near.text, "label": near.label, "similarity": round(near.similarity, 6)}
                for near in explanation.nearest
            ],
        }
    )
