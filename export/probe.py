"""Model-written English texts on unrelated subjects, on which any encoder can be measured and checked."""

from functools import partial
from pathlib import Path

from edgefs.datasets import read_labelled
from edgefs.episodes import EpisodeSampler, LabelledSet
from edgefs.evaluation import EncodedSet, evaluate, head_answers
from edgefs.head import HeadSettings
from edgefs.records import ReadOptions

PROBE = Path(__file__).with_name("probe.jsonl")
MIN_ACCURACY = 0.6


def read_probe() -> LabelledSet:
    return read_labelled([PROBE], ReadOptions(), group_by="domain")


def understands(probe: EncodedSet) -> bool:
    """An encoder for another language does not, and calibrating it here would teach it to doubt itself."""
    episodes = EpisodeSampler(probe.classes, probe.groups).draw(0, 60, ways=None, shots=3, queries=3)
    return evaluate(partial(head_answers, probe, HeadSettings(), False), episodes).accuracy >= MIN_ACCURACY
