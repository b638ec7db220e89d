"""What the two reproductions share: their options, finished runs kept on disk, and the figures of a cell."""

import json
import shutil
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.sets import benchmark_parser
from edgefs.atomic import atomic_write
from edgefs.episodes import Episode, EpisodeSampler, LabelledSet
from edgefs.evaluation import Answers
from edgefs.train.fingerprint import fingerprint

SHOTS = (1, 5)
TEST_QUERIES = 25
# Named lists of figures, one an episode.
Result = dict[str, list[float]]


def reproduction_parser(description: str | None, sets: Sequence[str]) -> ArgumentParser:
    parser = benchmark_parser(description)
    parser.add_argument("--work", type=Path, required=True, help="keeps the runs; repeat a command to resume")
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    parser.add_argument("--full", action="store_true", help="the paper's sizes, for a GPU")
    parser.add_argument("--seeds", type=int, help="default: 1, or 5 with --full")
    parser.add_argument("--device", help="default: a GPU if there is one")
    return parser


def remembered(work: Path, settings: Sequence[object], compute: Callable[[Path], Result]) -> Result:
    """The result of `compute`, which is given a checkpoint folder and runs only if it never finished."""
    folder = work / fingerprint(settings)
    kept = folder.with_suffix(".json")
    if not kept.exists():
        result = compute(folder)
        with atomic_write(kept) as file:
            file.write(json.dumps({"settings": list(map(str, settings)), "result": result}).encode())
        shutil.rmtree(folder, ignore_errors=True)
    return json.loads(kept.read_bytes())["result"]


def draw_episodes(data: LabelledSet, ways: int, shots: int, count: int, seed: int) -> list[Episode]:
    """The same for every method, so that their differences can be paired."""
    return EpisodeSampler(data.classes, data.groups).draw(
        [seed, ways, shots], count, ways, shots, TEST_QUERIES
    )


def accuracies(answer: Callable[[Episode], Answers], episodes: Iterable[Episode]) -> list[float]:
    return [float((answer(episode)[0] == episode.answers).mean()) for episode in episodes]


def with_interval(shares: Sequence[float] | np.ndarray, signed: bool = False) -> str:
    """The mean in percent, and half its 95% interval over episodes."""
    percent = 100 * np.asarray(shares)
    spread = 1.96 * percent.std(ddof=1) / np.sqrt(len(percent))
    return f"{percent.mean():{'+' if signed else ''}.1f} ± {spread:.1f}"
