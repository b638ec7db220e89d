"""Build the bundled model: distil twice, meta-train with TART, export. Run it again to resume."""

from pathlib import Path

from benchmarks.peers import MINILM
from benchmarks.process import edgefs
from benchmarks.recipe.texts import OPEN_SETS, gather
from benchmarks.sets import benchmark_parser, validation_sets
from benchmarks.workload import write_jsonl


def repeated(option: str, values: list[Path]) -> list[object]:
    return [part for value in values for part in (option, value)]


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/recipe"), help="needs 3 GB")
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    gather(data, work)
    public = [
        *sorted(data.glob("corpus/*.txt.gz")),
        *sorted(work.glob("unlabelled/*.txt")),
        *(work / "labelled" / f"{name}.jsonl" for name in OPEN_SETS),
    ]
    written = sorted(work.glob("labelled/written_*.jsonl"))
    shared = ["--teacher", MINILM, "--cache", work / "teacher.sqlite", "--resume"]

    edgefs(
        "distill", *public, "--encoder", "new", "--out", work / "broad", *shared,
        "--variations", 700_000, "--max-epochs", 5, "--rate", 3e-3, "--no-centre",
    )  # fmt: skip
    # Variations draw on every file alike, so here over half of them start from a written text.
    edgefs(
        "distill", *public, *written, "--encoder", work / "broad", "--out", work / "distilled", *shared,
        "--variations", 400_000, "--max-epochs", 4, "--rate", 2e-3, "--seed", 1, "--centre",
    )  # fmt: skip
    episodic = [*written, *(work / "labelled" / f"{name}.jsonl" for name in ("hwu64", "snips", "goemotions"))]
    edgefs(
        "train", *episodic, "--group-by", "domain", "--encoder", work / "distilled", "--out", work / "tart",
        *repeated("--rehearse", public), *shared, "--episodes", 1000, "--max-epochs", 4,
    )  # fmt: skip
    calibration = [
        write_jsonl(work / f"{name}.jsonl", part.texts, [part.labels[index] for index in part.classes])
        for name, part in validation_sets(data).items()
    ]
    edgefs(
        "export",
        work / "tart",
        "--quantize",
        "--out",
        work / "bundled.onnx",
        *repeated("--calibrate-on", calibration),
    )


if __name__ == "__main__":
    main()
