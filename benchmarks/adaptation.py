"""What a user gains from `edgefs train` and `edgefs distill`."""

from functools import partial
from pathlib import Path

from benchmarks.process import EDGEFS, edgefs, run_measured
from benchmarks.recipe.debian_text import german_texts
from benchmarks.recipe.texts import write_lines
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, labelled, load_classes, read_rows
from benchmarks.tasks import Task, sampled_task
from edgefs.evaluation import EncodedSet, evaluate, head_answers
from edgefs.head import HeadSettings
from edgefs.model import Model
from edgefs.train.sources import open_checkpoint

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STRONGER_TEACHER = [
    "--teacher",
    "sentence-transformers/all-mpnet-base-v2",
    "--variations",
    25_000,
    "--max-epochs",
    10,
]


def exported(checkpoint: Path | str, out: Path, *options: str) -> Path:
    edgefs("export", checkpoint, "--out", out, *options)
    return out


def scores(task: Task, encoded: EncodedSet, head: HeadSettings) -> list[str]:
    plain, named = (evaluate(partial(head_answers, encoded, head, n), task.episodes) for n in (False, True))
    accuracies = (f"{100 * result.accuracy:.1f} ± {100 * result.interval:.1f}" for result in (plain, named))
    return [*accuracies, f"{named.calibration_error:.3f}"]


def compare(task: Task, models: dict[str, Path | None]) -> None:
    rows = []
    for name, path in models.items():
        model = Model.load(path)
        encoded = EncodedSet.of(task.data, model.encode)
        rows.append([name, *scores(task, encoded, model.head), f"{len(model.content) / 1e6:.1f}"])
    print_table([task.name, "Without names", "With names", "Calibration error", "MB"], rows)


def train(data: Path, work: Path) -> None:
    source, out = data / "banking77", work / "trained"
    used = run_measured(
        [*EDGEFS, "train", source / "all.jsonl.gz", "--splits", source / "splits.json", "--out", out]
    )
    task = sampled_task("banking77", load_classes(data, "banking77", "test"), 15, 1, 500)
    compare(task, {"Bundled": None, f"Trained ({used})": exported(out, work / "trained.onnx", "--quantize")})


def domain(data: Path, work: Path) -> None:
    texts = work / "banking.txt"
    write_lines(texts, [" ".join(row["text"].split()) for row in read_rows(data, "banking77", split="train")])
    models: dict[str, Path | None] = {"Bundled": None}
    for name, options in {"adapted": [], "adapted_mpnet": STRONGER_TEACHER}.items():
        used = run_measured([*EDGEFS, "distill", texts, "--out", work / name, *options])
        models[f"{name} ({used})"] = exported(work / name, work / f"{name}.onnx", "--quantize")
    # Examples and queries both come from the test rows, which the distillation never saw.
    compare(
        sampled_task("banking77", labelled(read_rows(data, "banking77", split="test")), None, 5, 20), models
    )


def german(data: Path, work: Path) -> None:
    files, out = [], work / "german"
    for name, texts in german_texts().items():
        files.append(work / f"german_{name}.txt")
        write_lines(files[-1], texts)
    used = run_measured([*EDGEFS, "distill", *files, "--teacher", MULTILINGUAL, "--out", out])
    task = sampled_task("xsid, German,", labelled(read_rows(data, "xsid", lang="de")), None, 5, 100)
    student = exported(out, work / "german.onnx", "--quantize")
    compare(task, {"Bundled (English)": None, f"German student ({used})": student})
    encoded = EncodedSet.of(task.data, open_checkpoint(MULTILINGUAL).encoder.encode)
    print(f"| Its teacher | {' | '.join(scores(task, encoded, HeadSettings()))} | |")


def main() -> None:
    parts = {"train": train, "domain": domain, "german": german}
    parser = benchmark_parser(__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="keeps the models")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data, arguments.work)


if __name__ == "__main__":
    main()
