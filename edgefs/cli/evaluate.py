"""`edgefs eval`"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs import evaluation
from edgefs.cli.options import Device, GroupBy, LabelNames, Seed
from edgefs.cli.read_options import Encoding, Format, LabelColumn, TextColumn
from edgefs.datasets import read_labelled, read_split
from edgefs.episodes import EpisodeSampler
from edgefs.errors import EdgefsError
from edgefs.model import Model
from edgefs.records import DEFAULT_ENCODING, ReadOptions
from edgefs.terminal import notify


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
    fine_tune: Annotated[
        bool,
        Option("--fine-tune/--no-fine-tune", help="AMGS: also fine-tune on each support set, which is slow."),
    ] = True,
    test_steps: Annotated[
        int | None, Option(min=1, help="AMGS: fine-tuning steps.", show_default="as trained")
    ] = None,
    mtp_weight: Annotated[
        float | None,
        Option(min=0, max=1, help="AMGS: 0 fine-tunes with no masked tokens.", show_default="as trained"),
    ] = None,
    device: Device = None,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    seed: Seed = 0,
) -> None:
    """Measure accuracy on random episodes: a few examples of each class, and queries from the rest.

    Example: edgefs eval data.jsonl --ways 5 --shots 1
    """
    labelled = read_labelled([data], ReadOptions(file_format, encoding, text_column, label_column), group_by)
    if splits:
        labelled = read_split(labelled, splits, "test")
    drawn = EpisodeSampler(labelled.classes, labelled.groups).draw(seed, episodes, ways, shots, queries)
    checkpoint = None
    if model and model.is_dir():
        from edgefs.train.checkpoint import Checkpoint
        from edgefs.train.hardware import choose_device

        checkpoint = Checkpoint.load(model).to(choose_device(device))
        encoded, head = (
            evaluation.EncodedSet.of(labelled, checkpoint.encoder.encode),
            checkpoint.head_settings(),
        )
    else:
        loaded = Model.load(model)
        encoded, head = evaluation.EncodedSet.of(labelled, loaded.encode), loaded.head
    changes = {k: v for k, v in {"test_steps": test_steps, "mtp_weight": mtp_weight}.items() if v is not None}
    if changes and not (checkpoint and checkpoint.predictor):
        raise EdgefsError("--test-steps and --mtp-weight need a --model folder from `train --method amgs`")
    actual_ways, actual_shots = max(episode.support.shape for episode in drawn)
    if actual_shots < shots or actual_ways < (ways or 0):
        asked = f"{ways}-way {shots}-shot" if ways else f"{shots}-shot"
        notify(f"Too few classes or examples for {asked}; running {actual_ways}-way {actual_shots}-shot.")
    names = "with" if label_names and head.name_weight else "without"
    print(f"{actual_ways}-way {actual_shots}-shot, {episodes} episodes, {names} label names")
    _print(evaluation.evaluate(partial(evaluation.head_answers, encoded, head, label_names), drawn))
    if fine_tune and checkpoint and checkpoint.predictor:
        from tqdm import tqdm

        from edgefs.train.fine_tuning import FineTuner

        checkpoint.predictor.settings = replace(checkpoint.predictor.settings, **changes)  # type: ignore[arg-type]
        tuner = FineTuner(checkpoint.encoder, checkpoint.predictor)
        print(f"That is the device's head. Fine-tuned for {tuner.settings.test_steps} steps, with no names:")
        answer = partial(tuner.answers, checkpoint.encoder.store(labelled.texts))
        _print(evaluation.evaluate(answer, tqdm(drawn, "fine-tuning", leave=False, disable=None)))


def _print(result: evaluation.Evaluation) -> None:
    print(f"accuracy {result.accuracy:.2%} ± {result.interval:.2%} (95% interval)")
    print(f"expected calibration error {result.calibration_error:.3f}", flush=True)
