"""`edgefs eval`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from edgefs import evaluation
from edgefs.cli.options import GroupBy, LabelNames, Seed
from edgefs.datasets import read_labelled, read_split
from edgefs.episodes import EpisodeSampler
from edgefs.model import Model
from edgefs.records import ReadOptions


def evaluate(
    data: Annotated[Path, Argument(help="Labelled texts.")],
    model: Annotated[
        Path | None, Option(help="A model file or a checkpoint folder.", show_default="the bundled model")
    ] = None,
    ways: Annotated[int | None, Option(min=2, help="Classes an episode.", show_default="all")] = None,
    shots: Annotated[int, Option(min=1, help="Examples a class.")] = 5,
    queries: Annotated[int, Option(min=1, help="Queries a class, at most.")] = 25,
    episodes: Annotated[int, Option(min=2, help="More narrow the interval.")] = 100,
    splits: Annotated[Path | None, Option(help="A split file: use only its test classes.")] = None,
    group_by: GroupBy = None,
    label_names: LabelNames = True,
    seed: Seed = 0,
) -> None:
    """Measure accuracy on random episodes: a few examples of each class, and queries from the rest.

    Example: edgefs eval data.jsonl --ways 5 --shots 1
    """
    labelled = read_labelled([data], ReadOptions(), group_by)
    if splits:
        labelled = read_split(labelled, splits, "test")
    sampler, rng = EpisodeSampler(labelled.classes, labelled.groups), np.random.default_rng(seed)
    drawn = [sampler.sample(rng, ways, shots, queries) for _ in range(episodes)]
    if model and model.is_dir():
        from edgefs.train.checkpoint import Checkpoint

        checkpoint = Checkpoint.load(model)
        encode, head = checkpoint.encoder.encode, checkpoint.head_settings()
    else:
        loaded = Model.load(model)
        encode, head = loaded.encode, loaded.head
    encoded = evaluation.EncodedSet.of(labelled, encode)
    result = evaluation.evaluate(partial(evaluation.head_answers, encoded, head, label_names), drawn)
    actual_ways, actual_shots = max(episode.support.shape for episode in drawn)
    print(
        f"{actual_ways}-way {actual_shots}-shot, {episodes} episodes, "
        f"{'with' if label_names else 'without'} label names\n"
        f"accuracy {result.accuracy:.2%} ± {result.interval:.2%} (95% interval)\n"
        f"expected calibration error {result.calibration_error:.3f}"
    )
