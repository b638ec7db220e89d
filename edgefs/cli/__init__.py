"""The `edgefs` command."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterable
from importlib import import_module

import typer

from edgefs.errors import EdgefsError
from edgefs.terminal import printable

# Each command's function, which is in the module of the same name. Only the one that runs is imported.
COMMANDS = {
    "classify": "classify",
    "fit": "fit",
    "check": "check",
    "eval": "evaluate",
    "train": "train",
    "distill": "distill",
    "export": "export",
}
TRAINING_COMMANDS = {"train", "distill", "export"}
TRAINING_PACKAGES = {"torch", "transformers", "safetensors", "tqdm", "fasttext"}


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Classify texts from a few examples.\n\nExample: edgefs classify support.jsonl queries.jsonl",
        callback=lambda: None,  # Without one, typer would take a lone command for the whole program.
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        function = COMMANDS[command]
        app.command(command)(getattr(import_module(f"edgefs.cli.{function}"), function))
    return app


def main() -> None:
    chosen = COMMANDS.keys() & sys.argv[1:2]
    if not chosen & TRAINING_COMMANDS:
        _tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal has every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwind on `kill` as on Ctrl-C, so that no partial file is left.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        build_app(chosen or COMMANDS)()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except EdgefsError as error:
        sys.exit(printable(f"edgefs: {error}"))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        sys.exit(printable(f"edgefs: {cause}"))
    except ModuleNotFoundError as error:
        if error.name not in TRAINING_PACKAGES:
            raise
        sys.exit(
            f"edgefs: this command needs the `train` extra ({error.name} is missing). "
            'In the edgefs checkout, run: pip install ".[train]"'
        )


def _tune_process() -> None:
    # Or numpy starts a thread for every core as it loads, and they spin between our small products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and batches of records make many objects and no garbage cycles: look for those seldom, and
    # not at all on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
