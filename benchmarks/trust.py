"""Does confidence tell off-topic text apart, and do labels that say nothing cost nothing?"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, load_classes, read_rows
from benchmarks.tasks import Task, all_way_task, sample_of, sampled_task
from edgefs import Classifier
from edgefs.episodes import Episode
from edgefs.train.variations import gibberish

COLOURS = "red green blue yellow purple orange pink brown black white".split()  # noqa: SIM905


def fitted(
    classifier: Classifier, task: Task, episode: Episode, label: Callable[[int], object]
) -> Classifier:
    ways, shots = episode.support.shape
    labels = [label(place) for place in range(ways) for _ in range(shots)]
    return classifier.fit([task.data.texts[row] for row in episode.support.ravel()], labels)


def off_topic(data: Path, model: Path | None) -> None:
    task = all_way_task(data, "clinc150", 5)
    outside = [row["text"] for row in read_rows(data, "clinc150", "oos", split="test")]
    nonsense = gibberish(500, seed=2)
    rows = []
    for ways in (1, 2, 10, 150):
        figures = []
        for whole in task.episodes:
            episode = Episode(whole.classes[:ways], whole.support[:ways], whole.queries, whole.answers)
            labels = [task.data.labels[index] for index in episode.classes]
            classifier = fitted(Classifier(model), task, episode, labels.__getitem__)
            inside = [task.data.texts[row] for row in whole.queries[whole.answers < ways]]
            scores = [classifier.classify(texts).confidence for texts in (inside, outside, nonsense)]
            auroc = roc_auc_score([1] * len(inside) + [0] * len(outside), np.concatenate(scores[:2]))
            figures.append([auroc, *((part < 0.5).mean() for part in scores)])
        auroc, *shares = np.mean(figures, axis=0)
        rows.append([ways, f"{auroc:.3f}", *(f"{share:.1%}" for share in shares)])
    print_table(["Clinc150 classes", "AUROC", "Under 0.5: in scope", "out of scope", "gibberish"], rows)


def meaningless_labels(data: Path, model: Path | None) -> None:
    rows = []
    for source in ("huffpost", "banking77"):
        for shots in (1, 5):
            task = sampled_task(source, sample_of(load_classes(data, source, "test")), 10, shots, 30)
            cells = []
            for names, label in (
                (False, str),
                (True, str),
                (True, "class_{}".format),
                (True, COLOURS.__getitem__),
            ):
                hits = []
                for episode in task.episodes:
                    classifier = fitted(Classifier(model, label_names=names), task, episode, label)
                    predicted = classifier.predict([task.data.texts[row] for row in episode.queries])
                    hits.append(np.mean(predicted == np.array([label(a) for a in episode.answers], object)))
                cells.append(f"{100 * np.mean(hits):.1f}")
            rows.append([task.name, *cells])
    print_table(
        ["Accuracy, %", "`--no-label-names`", "`0`, `1`, …", "`class_0`, …", "`red`, `green`, …"], rows
    )


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--model", type=Path, help="default: the bundled one")
    arguments = parser.parse_args()
    off_topic(arguments.data, arguments.model)
    meaningless_labels(arguments.data, arguments.model)


if __name__ == "__main__":
    main()
