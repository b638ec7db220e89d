"""`edgefs distill`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs.cli.next_step import report_run
from edgefs.cli.options import DEFAULT_CHECKPOINT, Device, OutFolder, Resume, Seed, TeacherCache
from edgefs.cli.read_options import Encoding, Format, TextColumn
from edgefs.datasets import read_texts
from edgefs.records import DEFAULT_ENCODING, ReadOptions

VARIATIONS_A_TEXT = 10
MAX_DEFAULT_VARIATIONS = 60_000


def distill(
    texts: Annotated[list[Path], Argument(help="Unlabelled texts, such as one a line.")],
    out: OutFolder = DEFAULT_CHECKPOINT,
    teacher: Annotated[
        str, Option(help="A Hugging Face name or folder, or a checkpoint.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    encoder: Annotated[
        str | None,
        Option(
            help="The student: a checkpoint, a model file, or `new`.",
            show_default="the bundled one; `new` for a multilingual teacher",
        ),
    ] = None,
    variations: Annotated[
        int | None,
        Option(min=0, help="New texts to make from the given ones.", show_default="10 a text, to 60,000"),
    ] = None,
    max_epochs: Annotated[int, Option(min=1)] = 6,
    rate: Annotated[
        float | None, Option(min=0, help="The learning rate.", show_default="set by the student")
    ] = None,
    centre: Annotated[
        bool | None,
        Option(
            help="Centre the vectors on these texts, as suits a broad corpus.",
            show_default="if the student is new",
        ),
    ] = None,
    cache: TeacherCache = None,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    text_column: TextColumn = None,
    device: Device = None,
    seed: Seed = 0,
    resume: Resume = False,
) -> None:
    """Teach the encoder your domain or language from unlabelled text.

    Example: edgefs distill my_texts.txt
    """
    import torch

    from edgefs.train.distill import Distillation, distillation_schedule
    from edgefs.train.hardware import choose_device
    from edgefs.train.loop import run
    from edgefs.train.student import choose_student
    from edgefs.train.teacher import Teacher, default_cache

    sources = [read_texts(path, ReadOptions(file_format, encoding, text_column)) for path in texts]
    everything = [text for source in sources for text in source]
    if variations is None:
        variations = min(VARIATIONS_A_TEXT * len(everything), MAX_DEFAULT_VARIATIONS)
    where = choose_device(device)
    torch.manual_seed(seed)
    taught_by = Teacher(teacher, cache or default_cache(out), where)
    student, is_new = choose_student(encoder, taught_by, everything, out if resume else None)
    centre = is_new if centre is None else centre
    objective = Distillation(student.to(where), taught_by, sources, variations, seed, centre)
    progress = run(objective, distillation_schedule(is_new, max_epochs, rate, seed), out, resume)
    report_run(out, objective.metric, progress.start_score, progress.best_score, progress.best_epoch)
