"""From text to label on one core: edgefs and its peers on the same texts, and the README's picture."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
from huggingface_hub import hf_hub_download
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.picture import Point, draw
from benchmarks.process import seconds
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser
from benchmarks.workload import Workload
from edgefs import Classifier
from edgefs.model import BUNDLED, Model

BASELINE = "int8 MiniLM + LR"
ROUNDS = 3
# Texts a round: short, long, and one at a time. The transformers take the first tenth.
SHORT, LONG, SINGLE = 20_000, 1_500, 3_000


@dataclass(frozen=True)
class System:
    fit: peers.Fit
    megabytes: float
    share: float = 1.0


def systems(work: Workload, cache: Path) -> dict[str, Callable[[], System]]:
    def size(path: str | Path) -> float:
        return Path(path).stat().st_size / 1e6

    def edgefs() -> System:
        model = Model.load()
        return System(lambda texts, classes: Classifier(model).fit(texts, classes).predict, size(BUNDLED))

    def minilm(int8: bool) -> System:
        file = hf_hub_download(peers.MINILM_ONNX, peers.ONNX_FILES[int8])
        return System(peers.with_logistic_regression(peers.minilm_onnx(int8)), size(file), 0.1)

    def model2vec() -> System:
        fit = peers.with_logistic_regression(peers.model2vec(cache))
        return System(fit, size(cache / "model2vec/model.safetensors"))

    def fasttext() -> System:
        peers.train_fasttext(work.examples, work.classes).save_model(str(cache / "fasttext.bin"))
        return System(peers.fit_fasttext, size(cache / "fasttext.bin"))

    def setfit() -> System:
        import setfit  # noqa: F401  Its import is no part of its training time.
        import torch

        torch.set_num_threads(1)
        return System(peers.fit_setfit, size(hf_hub_download(peers.MINILM, "model.safetensors")), 0.1)

    return {
        "edgefs": edgefs,
        BASELINE: lambda: minilm(True),
        "float MiniLM + LR": lambda: minilm(False),
        "Model2Vec + LR": model2vec,
        "fastText": fasttext,
        "SetFit": setfit,
    }


def measure(work: Workload, chosen: dict[str, System]) -> dict[str, dict[str, float]]:
    figures: dict[str, dict[str, float]] = {}
    predictors = {}
    for name, system in chosen.items():
        if name != "SetFit":  # Once untimed, for the imports.
            system.fit(work.examples[:10], work.classes[:10])
        start = perf_counter()
        predictors[name] = predict = system.fit(work.examples, work.classes)
        figures[name] = {"fit": perf_counter() - start}
        figures[name]["accuracy"] = 100 * float(np.mean(predict(work.tests) == np.array(work.answers)))

    # The systems take turns, so that a slow spell of the machine falls on all of them.
    timings: dict[tuple[str, str], list[float]] = {}
    for turn in range(ROUNDS):
        for name, predict in predictors.items():
            for kind, texts, count in (("short", work.short, SHORT), ("long", work.long, LONG)):
                some = texts[turn * count :][: int(count * chosen[name].share)]
                timings.setdefault((name, kind), []).append(len(some) / seconds(predict, some))
            singles = work.short[ROUNDS * SHORT + turn * SINGLE :][: int(SINGLE * chosen[name].share)]
            timings.setdefault((name, "single"), []).extend(seconds(predict, [text]) for text in singles)
    for (name, kind), values in timings.items():
        figures[name][kind] = float(np.median(values))
        figures[name][f"{kind} p99"] = float(np.percentile(values, 99))
    return figures


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="keeps the peers' models")
    parser.add_argument("--peers", nargs="*", help="beside int8 MiniLM; default: all")
    parser.add_argument("--picture", type=Path, help="where to draw accuracy against speed")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    work = Workload.load(arguments.data)
    known = systems(work, arguments.work)
    wanted = known if arguments.peers is None else ["edgefs", BASELINE, *arguments.peers]
    chosen = {name: known[name]() for name in wanted}
    with threadpool_limits(1):
        figures = measure(work, chosen)

    tokenizer, base = Model.load().tokenizer, figures[BASELINE]
    short, long = (
        np.mean([len(tokenizer.encode(t)) for t in texts[:2000]]) for texts in (work.short, work.long)
    )
    header = [f"Texts/s, {short:.0f} tokens", f"Texts/s, {long:.0f} tokens", "One query, µs", "p99, µs"]
    rows = [
        [
            name,
            *(f"{found[kind]:,.0f} ({found[kind] / base[kind]:.1f}×)" for kind in ("short", "long")),
            f"{found['single'] * 1e6:,.0f} ({base['single'] / found['single']:.1f}×)",
            f"{found['single p99'] * 1e6:,.0f}",
            f"{found['fit']:.3g}",
            f"{chosen[name].megabytes:.1f}",
            f"{found['accuracy']:.1f}",
        ]
        for name, found in figures.items()
    ]
    print_table(["", *header, "Fit, s", "MB", "Accuracy, %"], rows)
    if arguments.picture:
        points = [
            Point(name, f["short"], f["accuracy"], chosen[name].megabytes) for name, f in figures.items()
        ]
        draw(points, arguments.picture)


if __name__ == "__main__":
    main()
