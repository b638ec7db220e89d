"""Build the bundled model: distil twice, meta-train with TART, export. Run it again to resume."""

from pathlib import Path

from benchmarks.peers import MINILM
from benchmarks.process import edgefs
from benchmarks.recipe.texts import OPEN_SETS, gather, write_lines
from benchmarks.sets import benchmark_parser, validation_sets
from benchmarks.workload import write_jsonl
from edgefs.datasets import read_texts
from edgefs.records import ReadOptions
from edgefs.train.variations import Variations, gibberish

# The written texts that the second distillation sees. Meta-training sees them all.
DISTILLED_ON = ("support_a", "support_b", "technical", "news", "tone")
EPISODIC_SETS = ("hwu64", "snips", "goemotions", "emotion_polarity", "rule_polarity")


class Recipe:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.written = sorted(work.glob("labelled/written_*.jsonl"))
        self.public = [
            *sorted(data.glob("corpus/*.txt.gz")),
            *sorted(work.glob("unlabelled/*.txt")),
            *self._labelled(OPEN_SETS),
        ]
        self.mixed = self.public + [
            p for p in self.written if p.stem.split("_", 1)[1].startswith(DISTILLED_ON)
        ]
        self.shared = ["--teacher", MINILM, "--cache", work / "teacher.sqlite", "--resume"]

    def broad(self) -> None:
        edgefs(
            "distill", *self.public, "--encoder", "new", "--out", self.work / "broad", *self.shared,
            "--variations", 700_000, "--max-epochs", 5, "--rate", 3e-3, "--no-centre",
        )  # fmt: skip

    def distilled(self) -> None:
        """Variations draw on every file alike, so here over half of them start from a written text."""
        edgefs(
            "distill", *self.mixed, "--encoder", self.work / "broad", "--out", self.work / "distilled",
            *self.shared, "--variations", 400_000, "--max-epochs", 4, "--rate", 2e-3, "--seed", 1, "--centre",
        )  # fmt: skip

    def tart(self) -> None:
        write_lines(self.work / "made.txt", self._made_texts())
        rehearsed = [*self.public, *self.written, self.work / "made.txt"]
        edgefs(
            "train", *self.written, *self._labelled(EPISODIC_SETS), "--group-by", "domain",
            "--encoder", self.work / "distilled", "--out", self.work / "tart", *self.shared,
            *_repeated("--rehearse", rehearsed), "--episodes", 2000, "--max-epochs", 3, "--rate", 4e-4,
        )  # fmt: skip

    def export(self) -> None:
        calibration = [
            write_jsonl(self.work / f"{name}.jsonl", part.texts, [part.labels[i] for i in part.classes])
            for name, part in validation_sets(self.data).items()
        ]
        edgefs(
            "export", self.work / "tart", "--quantize", "--out", self.work / "bundled.onnx",
            *_repeated("--calibrate-on", calibration),
        )  # fmt: skip

    def _labelled(self, names: tuple[str, ...]) -> list[Path]:
        return [self.work / "labelled" / f"{name}.jsonl" for name in names]

    def _made_texts(self) -> list[str]:
        """The distillation's variations, more of the written texts, and gibberish to tell from them."""
        texts = []
        for files, seed, count in ((self.mixed, 1, 400_000), (self.written, 2, 60_000)):
            texts += Variations([read_texts(path, ReadOptions()) for path in files], seed).draw(count)
        return texts + gibberish(5000, seed=1)


def _repeated(option: str, values: list[Path]) -> list[object]:
    return [part for value in values for part in (option, value)]


def main() -> None:
    stages = ["broad", "distilled", "tart", "export"]
    parser = benchmark_parser(__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/recipe"), help="needs 3 GB")
    parser.add_argument("--stages", nargs="+", choices=stages, default=stages)
    arguments = parser.parse_args()
    gather(arguments.data, arguments.work)
    recipe = Recipe(arguments.data, arguments.work)
    for stage in arguments.stages:
        getattr(recipe, stage)()


if __name__ == "__main__":
    main()
