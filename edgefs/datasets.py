"""Files of texts and of class splits, for the commands that train and measure."""

import json
from collections.abc import Sequence
from pathlib import Path

from edgefs.episodes import LabelledSet
from edgefs.errors import EdgefsError
from edgefs.labels import Label
from edgefs.records import ReadOptions, Record, read_records


def read_support(path: Path, options: ReadOptions) -> list[Record]:
    """A support set. Every record has a label; a blank text declares its class by name alone."""
    records = list(read_records(path, options, labelled=True))
    if not records:
        raise EdgefsError(f"{path}: no examples")
    return records


def read_texts(path: Path, options: ReadOptions) -> list[str]:
    texts = [record.text for record in read_records(path, options, labelled=False) if record.text.strip()]
    if not texts:
        raise EdgefsError(f"{path}: no texts")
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
