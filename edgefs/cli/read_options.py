"""The options of every command that reads users' files."""

from typing import Annotated

from typer import Option

from edgefs.records import FileFormat

Format = Annotated[
    FileFormat | None,
    Option(
        "--format", help="How the input is written.", show_default="by the file's name", case_sensitive=False
    ),
]
Encoding = Annotated[str, Option("--encoding", help="The input's encoding, such as cp1252 or utf-16.")]
TextColumn = Annotated[
    str | None, Option("--text-column", metavar="NAME", help="The column or field that holds the text.")
]
LabelColumn = Annotated[
    str | None, Option("--label-column", metavar="NAME", help="The column or field that holds the label.")
]
