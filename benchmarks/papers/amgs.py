"""AMGS's table on test classes, beside its rivals; with --ablations, what each of its parts adds.

Example: python -m benchmarks.papers.amgs --data DATA --work runs
"""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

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
from benchmarks.sets import load_classes
from edgefs.evaluation import EncodedSet, head_answers
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.fine_tuning import FineTuner
from edgefs.train.hardware import choose_device
from edgefs.train.loop import run
from edgefs.train.masked_tokens import TokenPredictor
from edgefs.train.recipe import Recipe
from edgefs.train.sources import limit_tokens
from edgefs.train.transformer import TransformerEncoder

WAYS = {"banking77": 10, "clinc150": 10, "huffpost": 5}
# 1-shot and 5-shot of each set, with BERT-base.
PAPER = {
    "First-order MAML": ((59.21, 85.55), (60.14, 80.24), (41.03, 57.13)),
    "Reptile": ((58.36, 82.81), (59.89, 81.23), (40.80, 58.96)),
    "AMGS": ((71.41, 88.81), (69.19, 88.26), (43.47, 63.40)),
}
BASELINE = "No meta-training"
METHODS: dict[str, dict[str, Any]] = {
    BASELINE: {"max_epochs": 0, "mtp_weight": 0.0},
    "First-order MAML": {"update": "query", "mtp_weight": 0.0},
    "Reptile": {"update": "reptile", "mtp_weight": 0.0},
    "AMGS": {},
}
ABLATIONS: dict[str, dict[str, Any]] = {
    "AMGS": {},
    "Ungated": {"update": "ungated"},
    "Support gradient only": {"update": "support"},
    "Query gradient only": {"update": "query"},
    "No MTP": {"mtp_weight": 0.0},
}
# What a CPU can finish. One model, trained at 1 shot, is tested at both.
SMALL: dict[str, Any] = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2", "frozen_table": True, "shots": (1,), "queries": 5,
    "episodes": 50, "max_epochs": 1, "validation_episodes": 10, "inner_steps": 3, "test_steps": 5,
    "rate": 2e-4,
}  # fmt: skip
SMALL_LAYERS = 1
SMALL_TEST_EPISODES = {1: 30, 5: 10}
SMALL_TEST_CLASS = 40
TEST_EPISODES = 1000


def measure(arguments: Namespace, name: str, recipe: Recipe, counts: dict[int, int], folder: Path) -> Result:
    """Accuracy by test episode, fine-tuned and with the device's head, for each number of shots."""
    group_by = "domain" if name == "clinc150" else None
    training, validation, test = (
        load_classes(arguments.data, name, part, group_by=group_by) for part in ("train", "val", "test")
    )
    device = choose_device(arguments.device)
    torch.manual_seed(recipe.seed)
    layers = {} if arguments.full else {"num_hidden_layers": SMALL_LAYERS}
    best = Checkpoint.untrained(TransformerEncoder.from_pretrained(str(recipe.encoder), **layers)).to(device)
    limit_tokens(best.encoder, recipe.max_tokens or 32)
    if not arguments.full:
        test = test.thinned(np.random.default_rng(0), SMALL_TEST_CLASS)
    result: Result = {}
    if recipe.max_epochs:
        progress = run(
            recipe.objective(best, training, validation), recipe.schedule(best), folder, resume=True
        )
        result = {"best epoch": [progress.best_epoch], "gate open": progress.figures.get("gate open", [])}
        best = Checkpoint.load(folder).to(device)
    predictor = best.predictor or TokenPredictor(best.encoder, recipe.fine_tuning()).to(device)
    tuned = partial(FineTuner(best.encoder, predictor).answers, best.encoder.store(test.texts))
    on_device = partial(head_answers, EncodedSet.of(test, best.encoder.encode), best.head_settings(), False)
    for shots, count in counts.items():
        episodes = draw_episodes(test, recipe.ways, shots, count, recipe.seed)
        result |= {
            f"tuned {shots}": accuracies(tuned, episodes),
            f"device {shots}": accuracies(on_device, episodes),
        }
    return result


def figures(arguments: Namespace, name: str, changes: dict[str, Any], shots: int) -> Result:
    """Joined over the seeds, under "tuned", "device" and "gate open"."""
    counts = {shots: TEST_EPISODES} if arguments.full else SMALL_TEST_EPISODES
    sizes = {"shots": (shots,)} if arguments.full else SMALL
    recipe = Recipe.of("amgs", "paper", ways=arguments.ways or WAYS[name], **sizes | changes)
    joined: Result = {"tuned": [], "device": [], "gate open": []}
    for seed in range(arguments.seeds or (5 if arguments.full else 1)):
        seeded = replace(recipe, seed=seed)
        result = remembered(
            arguments.work, [name, seeded, counts], partial(measure, arguments, name, seeded, counts)
        )
        for key, values in joined.items():
            values += result.get(f"{key} {shots}") or result.get(key, [])
    return joined


def main() -> None:
    parser = reproduction_parser(__doc__, list(WAYS))
    parser.add_argument("--ablations", action="store_true")
    parser.add_argument("--ways", type=int, help="default: 10, and 5 on HuffPost, as the paper's rows shown")
    arguments = parser.parse_args()
    methods, against = (ABLATIONS, "AMGS") if arguments.ablations else (METHODS, BASELINE)
    columns = [(name, shots) for name in arguments.sets for shots in SHOTS]
    found = {
        title: [figures(arguments, name, changes, shots) for name, shots in columns]
        for title, changes in methods.items()
    }
    rows = []
    for title, cells in found.items():
        rows.append([title, *(with_interval(cell["tuned"]) for cell in cells)])
        if title != against:
            gains = (np.subtract(a["tuned"], b["tuned"]) for a, b in zip(cells, found[against], strict=True))
            rows.append([f"… less: {against}", *(with_interval(gain, signed=True) for gain in gains)])
        if not arguments.ablations and title in (BASELINE, "AMGS"):
            rows.append(["… with the device's head", *(with_interval(cell["device"]) for cell in cells)])
        if title == "AMGS":
            rows.append(["… gate open", *(f"{np.mean(cell['gate open']):.0%}" for cell in cells)])
        if title in PAPER and not arguments.ablations and not arguments.ways:
            paper = (PAPER[title][list(WAYS).index(name)][SHOTS.index(shots)] for name, shots in columns)
            rows.append(["*in the paper*", *(f"*{figure:.1f}*" for figure in paper)])
    print_table(["", *(f"{name} {shots}-shot" for name, shots in columns)], rows)


if __name__ == "__main__":
    main()
