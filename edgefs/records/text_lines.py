"""Files with one text a line, plain or with fastText's labels."""

import re
from collections.abc import Iterator

from edgefs.errors import EdgefsError
from edgefs.records.columns import NoLabelError
from edgefs.records.record import Record
from edgefs.records.source import Source

LABEL_PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){LABEL_PREFIX}(\S+)\s*")


def plain_records(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        if text := line.strip():
            yield Record(number, text, None, {"text": text})


def fasttext_records(source: Source, labelled: bool) -> Iterator[Record]:
    """As in fastText, a label may stand anywhere in its line."""
    for place, record in enumerate(plain_records(source)):
        parts = _LABEL.split(record.text)
        text, labels = "".join(parts[::2]).strip(), list(dict.fromkeys(parts[1::2]))
        if labelled and not labels:
            hint = "" if place else ". If this is a table, give its name the ending .csv or .tsv"
            kind = EdgefsError if place else NoLabelError
            raise source.error(
                record.line, f"no label, such as {LABEL_PREFIX}refund, on this line{hint}", kind
            )
        if labelled and len(labels) > 1:
            raise source.error(record.line, f"a list of {len(labels)} labels; give each example one label")
        fields = {"text": text, "label": " ".join(labels)} if labels else {"text": text}
        yield Record(record.line, text, labels[0] if len(labels) == 1 else None, fields)
