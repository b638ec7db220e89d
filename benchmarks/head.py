"""The head beside logistic regression and the nearest prototype, on the same vectors, without names."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.peers import logistic_regression
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, labelled, load_classes, read_rows
from benchmarks.tasks import sample_of, sampled_task
from edgefs.episodes import Episode
from edgefs.evaluation import Answers, EncodedSet, evaluate, head_answers
from edgefs.head import normalize
from edgefs.model import Model

SHOTS = (1, 5, 20, 100)
# The set, the classes of an episode (None: all), and the episodes.
TASKS = [
    ("huffpost", 2, 100), ("amazon", 4, 50), ("20news", 5, 50), ("huffpost", 16, 20),
    ("banking77", 15, 20), ("clinc150", None, 2),
]  # fmt: skip


def nearest_prototype(data: EncodedSet, episode: Episode) -> Answers:
    scores = data.vectors[episode.queries] @ normalize(np, data.vectors[episode.support].mean(axis=1)).T
    return scores.argmax(axis=1), np.zeros(len(scores))


def regression(data: EncodedSet, episode: Episode) -> Answers:
    ways, shots = episode.support.shape
    fitted = logistic_regression(data.vectors[episode.support.ravel()], np.repeat(range(ways), shots))
    return fitted.predict(data.vectors[episode.queries]), np.zeros(len(episode.queries))


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--model", type=Path, help="default: the bundled one")
    parser.add_argument("--classes", nargs="+", default=["test"], help="`train val`, to choose settings")
    arguments = parser.parse_args()
    model, rows = Model.load(arguments.model), []
    for source, ways, episodes in TASKS:
        if ways is None and arguments.classes == ["test"]:
            data = labelled(read_rows(arguments.data, source))
        else:
            data = sample_of(load_classes(arguments.data, source, *arguments.classes))
        encoded = EncodedSet.of(data, model.encode)
        heads = [
            partial(head_answers, encoded, model.head, False),
            partial(regression, encoded),
            partial(nearest_prototype, encoded),
        ]
        cells = []
        for shots in SHOTS:
            drawn = sampled_task(source, data, ways, shots, episodes).episodes
            cells.append(" / ".join(f"{100 * evaluate(head, drawn).accuracy:.1f}" for head in heads))
        rows.append([f"{source} {len(drawn[0].classes)}-way", *cells])
    print_table(["Ours / regression / nearest prototype", *(f"{shots}-shot" for shots in SHOTS)], rows)


if __name__ == "__main__":
    main()
