"""The texts that the speed benchmarks time. None is given twice to one system."""

import json
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sets import read_rows
from benchmarks.tasks import all_way_task

LONG_WORDS = 200  # About 250 tokens.


@dataclass(frozen=True)
class Workload:
    """Banking77 with 5 examples a class, and real texts to classify with it."""

    examples: list[str]
    classes: list[int]
    labels: list[str]
    tests: list[str]
    answers: list[int]
    short: list[str]
    long: list[str]

    @classmethod
    def load(cls, data: Path) -> "Workload":
        task = all_way_task(data, "banking77", 5, episodes=1)
        episode, texts = task.episodes[0], task.data.texts
        short = _distinct(data, ("banking77", "clinc150", "huffpost", "trec50", "liu54", "snips"))
        seen = {texts[row] for row in (*episode.support.ravel(), *episode.queries)}
        long = (text.split() for text in _distinct(data, ("20news", "amazon")))
        return cls(
            examples=[texts[row] for row in episode.support.ravel()],
            classes=[place for place, rows in enumerate(episode.support) for _ in rows],
            labels=[str(task.data.labels[index]) for index in episode.classes],
            tests=[texts[row] for row in episode.queries],
            answers=episode.answers.tolist(),
            short=[text for text in short if text not in seen],
            long=[" ".join(words[:LONG_WORDS]) for words in long if len(words) >= LONG_WORDS],
        )

    @property
    def example_labels(self) -> list[str]:
        return [self.labels[place] for place in self.classes]


def _distinct(data: Path, sets: Iterable[str]) -> list[str]:
    texts = list(dict.fromkeys(row["text"] for name in sets for row in read_rows(data, name)))
    random.Random(0).shuffle(texts)
    return texts


def write_jsonl(path: Path, texts: Iterable[str], labels: Iterable[object] | None = None) -> Path:
    rows: Iterable[dict[str, object]] = ({"text": text} for text in texts)
    if labels is not None:
        rows = (row | {"label": label} for row, label in zip(rows, labels, strict=True))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
