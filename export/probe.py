"""Model-written English texts on unrelated subjects, on which any encoder can be measured and checked."""

from pathlib import Path

from edgefs.datasets import read_labelled
from edgefs.episodes import LabelledSet
from edgefs.records import ReadOptions

PROBE = Path(__file__).with_name("probe.jsonl")


def read_probe() -> LabelledSet:
    return read_labelled([PROBE], ReadOptions(), group_by="domain")
