"""What TART and AMGS share: episodes of the training classes, and fixed ones of the validation classes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from edgefs.episodes import Episode, EpisodeSampler, LabelledSet, Rows
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.fingerprint import fingerprint
from edgefs.train.hardware import mixed_precision, to_device
from edgefs.train.loop import Objective

# The answer of a query that only pads its episode. Cross-entropy ignores this one.
PADDING = -100
# Validation runs after every epoch, so it sees no more of a class than this.
VALIDATION_EXAMPLES = 100


@dataclass(frozen=True)
class EpisodeSettings:
    episodes: int = 100  # An epoch.
    ways: int = 15
    shots: tuple[int, ...] = (1, 2, 5)  # Each step draws one.
    queries: int = 5  # A class.
    episodes_a_step: int = 1
    validation_episodes: int = 100  # At most `episodes`.
    validation_queries: int = 25
    seed: int = 0


class Episodic(Objective):
    metric = "accuracy"

    def __init__(
        self,
        checkpoint: Checkpoint,
        training: LabelledSet,
        validation: LabelledSet,
        settings: EpisodeSettings,
    ) -> None:
        super().__init__(checkpoint)
        self.settings = settings
        self.steps = -(-settings.episodes // settings.episodes_a_step)
        self.sampler = EpisodeSampler(training.classes, training.groups)
        self.store = self.encoder.store(training.texts + training.names)
        self.first_name = len(training.texts)
        learnt = [name for name, weight in self.encoder.named_parameters() if weight.requires_grad]
        self.fingerprint = fingerprint(
            training.texts, training.classes, validation.texts, learnt, [settings, checkpoint.settings()]
        )
        rng = np.random.default_rng(settings.seed)
        self.validation = validation.thinned(rng, VALIDATION_EXAMPLES)
        sampler = EpisodeSampler(self.validation.classes, self.validation.groups)
        self.validation_episodes = [
            sampler.sample(rng, settings.ways, rng.choice(settings.shots), settings.validation_queries)
            for _ in range(min(settings.episodes, settings.validation_episodes))
        ]

    def draw(self, rng: np.random.Generator) -> Iterator[list[Episode]]:
        """An epoch's episodes, a step at a time."""
        settings = self.settings
        for done in range(0, settings.episodes, settings.episodes_a_step):
            shots, count = rng.choice(settings.shots), min(settings.episodes_a_step, settings.episodes - done)
            yield [self.sampler.sample(rng, settings.ways, shots, settings.queries) for _ in range(count)]

    def vectors(self, *parts: Rows) -> list[Tensor]:
        """The float32 vectors of each array of rows, in its shape, from one pass of the encoder."""
        with mixed_precision(self.encoder.device):
            vectors = self.encoder.encode_rows(self.store, np.concatenate([part.ravel() for part in parts]))
        split = vectors.split([part.size for part in parts])
        return [some.unflatten(0, part.shape) for some, part in zip(split, parts, strict=True)]


def stacks(episodes: Sequence[Episode], device: torch.device) -> Iterator[tuple[Episode, Tensor]]:
    """The episodes of each shape as one with a leading axis, and its answers on the device."""
    by_shape: dict[tuple[int, ...], list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_shape[episode.support.shape].append(episode)
    for alike in by_shape.values():
        most = max(len(episode.queries) for episode in alike)
        stack = Episode(
            classes=np.stack([episode.classes for episode in alike]),
            support=np.stack([episode.support for episode in alike]),
            queries=np.stack([np.resize(episode.queries, most) for episode in alike]),
            answers=np.stack(
                [np.pad(e.answers, (0, most - len(e.answers)), constant_values=PADDING) for e in alike]
            ),
        )
        yield stack, to_device(stack.answers, device)


def summed_cross_entropy(logits: Tensor, answers: Tensor) -> Tensor:
    """The sum over episodes of the mean over each one's queries, from (episodes, queries, N) logits."""
    losses = torch.nn.functional.cross_entropy(logits.mT, answers, reduction="none", ignore_index=PADDING)
    return (losses.sum(1) / (answers != PADDING).sum(1)).sum()
