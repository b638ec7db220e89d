"""The command line against the Python API; threads, start-up, memory, large support sets and size."""

import os
import subprocess
import sys
import tempfile
import time
from importlib import metadata
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
from packaging.requirements import Requirement
from threadpoolctl import threadpool_limits

from benchmarks.process import EDGEFS, run_measured, seconds
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser
from benchmarks.workload import Workload, write_jsonl
from edgefs import Classifier

QUERIES = 100_000
EXAMPLES = Path(__file__).parents[1] / "examples"

Rows = list[tuple[str, str]]


def rates(work: Workload, support: Path, folder: Path) -> Rows:
    texts = work.short[:QUERIES]
    queries = write_jsonl(folder / "queries.jsonl", texts)
    timings: dict[str, list[float]] = {}
    for _ in range(3):
        for threads in (1, 2):
            classifier = Classifier(threads=threads).fit(work.examples, work.example_labels)
            timings.setdefault(f"api{threads}", []).append(seconds(classifier.classify, texts))
            command = [*EDGEFS, "classify", support, queries, "--output", folder / "out.jsonl"]
            timings.setdefault(f"cli{threads}", []).append(
                run_measured([*command, "--threads", threads]).seconds
            )
        model = classifier.fitted.model
        timings.setdefault("bare", []).append(seconds(model.encode_packed, model.tokenizer.pack(texts)[0]))
    rate = {name: len(texts) / median(values) for name, values in timings.items()}
    busy = time.process_time()
    time.sleep(1)
    idle = time.process_time() - busy

    def against(name: str, base: str, wording: str) -> str:
        return f"{rate[name]:,.0f} texts/s, {rate[name] / rate[base]:.2f}× {wording}"

    return [
        (
            f"`Classifier.classify`, {len(texts):,} short texts",
            against("api1", "bare", "the ONNX batches alone"),
        ),
        ("The CLI, file to file, start-up included", against("cli1", "api1", "the Python API")),
        ("Two threads, Python API", against("api2", "api1", "one")),
        ("Two threads, CLI", against("cli2", "cli1", "one")),
        ("CPU time in an idle second", f"{idle * 1e3:.1f} ms"),
        (
            "`add` of one example to 77 classes",
            f"{seconds(classifier.add, texts[:1], work.labels[:1]) * 1e3:.0f} ms",
        ),
    ]


def start_up(work: Workload) -> Rows:
    ours = [*EDGEFS, "classify", EXAMPLES / "support.jsonl", EXAMPLES / "queries.jsonl"]
    floor = [sys.executable, "-c", "import numpy, onnxruntime"]
    cold, imports = np.median([[run_measured(c).seconds for c in (ours, floor)] for _ in range(15)], axis=0)
    command = [*EDGEFS, "classify", str(EXAMPLES / "support.jsonl"), "-", "--format", "text"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:

        def ask(text: str) -> None:
            assert process.stdin and process.stdout
            process.stdin.write(f"{' '.join(text.split())}\n".encode())
            os.read(process.stdout.fileno(), 1 << 16)

        wait = median(seconds(ask, text) for text in work.short[:200])
    return [
        (
            "Cold start, `examples/`",
            f"{cold * 1e3:.0f} ms, {cold / imports:.2f}× `import numpy, onnxruntime`",
        ),
        ("A line on standard input to its answer", f"{wait * 1e3:.2f} ms"),
    ]


def memory(work: Workload, support: Path, folder: Path) -> Rows:
    rows = []
    mixed = [work.long[row // 50] if row % 50 == 0 else text for row, text in enumerate(work.short)]
    for count in (1_000, 100_000, 1_000_000):
        queries = write_jsonl(folder / "queries.jsonl", islice(cycle(mixed), count))
        used = run_measured([*EDGEFS, "classify", support, queries, "--output", folder / "out.jsonl"])
        rows.append((f"Peak memory, {count:,} queries, one in 50 long", f"{used.megabytes:.0f} MB"))
    queries = write_jsonl(folder / "queries.jsonl", work.short[:1000])
    for classes, examples in ((2000, 10_000), (2000, 100_000), (77, 20_000), (77, 100_000)):
        texts = work.short[:examples]
        large = write_jsonl(folder / "large.jsonl", texts, [row % classes for row in range(len(texts))])
        used = run_measured([*EDGEFS, "classify", large, queries])
        rows.append((f"{classes:,} classes, {len(texts):,} examples, 1,000 queries", str(used)))
    return rows


def installed_size() -> Rows:
    sizes, waiting = {}, ["edgefs"]
    while waiting:
        distribution = metadata.distribution(waiting.pop())
        files = (Path(str(file.locate())) for file in distribution.files or [])
        sizes[distribution.name] = sum(file.stat().st_size for file in files if file.exists()) / 1e6
        needs = (Requirement(line) for line in distribution.requires or [])
        waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    largest = ", ".join(f"{name} {sizes[name]:.0f}" for name in sorted(sizes, key=lambda n: -sizes[n])[:5])
    return [("Installed with its dependencies", f"{sum(sizes.values()):.0f} MB ({largest})")]


def main() -> None:
    work = Workload.load(benchmark_parser(__doc__).parse_args().data)
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        support = write_jsonl(folder / "support.jsonl", work.examples, work.example_labels)
        rows = [*rates(work, support, folder), *start_up(work), *memory(work, support, folder)]
    print_table(["", "Measured"], [*rows, *installed_size()])


if __name__ == "__main__":
    main()
