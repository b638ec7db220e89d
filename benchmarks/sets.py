"""The public data sets, from a folder laid out as docs/data.md describes."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np

from edgefs.episodes import LabelledSet
from edgefs.records import ReadOptions, read_records

PAPER_SETS = ("banking77", "clinc150", "huffpost", "amazon", "reuters", "20news")
OTHER_SETS = ("trec50", "biomedical", "search_snippets", "sst2", "tweet_sentiment", "sms_spam", "xsid")
VALIDATION_EXAMPLES_A_CLASS = 60


def benchmark_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    return parser


def read_rows(data: Path, name: str, file: str = "all", **wanted: str) -> list[dict[str, Any]]:
    """A set's rows, or those whose fields are as `wanted`, such as `split="test"`."""
    records = read_records(data / name / f"{file}.jsonl.gz", ReadOptions(), labelled=True)
    return [record.fields for record in records if wanted.items() <= record.fields.items()]


def labelled(rows: list[dict[str, Any]], group_by: str | None = None) -> LabelledSet:
    groups = [row[group_by] for row in rows] if group_by else None
    return LabelledSet.of([row["text"] for row in rows], [row["label"] for row in rows], groups)


def split_labels(data: Path, name: str, *parts: str) -> list[str]:
    """The classes of "train", "val" or "test"."""
    splits = json.loads((data / name / "splits.json").read_bytes())
    return [label for part in parts for label in splits[part]]


def load_classes(data: Path, name: str, *parts: str, group_by: str | None = None) -> LabelledSet:
    """Every row of the classes in `parts`."""
    return labelled(read_rows(data, name), group_by).only(split_labels(data, name, *parts))


def validation_sets(data: Path) -> dict[str, LabelledSet]:
    """What settings may be chosen on: a sample of the papers' train and val classes, less any test rows."""
    sets = {}
    for name in PAPER_SETS:
        rows = [row for row in read_rows(data, name) if row.get("split") != "test"]
        chosen = labelled(rows).only(split_labels(data, name, "train", "val"))
        sets[name] = chosen.thinned(np.random.default_rng(0), VALIDATION_EXAMPLES_A_CLASS)
    return sets
