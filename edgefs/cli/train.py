"""`edgefs train`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from edgefs.cli.next_step import report_run
from edgefs.cli.options import DEFAULT_CHECKPOINT, Device, GroupBy, OutFolder, Resume, Seed, TeacherCache
from edgefs.cli.read_options import Encoding, Format, LabelColumn, TextColumn
from edgefs.errors import EdgefsError
from edgefs.records import DEFAULT_ENCODING, ReadOptions


def train(
    data: Annotated[list[Path], Argument(help="Labelled texts.")],
    out: OutFolder = DEFAULT_CHECKPOINT,
    method: Literal["tart", "amgs"] = "tart",
    preset: Annotated[
        Literal["device", "paper"], Option(help="`paper` changes the defaults below to the method's paper's.")
    ] = "device",
    encoder: Annotated[
        str | None,
        Option(
            help="Where to start: a checkpoint, a model file, or a Hugging Face name or folder.",
            show_default="the bundled one",
        ),
    ] = None,
    embeddings: Annotated[
        str | None,
        Option(
            metavar="fasttext|FILE",
            help="Start a new BiLSTM from a fastText .vec, .vec.gz or .bin, or learn vectors from DATA.",
        ),
    ] = None,
    pooling: Annotated[
        Literal["words", "states"] | None,
        Option(help="What that BiLSTM weights and sums.", show_default="words"),
    ] = None,
    frozen_table: Annotated[
        bool | None, Option("--frozen-table/--learnt-table", help="The token vectors.", show_default="learnt")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=4, help="Read less of each text than the encoder can.")
    ] = None,
    splits: Annotated[
        Path | None, Option(help="A JSON file of train and val classes.", show_default="hold some out")
    ] = None,
    group_by: GroupBy = None,
    max_epochs: Annotated[int | None, Option(min=1, show_default="10")] = None,
    patience: Annotated[
        int | None, Option(min=1, help="Epochs with no gain before stopping.", show_default="20")
    ] = None,
    episodes: Annotated[int, Option(min=1, help="An epoch; also the most that validate it.")] = 100,
    episodes_a_step: Annotated[int, Option(min=1, help="More keep a GPU busy.")] = 1,
    ways: Annotated[int | None, Option(min=2, help="Classes an episode.", show_default="15; AMGS 10")] = None,
    shots: Annotated[
        list[int] | None,
        Option(min=1, help="Examples a class. May be repeated.", show_default="1, 2 and 5; AMGS 1 and 2"),
    ] = None,
    queries: Annotated[
        int | None, Option(min=1, help="Queries a class, in training.", show_default="5")
    ] = None,
    rate: Annotated[
        float | None, Option(min=0, help="The learning rate.", show_default="set by the encoder")
    ] = None,
    head: Annotated[
        Literal["device", "paper", "prototypes"] | None,
        Option(help="TART: damped, as published, or a prototypical network.", show_default="as --preset"),
    ] = None,
    drr_weight: Annotated[
        float | None, Option(min=0, help="TART: lambda; 0 turns DRR off.", show_default="0.5")
    ] = None,
    distance: Annotated[
        Literal["cosine", "euclidean"] | None,
        Option(help="TART: of the paper's heads.", show_default="cosine; prototypes euclidean"),
    ] = None,
    update: Annotated[
        Literal["gated", "ungated", "support", "query", "reptile"] | None,
        Option(help="AMGS: the outer step. `query` is first-order MAML.", show_default="gated"),
    ] = None,
    mtp_weight: Annotated[
        float | None,
        Option(min=0, max=1, help="AMGS: rho; 0 turns masked-token prediction off.", show_default="0.001"),
    ] = None,
    inner_steps: Annotated[
        int | None, Option(min=1, help="AMGS: steps on a support set.", show_default="5")
    ] = None,
    inner_rate: Annotated[float | None, Option(min=0, help="AMGS: their rate.", show_default="5e-5")] = None,
    test_steps: Annotated[
        int | None, Option(min=1, help="AMGS: steps in validation and `edgefs eval`.", show_default="10")
    ] = None,
    rehearse: Annotated[
        list[Path] | None, Option(help="Unlabelled texts to distil beside the episodes. May be repeated.")
    ] = None,
    teacher: Annotated[str | None, Option(help="Of --rehearse.", show_default="the starting encoder")] = None,
    cache: TeacherCache = None,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    device: Device = None,
    seed: Seed = 0,
    resume: Resume = False,
) -> None:
    """Meta-train the encoder on labelled classes, so that it does better on new ones like them.

    Example: edgefs train data.jsonl

    As published: edgefs train data.jsonl --preset paper --embeddings wiki.en.vec
    """
    import numpy as np
    import torch

    from edgefs.datasets import read_labelled, read_split, read_texts
    from edgefs.train.distill import Distillation
    from edgefs.train.hardware import choose_device
    from edgefs.train.holdout import hold_out
    from edgefs.train.loop import run
    from edgefs.train.recipe import Recipe
    from edgefs.train.teacher import Teacher, default_cache

    recipe = Recipe.of(
        method, preset, encoder=encoder, embeddings=embeddings, pooling=pooling, frozen_table=frozen_table,
        max_tokens=max_tokens, max_epochs=max_epochs, patience=patience, episodes=episodes,
        episodes_a_step=episodes_a_step, ways=ways, shots=tuple(shots) if shots else None, queries=queries,
        rate=rate, head=head, drr_weight=drr_weight, distance=distance, update=update, mtp_weight=mtp_weight,
        inner_steps=inner_steps, inner_rate=inner_rate, test_steps=test_steps, seed=seed,
    )  # fmt: skip
    if rehearse and (method, recipe.head) != ("tart", "device"):
        raise EdgefsError("--rehearse needs --method tart with --head device")
    labelled = read_labelled(data, ReadOptions(file_format, encoding, text_column, label_column), group_by)
    if splits:
        training, validation = read_split(labelled, splits, "train"), read_split(labelled, splits, "val")
    else:
        training, validation = hold_out(labelled, np.random.default_rng(seed))
    where = choose_device(device)
    torch.manual_seed(seed)
    start = recipe.start(labelled.texts).to(where)
    rehearsal = None
    if rehearse:
        taught_by = Teacher(teacher or encoder, cache or default_cache(out), where)
        sources = [read_texts(path, ReadOptions(encoding=encoding)) for path in rehearse]
        rehearsal = Distillation(start, taught_by, sources, variations=0, seed=seed)
    objective = recipe.objective(start, training, validation, rehearsal)
    progress = run(objective, recipe.schedule(start), out, resume)
    report_run(out, objective.metric, progress.start_score, progress.best_score, progress.best_epoch)
