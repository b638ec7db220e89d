"""`edgefs classify` on emulated processors, against this machine's answers. Emulators give no timings.

Needs qemu-user and mmdebstrap, on x86-64 Debian or Ubuntu.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import edgefs
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, read_rows
from benchmarks.wheels import PLATFORMS, pip_for, runtime_requirements
from edgefs.model import BUNDLED

SHOTS = 5
LEAST_AGREEMENT, MOST_ACCURACY_CHANGE = 0.995, 0.003
DEBIAN, ITS_PYTHON = "bookworm", "3.11"
# The older core has no int8 dot product, and so runs other kernels.
ARM_PARTS = {"Cortex-A53": 0xD03, "Cortex-A76": 0xD0B}

Rows = list[dict[str, Any]]


def install_arm(root: Path) -> None:
    """Debian's aarch64 Python, with the aarch64 wheels of the versions in use here."""
    extract = ["--quiet", "--variant=extract", "--arch=arm64", "--include=python3,libstdc++6"]
    subprocess.run(["mmdebstrap", *extract, DEBIAN, root], check=True)
    pins = [f"{needed.name}=={version(needed.name)}" for needed in runtime_requirements()]
    subprocess.run(pip_for(PLATFORMS["Linux aarch64"], ITS_PYTHON, root / "wheels", pins), check=True)


def emulated_pythons(root: Path) -> Iterator[tuple[str, list[str]]]:
    """Each processor's name and command. Run one before asking for the next."""
    search_path = os.pathsep.join([str(root / "wheels"), str(Path(edgefs.__file__).parents[1])])
    arm = ["-L", str(root), "-E", f"PYTHONPATH={search_path}", str(root / f"usr/bin/python{ITS_PYTHON}")]
    (root / "proc").mkdir(exist_ok=True)
    for core, part in ARM_PARTS.items():
        # onnxruntime picks its kernels by this file, and crashes on the x86 one that qemu would show it.
        described = f"CPU implementer : 0x41\nCPU architecture: 8\nCPU part : {part:#x}\n\n"
        cores = (f"processor : {number}\n{described}" for number in range(os.cpu_count() or 1))
        (root / "proc/cpuinfo").write_text("".join(cores))
        yield f"aarch64, {core}", ["qemu-aarch64", "-cpu", core.lower(), *arm]
    yield "x86-64, Haswell", ["qemu-x86_64", "-cpu", "Haswell-noTSX,check=off", sys.executable]


def write_task(data: Path, work: Path, queries: int) -> list[Path]:
    """Banking77, 77-way: its closely related classes leave many answers on a knife's edge."""
    train, test = (read_rows(data, "banking77", split=split) for split in ("train", "test"))
    rng, taken, support = Random(0), Counter[str](), []
    for row in rng.sample(train, len(train)):
        taken[row["label"]] += 1
        if taken[row["label"]] <= SHOTS:
            support.append(row)
    files = {work / "support.jsonl": support, work / "queries.jsonl": rng.sample(test, queries)}
    for file, rows in files.items():
        file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return list(files)


def classify(python: list[str], arguments: list[Any]) -> Rows:
    command = [*python, "-m", "edgefs", "classify", *arguments]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def column(rows: Rows, name: str) -> Any:
    return np.array([row[name] for row in rows])


def accuracy(rows: Rows) -> float:
    return np.mean(column(rows, "prediction") == column(rows, "label"))


def compare(rows: Rows, native: Rows) -> tuple[float, float, float]:
    """The share of equal predictions, the change in accuracy, and the largest change in confidence."""
    agreement = np.mean(column(rows, "prediction") == column(native, "prediction"))
    drift = np.abs(column(rows, "confidence") - column(native, "confidence")).max()
    return agreement, round(accuracy(rows) - accuracy(native), 6), drift


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--model", type=Path, default=BUNDLED, help="default: the bundled one")
    parser.add_argument("--queries", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        arguments = [*write_task(options.data, work, options.queries), "--model", options.model]
        install_arm(work / "arm")
        native = classify([sys.executable], arguments)
        found = {
            name: compare(classify(python, arguments), native)
            for name, python in emulated_pythons(work / "arm")
        }
    print_table(
        ["Processor", "Same prediction", "Change in accuracy, points", "Largest change in confidence"],
        [
            [name, f"{same:.1%}", f"{100 * change:+.1f}", f"{drift:.4f}"]
            for name, (same, change, drift) in found.items()
        ],
    )
    if any(
        same < LEAST_AGREEMENT or abs(change) > MOST_ACCURACY_CHANGE for same, change, _ in found.values()
    ):
        sys.exit("A processor's answers are too far from the native ones.")


if __name__ == "__main__":
    main()
