"""TART's table, 5-way on test classes; with --gap, what separates it from the paper's.

Example: python -m benchmarks.papers.tart --data DATA --vectors wiki.en.vec --work runs
"""

from argparse import Namespace
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from benchmarks.papers.runs import (
    SHOTS,
    Result,
    accuracies,
    draw_episodes,
    remembered,
    reproduction_parser,
    with_interval,
)
from benchmarks.report import print_table
from benchmarks.sets import labelled, read_rows, split_labels
from edgefs.episodes import LabelledSet
from edgefs.evaluation import EncodedSet
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.hardware import choose_device
from edgefs.train.loop import Schedule, run
from edgefs.train.tart_paper import PaperSettings, PaperTart
from edgefs.train.word_encoder import word_encoder, word_vectors
from edgefs.train.word_vectors import WordVectors

SETS = ("huffpost", "amazon", "reuters", "20news")
WAYS, TEST_EPISODES, RATE = 5, 1000, 1e-3
# 1-shot and 5-shot of each set.
PAPER = {
    "Prototypical network": ((35.7, 41.3), (37.6, 52.1), (59.6, 66.9), (37.8, 45.3)),
    "TART without DRR": ((48.4, 66.0), (68.9, 83.5), (90.4, 96.2), (66.4, 82.2)),
    "TART": ((46.9, 66.8), (70.1, 82.4), (92.2, 96.7), (67.0, 83.2)),
}
# Of the small runs: the examples kept of a class, and the words kept of a training text.
SMALL_CLASSES = {"train": 500, "val": 40, "test": 150}
SMALL_TRAINING_WORDS = 80
# A word that makes up this share of the training texts counts half (Arora, Liang and Ma, 2017).
COMMON = 1e-3


@dataclass(frozen=True)
class Variant:
    trained: bool = True
    transform: bool = True
    drr_weight: float = 0.5
    table: Literal["given", "rarity", "whitened"] = "given"
    sees_test_classes: bool = False


@dataclass(frozen=True)
class Longer(Variant):
    times: int = 5  # As many epochs.


METHODS = {
    "Untrained encoder": Variant(trained=False),
    "Prototypical network": Variant(transform=False, drr_weight=0.0),
    "TART without DRR": Variant(drr_weight=0.0),
    "TART": Variant(),
}
GAP = {
    "TART": Variant(),
    "Vectors scaled by rarity": Variant(table="rarity"),
    "Vectors whitened": Variant(table="whitened"),
    "Five times the training": Longer(),
    "Trained on the test classes": Variant(sees_test_classes=True),
}


@lru_cache(maxsize=1)
def load(data: Path, name: str, vectors: str, full: bool) -> tuple[dict[str, LabelledSet], WordVectors]:
    rows = [row | {"text": row.get("tokenized", row["text"])} for row in read_rows(data, name)]
    whole = labelled(rows)
    parts = {part: whole.only(split_labels(data, name, part)) for part in ("train", "val", "test")}
    if not full:
        parts |= {k: parts[k].thinned(np.random.default_rng(0), most) for k, most in SMALL_CLASSES.items()}
    return parts, word_vectors(vectors, [text for part in parts.values() for text in part.texts])


def altered(vectors: WordVectors, table: str, texts: list[str]) -> WordVectors:
    """The vectors as given; or shrunk for the common words of `texts`; or centred and decorrelated."""
    rows = np.stack(list(vectors.values()))
    if table == "rarity":
        counts = Counter(" ".join(texts).lower().split())
        shares = np.array([[counts[word]] for word in vectors], np.float32) / counts.total()
        rows = rows * COMMON / (COMMON + shares)
    elif table == "whitened":
        variances, axes = np.linalg.eigh(np.cov(rows.T))
        rows = (rows - rows.mean(0)) @ (axes * np.sqrt(variances.mean() / variances)).astype(np.float32)
    return dict(zip(vectors, rows, strict=True))


def measure(
    arguments: Namespace,
    name: str,
    variant: Variant,
    settings: PaperSettings,
    schedule: Schedule,
    folder: Path,
) -> Result:
    parts, vectors = load(arguments.data, name, arguments.vectors, arguments.full)
    training, validation, test = parts.values()
    torch.manual_seed(settings.seed)
    encoder = word_encoder(altered(vectors, variant.table, training.texts), "words")
    encoder.to(choose_device(arguments.device)).table.requires_grad_(False)
    if variant.sees_test_classes:
        training = validation = test
    if not arguments.full:
        cut = [" ".join(text.split()[:SMALL_TRAINING_WORDS]) for text in training.texts]
        training = replace(training, texts=cut)
    objective = PaperTart(Checkpoint.untrained(encoder), training, validation, settings)
    best_epoch = 0
    if variant.trained:
        best_epoch = run(objective, schedule, folder, resume=True).best_epoch
        best = Checkpoint.load(folder)
        encoder.load_state_dict(best.encoder.state_dict())
        objective.reference.load_state_dict(best.reference.state_dict())
    answer = partial(objective.answers, EncodedSet.of(test, partial(encoder.encode, padded=True)))
    return {"best epoch": [best_epoch]} | {
        str(shots): accuracies(answer, draw_episodes(test, WAYS, shots, TEST_EPISODES, settings.seed))
        for shots in settings.shots
    }


def figures(arguments: Namespace, name: str, variant: Variant, shots: int) -> list[float]:
    """Every test episode's accuracy, over the seeds. A small run trains one model for both shots."""
    if arguments.full:
        settings, epochs = PaperSettings(100, WAYS, (shots,), 25), 1000
    elif name == "huffpost":
        settings, epochs = PaperSettings(100, WAYS, SHOTS, 5), 4
    else:
        settings, epochs = PaperSettings(70, WAYS, SHOTS, 3), 3
    epochs *= variant.times if isinstance(variant, Longer) else 1
    found = []
    for seed in range(arguments.seeds or (5 if arguments.full else 1)):
        settings = replace(settings, transform=variant.transform, drr_weight=variant.drr_weight, seed=seed)
        schedule = Schedule(epochs, RATE, decay=False, seed=seed)
        key = [name, Path(arguments.vectors).name, variant, settings, schedule]
        result = remembered(
            arguments.work, key, partial(measure, arguments, name, variant, settings, schedule)
        )
        found += result[str(shots)]
    return found


def main() -> None:
    parser = reproduction_parser(__doc__, SETS)
    parser.add_argument("--vectors", required=True, help="as --embeddings of `edgefs train`")
    parser.add_argument("--gap", action="store_true", help="change one thing at a time")
    arguments = parser.parse_args()
    variants = GAP if arguments.gap else METHODS
    columns = [(name, shots) for name in arguments.sets for shots in SHOTS]
    found = {
        (title, column): np.array(figures(arguments, column[0], variant, column[1]))
        for column in columns
        for title, variant in variants.items()
    }
    rows = []
    for title in variants:
        if not arguments.gap:
            rows.append([title, *(with_interval(found[title, column]) for column in columns)])
        elif title != "TART":
            changes = (found[title, column] - found["TART", column] for column in columns)
            rows.append([title, *(with_interval(change, signed=True) for change in changes)])
        if title in PAPER:
            paper = np.array([PAPER[title][SETS.index(name)][SHOTS.index(shots)] for name, shots in columns])
            ours = np.array([100 * found[title, column].mean() for column in columns])
            shown = [f"{gap:+.1f}" for gap in paper - ours] if arguments.gap else [f"*{x}*" for x in paper]
            rows.append(["*The paper's lead*" if arguments.gap else "*in the paper*", *shown])
    print_table(["", *(f"{name} {shots}-shot" for name, shots in columns)], rows)


if __name__ == "__main__":
    main()
