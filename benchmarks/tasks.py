"""The accuracy benchmark's tasks: seeded episodes on test classes or test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.sets import OTHER_SETS, labelled, load_classes, read_rows
from edgefs.episodes import Episode, EpisodeSampler, LabelledSet

QUERIES = 25
# A seeded sample of each class, which bounds what the slow peers must encode.
EXAMPLES_A_CLASS = 200
TEN_TASKS = [
    "banking77 77-way 1-shot", "banking77 77-way 5-shot", "clinc150 150-way 5-shot",
    "huffpost 5-way 1-shot", "huffpost 5-way 5-shot", "amazon 5-way 1-shot", "amazon 5-way 5-shot",
    "reuters 5-way 1-shot", "20news 5-way 1-shot", "20news 5-way 5-shot",
]  # fmt: skip


@dataclass(frozen=True)
class Task:
    source: str
    data: LabelledSet
    episodes: list[Episode]

    @property
    def name(self) -> str:
        ways, shots = self.episodes[0].support.shape
        return f"{self.source} {ways}-way {shots}-shot"


def all_way_task(data: Path, source: str, shots: int, episodes: int = 10) -> Task:
    """Examples from the set's train rows; every one of its test rows is a query."""
    train, test = (read_rows(data, source, split=split) for split in ("train", "test"))
    both = labelled(train + test)
    sampler = EpisodeSampler(both.classes[: len(train)], both.groups)
    queries = np.arange(len(train), len(both.texts))
    drawn = sampler.draw(0, episodes, None, shots, 0)
    places = [np.argsort(episode.classes)[both.classes[queries]] for episode in drawn]
    asked = [replace(e, queries=queries, answers=answers) for e, answers in zip(drawn, places, strict=True)]
    return Task(source, both, asked)


def sampled_task(source: str, data: LabelledSet, ways: int | None, shots: int, episodes: int) -> Task:
    return Task(
        source, data, EpisodeSampler(data.classes, data.groups).draw(0, episodes, ways, shots, QUERIES)
    )


def sample_of(data: LabelledSet) -> LabelledSet:
    return data.thinned(np.random.default_rng(0), EXAMPLES_A_CLASS)


def tasks(data: Path) -> Iterator[Task]:
    for source in ("banking77", "clinc150"):
        yield from (all_way_task(data, source, shots) for shots in (1, 5))
    for source in ("huffpost", "amazon", "reuters", "20news"):
        test = sample_of(load_classes(data, source, "test"))
        yield from (sampled_task(source, test, 5, shots, 200) for shots in (1, 5))
    for source, group_by in (("banking77", None), ("clinc150", "domain")):
        test = load_classes(data, source, "test", group_by=group_by)
        yield from (sampled_task(source, test, ways, shots, 100) for ways in (10, 15) for shots in (1, 5))
    for source in OTHER_SETS:
        rows = read_rows(data, source, lang="en") if source == "xsid" else read_rows(data, source)
        everything = sample_of(labelled(rows))
        yield from (sampled_task(source, everything, None, shots, 40) for shots in (1, 5))
