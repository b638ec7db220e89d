"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_CHECKPOINT = Path("checkpoint")

ModelFile = Annotated[
    Path | None, Option("--model", help="A model from `edgefs export`.", show_default="the bundled one")
]
LabelNames = Annotated[
    bool, Option("--label-names/--no-label-names", help="Count each label's name as an example.")
]
GroupBy = Annotated[
    str | None, Option(metavar="FIELD", help="Draw each episode's classes from one value of this field.")
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]

OutFolder = Annotated[Path, Option(help="The checkpoint folder. One already there is moved aside.")]
Device = Annotated[str | None, Option(help="cpu, cuda or mps.", show_default="a GPU if there is one")]
Resume = Annotated[bool, Option("--resume", help="Go on from the last epoch that this command finished.")]
TeacherCache = Annotated[
    Path | None, Option(help="Where the teacher's vectors are kept.", show_default="OUT.teacher.sqlite")
]
