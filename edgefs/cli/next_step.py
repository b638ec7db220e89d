"""How the commands of the training pipeline end."""

import shlex
from pathlib import Path

from edgefs.cli.options import DEFAULT_CHECKPOINT


def print_next(*command: str | Path) -> None:
    print(f"Next: {shlex.join(['edgefs', *map(str, command)])}")


def report_run(folder: Path, metric: str, start: float, best: float, best_epoch: int) -> None:
    if best_epoch:
        print(f"Saved epoch {best_epoch} in {folder}: validation {metric} {start:.4f} -> {best:.4f}")
    else:
        print(
            f"No epoch beat the starting encoder (validation {metric} {start:.4f}), so {folder} holds that."
        )
    print_next("export", *([] if folder == DEFAULT_CHECKPOINT else [folder]), "--quantize")
