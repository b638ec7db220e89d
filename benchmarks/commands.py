"""Time and memory of every other command, on a small input and on one ten times the usual size."""

import random
import tempfile
from pathlib import Path

from benchmarks.process import EDGEFS, run_measured
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, read_rows
from benchmarks.workload import write_jsonl


def main() -> None:
    rows = read_rows(benchmark_parser(__doc__).parse_args().data, "clinc150")
    random.Random(0).shuffle(rows)
    some_labels = sorted({row["label"] for row in rows})[:10]
    inputs = {"small": [row for row in rows if row["label"] in some_labels][:200], "large": rows[:20_000]}
    cells: dict[str, list[object]] = {}
    with tempfile.TemporaryDirectory() as name:
        for size, chosen in inputs.items():
            out = Path(name, size)
            texts, labels = ([row[field] for row in chosen] for field in ("text", "label"))
            data = write_jsonl(out.with_suffix(".jsonl"), texts, labels)
            for command, arguments in {
                "fit": [data, "--out", out / "classifier.onnx"],
                "check": [data, "--html", out / "check.html"],
                "eval": [data],
                "train": [data, "--out", out / "trained"],
                "export": [out / "trained", "--quantize", "--out", out / "model.onnx"],
                "distill": [data, "--out", out / "distilled"],
            }.items():
                cells.setdefault(command, [f"`{command}`"]).append(
                    run_measured([*EDGEFS, command, *arguments])
                )
    print_table(["", "200 texts, 10 classes", "20,000 texts, 150 classes"], cells.values())


if __name__ == "__main__":
    main()
