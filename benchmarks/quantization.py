"""What int8 costs: one checkpoint exported both ways, on the ten tasks."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser
from benchmarks.tasks import TEN_TASKS, tasks
from edgefs.evaluation import EncodedSet, evaluate, head_answers
from edgefs.export.model_file import model_file
from edgefs.model import Model
from edgefs.train.checkpoint import Checkpoint


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--checkpoint", type=Path, default=Path("build/recipe/tart"), help="from the recipe")
    arguments = parser.parse_args()
    checkpoint, head = Checkpoint.load(arguments.checkpoint), Model.load().head
    chosen = [task for task in tasks(arguments.data) if task.name in TEN_TASKS]
    rows = []
    for int8 in (False, True):
        model = Model(model_file(checkpoint, head, int8))
        answers = (
            partial(head_answers, EncodedSet.of(task.data, model.encode), head, True) for task in chosen
        )
        found = [
            100 * evaluate(answer, task.episodes).accuracy
            for answer, task in zip(answers, chosen, strict=True)
        ]
        rows.append(["int8" if int8 else "float", *(f"{value:.2f}" for value in (*found, np.mean(found)))])
    print_table(["Accuracy, %", *(task.name for task in chosen), "Mean"], rows)


if __name__ == "__main__":
    main()
