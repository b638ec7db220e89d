"""Accuracy of edgefs and its peers on the same episodes, with and without label names."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks.methods import Method, methods
from benchmarks.report import print_table
from benchmarks.sets import OTHER_SETS, benchmark_parser
from benchmarks.tasks import TEN_TASKS, Task, tasks
from edgefs.evaluation import evaluate
from edgefs.model import Model

NAMES = {False: "without names", True: "with names"}
FIRST_EPISODE = "edgefs, first episode"
# From the papers' tables: "TART" (Lei et al., 2023) and "BERT + AMGS" (Lei et al., 2022), 1 and 5 shots.
PAPERS = {
    ("TART", "huffpost 5-way"): (46.9, 66.8), ("TART", "amazon 5-way"): (70.1, 82.4),
    ("TART", "reuters 5-way"): (92.2, 96.7), ("TART", "20news 5-way"): (67.0, 83.2),
    ("AMGS", "huffpost 5-way"): (43.47, 63.40),
    ("AMGS", "banking77 10-way"): (71.41, 88.81), ("AMGS", "banking77 15-way"): (63.62, 84.93),
    ("AMGS", "clinc150 10-way"): (69.19, 88.26), ("AMGS", "clinc150 15-way"): (62.12, 84.13),
}  # fmt: skip

# By method, then by "task, with names": the fields of an `Evaluation`.
Results = dict[str, dict[str, dict[str, float]]]


def applies(method: str, task: Task, names: bool) -> bool:
    """SetFit takes minutes an episode, so it runs only as its users run it, at 5 shots."""
    if method in ("SetFit", FIRST_EPISODE):
        return (
            task.source in OTHER_SETS and task.name.endswith("5-shot") and (method != "SetFit" or not names)
        )
    return method == "edgefs" or task.name in TEN_TASKS or task.source in OTHER_SETS


def measure(chosen: dict[str, Method], all_tasks: list[Task], results: Results, file: Path) -> None:
    for name, method in chosen.items():
        found = results.setdefault(name, {})
        for task in all_tasks:
            for names, wording in NAMES.items():
                if applies(name, task, names) and (key := f"{task.name}, {wording}") not in found:
                    episodes = task.episodes[:1] if name in ("SetFit", FIRST_EPISODE) else task.episodes
                    found[key] = asdict(evaluate(method(task.data, names), episodes))
                    file.write_text(json.dumps(results))


def comparison(results: Results, task_names: Sequence[str], methods_shown: Sequence[str]) -> None:
    rows = []
    for wording in NAMES.values():
        for method in methods_shown:
            cells = [results.get(method, {}).get(f"{name}, {wording}") for name in task_names]
            if all(cells):
                accuracies = [100 * cell["accuracy"] for cell in cells if cell]
                rows.append(
                    [f"{method}, {wording}", *(f"{a:.1f}" for a in (*accuracies, np.mean(accuracies)))]
                )
    widest = [max(results["edgefs"][f"{n}, {w}"]["interval"] for w in NAMES.values()) for n in task_names]
    if FIRST_EPISODE not in methods_shown:
        rows.append(["95% interval of edgefs", *(f"±{100 * interval:.1f}" for interval in widest), ""])
    print_table(["Accuracy, %", *task_names, "Mean"], rows)


def report(results: Results, all_tasks: list[Task]) -> None:
    quick = [method for method in results if method not in ("SetFit", FIRST_EPISODE)]
    others = [task.name for task in all_tasks if task.source in OTHER_SETS]
    for task_names in (TEN_TASKS, others[0::2], others[1::2]):
        comparison(results, task_names, quick)
    comparison(results, others[1::2], [FIRST_EPISODE, "SetFit"])

    ours, rows = results["edgefs"], []
    for (paper, task), published in PAPERS.items():
        found = [[100 * ours[f"{task} {k}-shot, {w}"]["accuracy"] for k in (1, 5)] for w in NAMES.values()]
        rows.append([task, paper, *("{:.1f} / {:.1f}".format(*pair) for pair in (published, *found))])
    print_table(["1-shot / 5-shot", "Paper", "Its figure", *(f"edgefs {w}" for w in NAMES.values())], rows)

    errors: dict[str, list[float]] = {}
    for task in all_tasks:
        errors.setdefault(task.source, []).append(ours[f"{task.name}, with names"]["calibration_error"])
    means = [np.mean(values) for values in errors.values()]
    print_table(
        ["", *errors, "Mean"], [["Calibration error", *(f"{e:.3f}" for e in (*means, np.mean(means)))]]
    )


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--model", type=Path, help="default: the bundled one")
    parser.add_argument(
        "--work", type=Path, default=Path("build/benchmarks"), help="keeps the peers' results"
    )
    parser.add_argument("--peers", nargs="*", help="default: all")
    arguments = parser.parse_args()
    file = arguments.work / "accuracy.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    results: Results = {"edgefs": {}} | (json.loads(file.read_text()) if file.exists() else {})
    results |= {"edgefs": {}, FIRST_EPISODE: {}}  # Ours are measured afresh every time.
    known = methods(Model.load(arguments.model), arguments.data, arguments.work)
    wanted = known if arguments.peers is None else ["edgefs", *arguments.peers]
    all_tasks = list(tasks(arguments.data))
    measure(
        {name: known[name] for name in wanted} | {FIRST_EPISODE: known["edgefs"]}, all_tasks, results, file
    )
    report(results, all_tasks)


if __name__ == "__main__":
    main()
