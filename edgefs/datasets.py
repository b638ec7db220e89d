"""Files of texts and of class splits, for the commands that train and measure."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from edgefs.episodes import LabelledSet
from edgefs.errors import EdgefsError
from edgefs.labels import Label, label_key
from edgefs.records import NoLabelError, ReadOptions, Record, read_records, source_name
from edgefs.support_set import MAX_CLASSES

# Only what prints back as it was typed: "007" stays a string. pandas writes 7 as 7.0.
_INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0+)?")


def read_support(path: Path, options: ReadOptions) -> list[Record]:
    """A support set. Every record has a label; a blank text declares its class by name alone."""
    records, classes = [], set()
    try:
        for record in read_records(path, options, labelled=True):
            records.append(record)
            classes.add(label_key(cast(Label, record.label)))
            if len(classes) > MAX_CLASSES:
                raise EdgefsError(
                    f"{source_name(path)}:{record.line}: over the limit of {MAX_CLASSES:,} classes; "
                    "is the label the right column?"
                )
    except NoLabelError as error:
        raise NoLabelError(
            f"{error}. If these are the queries, the arguments are swapped: the support set comes first"
        ) from error
    if not records:
        raise EdgefsError(f"{source_name(path)}: no examples; the file is empty or has only a header")
    return _with_integer_labels(records)


def read_texts(path: Path, options: ReadOptions) -> list[str]:
    texts = [record.text for record in read_records(path, options, labelled=False) if record.text.strip()]
    if not texts:
        raise EdgefsError(f"{source_name(path)}: no texts")
    return texts


def read_labelled(paths: Sequence[Path], options: ReadOptions, group_by: str | None = None) -> LabelledSet:
    """The files' examples as one set. `group_by` names a field whose values never share an episode."""
    texts, labels, groups = [], [], []
    for path in paths:
        for record in read_records(path, options, labelled=True):
            if group_by and group_by not in record.fields:
                raise EdgefsError(f'{path}:{record.line}: no "{group_by}" field to group by')
            if record.text.strip() and record.label is not None:
                texts.append(record.text)
                labels.append(record.label)
                groups.append(str(record.fields[group_by]) if group_by else "")
    if not texts:
        raise EdgefsError(f"{', '.join(map(str, paths))}: no labelled texts")
    return LabelledSet.of(texts, labels, groups)


def read_split(data: LabelledSet, path: Path, part: str) -> LabelledSet:
    """The classes that a file such as `{"train": [...], "val": [...], "test": [...]}` lists for `part`."""
    try:
        labels: list[Label] = list(json.loads(path.read_bytes())[part])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise EdgefsError(f'{path}: expected a JSON object with a list of labels under "{part}"') from error
    chosen = data.only(labels)
    if not chosen.texts:
        raise EdgefsError(f'{path}: none of the labels under "{part}" is in the data')
    return chosen


def _with_integer_labels(records: list[Record]) -> list[Record]:
    """Only JSON tells 7 from "7". Elsewhere the labels are integers if all of them can be."""
    if all(record.json is None and _INTEGER.fullmatch(str(record.label)) for record in records):
        for record in records:
            record.label = int(str(record.label).partition(".")[0])
    return records
