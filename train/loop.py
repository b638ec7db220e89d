"""The one training loop: epochs, a rate schedule, early stopping, checkpoints and resuming."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import torch
from torch import Tensor, nn
from tqdm import tqdm

from edgefs.atomic import atomic_write
from edgefs.errors import EdgefsError
from edgefs.train.checkpoint import Checkpoint, make_room, prefixed, serialize, unprefixed
from edgefs.train.row_rms import RowRms

PROGRESS = "progress.safetensors"
WARM_UP_STEPS = 50
# A row of the table is met far less often than the other weights, so it takes longer steps.
TABLE_RATE_FACTOR = 10


@dataclass(frozen=True)
class Schedule:
    max_epochs: int
    rate: float
    patience: int = 20  # Epochs with no gain on validation before the run stops.
    decay: bool = True  # The rates fall linearly to zero at `max_epochs`.
    seed: int = 0


class Objective(nn.Module, ABC):
    """What is learnt. Its parameters are the checkpoint's, and any that only training needs."""

    metric: str  # The name of what `validate` returns.
    steps: int  # An epoch.
    fingerprint: str  # Of the data and the settings: a run resumes only with the same.

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        self.encoder, self.reference = checkpoint.encoder, checkpoint.reference

    @abstractmethod
    def batches(self, rng: np.random.Generator) -> Iterator[Any]:
        """One epoch's `steps` batches."""

    @abstractmethod
    def backward(self, batch: Any) -> dict[str, Tensor]:
        """Leave a step's gradients on the parameters, and return figures to log."""

    @abstractmethod
    def validate(self) -> float:
        """Higher is better. May set `checkpoint.validation`."""


@dataclass
class Progress:
    fingerprint: str
    start_score: float
    best_score: float
    best_epoch: int = 0
    epoch: int = 0
    figures: dict[str, list[float]] = field(default_factory=dict)  # What `backward` gave, by epoch.


def run(objective: Objective, schedule: Schedule, folder: Path, resume: bool = False) -> Progress:
    """Train, keeping in `folder` the best checkpoint on validation: at worst, the one it started from.

    Each epoch is seeded by its number, so a resumed run ends exactly as an unbroken one does.
    """
    optimizers = make_optimizers(objective, schedule)
    fingerprint = f"{objective.fingerprint} {schedule}"
    if resume:
        for leftover in folder.glob(".*.partial"):  # Of a write that the run was killed in.
            leftover.unlink()
    if resume and (folder / PROGRESS).exists():
        progress = _restore(folder, objective, optimizers, fingerprint)
        _log(f"Resuming after epoch {progress.epoch}.")
    else:
        if resume:
            _log(f"{folder} has no finished epoch to resume, so this run starts from the beginning.")
        score = _validate(objective, schedule)
        if moved := make_room(folder):
            _log(f"The checkpoint that was in {folder} is now in {moved}.")
        progress = Progress(fingerprint, score, score)
        objective.checkpoint.save(folder)
        _log(f"start: validation {objective.metric} {score:.4f}")
    while progress.epoch < schedule.max_epochs and progress.epoch - progress.best_epoch < schedule.patience:
        figures = train_epoch(objective, optimizers, schedule, progress.epoch)
        progress.epoch += 1
        for name, value in figures.items():
            progress.figures.setdefault(name, []).append(value)
        score = _validate(objective, schedule)
        if score > progress.best_score:
            progress.best_score, progress.best_epoch = score, progress.epoch
            objective.checkpoint.save(folder)
        _store(folder, objective, optimizers, progress)
        shown = ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
        _log(f"epoch {progress.epoch}: {shown}, validation {objective.metric} {score:.4f}")
    return progress


def train_epoch(
    objective: Objective, optimizers: list[torch.optim.Optimizer], schedule: Schedule, epoch: int
) -> dict[str, float]:
    rng = np.random.default_rng([schedule.seed, epoch])
    torch.manual_seed(int(rng.integers(2**62)))
    objective.train()
    total_steps = schedule.max_epochs * objective.steps
    warm_up = min(WARM_UP_STEPS, total_steps / 10)
    sums: dict[str, Tensor] = {}
    bar = tqdm(objective.batches(rng), f"epoch {epoch + 1}", objective.steps, leave=False, disable=None)
    for step, batch in enumerate(bar, epoch * objective.steps):
        for name, value in objective.backward(batch).items():
            sums[name] = value.detach() + sums.get(name, 0)  # Stays on the device until the epoch ends.
        factor = min((step + 1) / warm_up, 1 - step / total_steps) if schedule.decay else 1
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * factor
            optimizer.step()
            optimizer.zero_grad()
    return {name: value.item() / objective.steps for name, value in sums.items()}


def _validate(objective: Objective, schedule: Schedule) -> float:
    torch.manual_seed(schedule.seed)
    return objective.eval().validate()


def make_optimizers(objective: Objective, schedule: Schedule) -> list[torch.optim.Optimizer]:
    sparse = [m.weight for m in objective.modules() if isinstance(m, nn.Embedding) and m.sparse]
    learnt = [parameter for parameter in objective.parameters() if parameter.requires_grad]
    tables = [parameter for parameter in learnt if any(parameter is table for table in sparse)]
    dense = [parameter for parameter in learnt if not any(parameter is table for table in sparse)]
    adam = torch.optim.AdamW(dense, schedule.rate, betas=(0.9, 0.98), fused=True)
    return [adam, RowRms(tables, schedule.rate * TABLE_RATE_FACTOR)] if tables else [adam]


def _store(
    folder: Path, objective: Objective, optimizers: list[torch.optim.Optimizer], progress: Progress
) -> None:
    tensors = prefixed("objective", objective.state_dict())
    for number, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= prefixed(f"optimizer{number}.{index}", state)
    with atomic_write(folder / PROGRESS) as file:
        file.write(serialize(tensors, {"progress": json.dumps(asdict(progress))}))


def _restore(
    folder: Path, objective: Objective, optimizers: list[torch.optim.Optimizer], fingerprint: str
) -> Progress:
    try:
        with safetensors.safe_open(folder / PROGRESS, "pt") as file:
            progress = Progress(**json.loads(file.metadata()["progress"]))
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise EdgefsError(f"{folder / PROGRESS}: damaged, so the run cannot resume ({error})") from error
    if progress.fingerprint != fingerprint:
        raise EdgefsError(f"{folder}: that run had other data or options; repeat them, or leave out --resume")
    objective.load_state_dict(unprefixed("objective", tensors))
    for number, optimizer in enumerate(optimizers):
        groups = optimizer.state_dict()["param_groups"]
        states = {index: unprefixed(f"optimizer{number}.{index}", tensors) for index in groups[0]["params"]}
        optimizer.load_state_dict({"state": {k: v for k, v in states.items() if v}, "param_groups": groups})
    return progress


def _log(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
