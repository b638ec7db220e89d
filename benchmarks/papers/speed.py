"""Training episodes a second on Banking77, beside a plain loop. AMGS runs on BERT-base unless told otherwise.

Each of the four loops runs for --seconds, so the whole takes a few minutes on any device.

Example: python -m benchmarks.papers.speed --data DATA
"""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np
import torch

from benchmarks.papers.plain_loops import plain_amgs, plain_tart
from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, load_classes
from edgefs.episodes import LabelledSet
from edgefs.train.hardware import choose_device
from edgefs.train.loop import make_optimizers, train_epoch
from edgefs.train.recipe import Recipe

GPU_TARGETS = {"tart": 5, "amgs": 2}
PLAIN_LOOPS = {"tart": plain_tart, "amgs": plain_amgs}


def epochs_a_second(epoch: Callable[[], object], seconds: float, device: torch.device) -> float:
    """After one epoch to warm up. A CPU is timed by its own clock, which other processes do not move."""
    clock = time.process_time if device.type == "cpu" and torch.get_num_threads() == 1 else time.perf_counter
    epoch()
    start, count = clock(), 0
    while clock() - start < seconds:
        epoch()  # Ends by fetching its loss, so the device has finished.
        count += 1
    return count / (clock() - start)


def compare(recipe: Recipe, data: LabelledSet, seconds: float, device: torch.device) -> list[object]:
    start = recipe.start(data.texts).to(device)
    objective, schedule = recipe.objective(start, data, data), recipe.schedule(start)
    optimizers, rng = make_optimizers(objective, schedule), np.random.default_rng(0)
    ours = epochs_a_second(lambda: train_epoch(objective, optimizers, schedule, 0), seconds, device)
    loop = PLAIN_LOOPS[recipe.method]
    plain = epochs_a_second(
        lambda: loop(start.encoder, data.texts, chain.from_iterable(objective.draw(rng)), recipe),
        seconds,
        device,
    )
    rates = (f"{rate * recipe.episodes:.1f}" for rate in (plain, ours))
    return [recipe.method.upper(), *rates, f"{ours / plain:.1f}", GPU_TARGETS[recipe.method]]


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--encoder", help="AMGS's")
    parser.add_argument("--vectors", default="fasttext", help="TART's, as --embeddings of `edgefs train`")
    parser.add_argument("--episodes-a-step", type=int, default=32, help="TART's")
    parser.add_argument("--tasks", type=int, default=8, help="AMGS's, between two readings of the clock")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--device", help="default: a GPU if there is one")
    arguments = parser.parse_args()
    device, data = choose_device(arguments.device), load_classes(arguments.data, "banking77", "train")
    tart = Recipe.of("tart", "paper", embeddings=arguments.vectors, episodes_a_step=arguments.episodes_a_step)
    amgs = Recipe.of("amgs", "paper", encoder=arguments.encoder, episodes=arguments.tasks)
    recipes = (replace(tart, episodes=4 * tart.episodes_a_step), amgs)
    print_table(
        [f"Episodes a second, {device.type}", "Plain loop", "edgefs", "Times as fast", "Target on a GPU"],
        (compare(recipe, data, arguments.seconds, device) for recipe in recipes),
    )


if __name__ == "__main__":
    main()
