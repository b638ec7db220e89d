"""`edgefs train`"""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from edgefs.cli.next_step import report_run
from edgefs.cli.options import DEFAULT_CHECKPOINT, Device, GroupBy, OutFolder, Resume, Seed, TeacherCache
from edgefs.datasets import read_labelled, read_split, read_texts
from edgefs.records import ReadOptions


def train(
    data: Annotated[list[Path], Argument(help="Labelled texts.")],
    out: OutFolder = DEFAULT_CHECKPOINT,
    encoder: Annotated[
        str | None,
        Option(help="Where to start: a checkpoint or a model file.", show_default="the bundled one"),
    ] = None,
    splits: Annotated[
        Path | None, Option(help="A JSON file of train and val classes.", show_default="hold some out")
    ] = None,
    group_by: GroupBy = None,
    max_epochs: Annotated[int, Option(min=1)] = 10,
    episodes: Annotated[int, Option(min=1, help="An epoch; also the most that validate it.")] = 100,
    ways: Annotated[int, Option(min=2, help="Classes an episode.")] = 15,
    shots: Annotated[
        list[int] | None, Option(min=1, help="Examples a class. May be repeated.", show_default="1, 2 and 5")
    ] = None,
    rate: Annotated[float, Option(min=0, help="The learning rate.")] = 3e-4,
    rehearse: Annotated[
        list[Path] | None, Option(help="Unlabelled texts to distil beside the episodes. May be repeated.")
    ] = None,
    teacher: Annotated[str | None, Option(help="Of --rehearse.", show_default="the starting encoder")] = None,
    cache: TeacherCache = None,
    device: Device = None,
    seed: Seed = 0,
    resume: Resume = False,
) -> None:
    """Meta-train the encoder on labelled classes, so that it does better on new ones like them.

    Example: edgefs train data.jsonl
    """
    import torch

    from edgefs.train.distill import Distillation
    from edgefs.train.hardware import choose_device
    from edgefs.train.holdout import hold_out
    from edgefs.train.loop import Schedule, run
    from edgefs.train.sources import open_checkpoint
    from edgefs.train.tart import Tart, TartSettings
    from edgefs.train.teacher import Teacher, default_cache

    labelled = read_labelled(data, ReadOptions(), group_by)
    if splits:
        training, validation = read_split(labelled, splits, "train"), read_split(labelled, splits, "val")
    else:
        training, validation = hold_out(labelled, np.random.default_rng(seed))
    where = choose_device(device)
    torch.manual_seed(seed)
    checkpoint = open_checkpoint(encoder).to(where)
    rehearsal = None
    if rehearse:
        taught_by = Teacher(teacher or encoder, cache or default_cache(out), where)
        sources = [read_texts(path, ReadOptions()) for path in rehearse]
        rehearsal = Distillation(checkpoint, taught_by, sources, variations=0, seed=seed)
    settings = TartSettings(episodes, ways, tuple(shots or TartSettings.shots), seed=seed)
    objective = Tart(checkpoint, training, validation, settings, rehearsal)
    progress = run(objective, Schedule(max_epochs, rate, seed=seed), out, resume)
    report_run(out, objective.metric, progress.start_score, progress.best_score, progress.best_epoch)
