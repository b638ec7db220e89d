"""The `edgefs` command."""

import sys

import typer

from edgefs.cli.classify import classify
from edgefs.cli.distill import distill
from edgefs.cli.evaluate import evaluate
from edgefs.cli.export import export
from edgefs.cli.fit import fit
from edgefs.cli.train import train
from edgefs.errors import EdgefsError

TRAINING_PACKAGES = {"torch", "transformers", "safetensors", "tqdm", "fasttext"}

app = typer.Typer(
    help="Classify texts from a few examples.\n\nExample: edgefs classify support.jsonl queries.jsonl",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(classify)
app.command()(fit)
app.command("eval")(evaluate)
app.command()(train)
app.command()(distill)
app.command()(export)


def main() -> None:
    try:
        app()
    except EdgefsError as error:
        sys.exit(f"edgefs: {error}")
    except OSError as error:
        sys.exit(f"edgefs: {error.filename}: {error.strerror}" if error.filename else f"edgefs: {error}")
    except ModuleNotFoundError as error:
        if error.name not in TRAINING_PACKAGES:
            raise
        sys.exit(
            f"edgefs: this command needs the `train` extra ({error.name} is missing). "
            'In the edgefs checkout, run: pip install ".[train]"'
        )
