"""TART: Lei, Zhang, He, Chen and Lu, "Improved Few-shot Text Classification Using Task-Adaptive
Reference Transformation", ACL 2023.

An episode fits the device's own head to a few examples of a few classes. The loss is the cross-entropy
of its queries, plus a term that spreads the reference rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.episodes import Episode, EpisodeSampler, LabelledSet
from edgefs.evaluation import EncodedSet, episode_support, evaluate, head_answers
from edgefs.head import cosine_scores, fit_head
from edgefs.train.checkpoint import Checkpoint, ReferenceLayer
from edgefs.train.distill import Distillation
from edgefs.train.fingerprint import fingerprint
from edgefs.train.hardware import mixed_precision
from edgefs.train.holdout import thinned
from edgefs.train.loop import Objective

VALIDATION_EPISODES = 100
VALIDATION_QUERIES = 25


@dataclass(frozen=True)
class TartSettings:
    episodes: int = 100  # An epoch.
    ways: int = 15
    shots: tuple[int, ...] = (1, 2, 5)  # Each episode draws one.
    queries: int = 5
    drr_weight: float = 0.5  # λ
    named_share: float = 0.5  # Of the episodes, those in which a label's name is an example.
    seed: int = 0


def discriminative_reference_regularization(reference: ReferenceLayer) -> Tensor:
    """DRR: minus the cosine distances between ordered pairs of transformed prototypes, which are R."""
    rows = len(reference.rows)
    return -rows * (rows - 1) * (1 - reference.mean_cosine())


class Tart(Objective):
    """With `rehearsal`, each step also distils a batch, so that episodes do not make the encoder forget."""

    metric = "accuracy"

    def __init__(
        self,
        checkpoint: Checkpoint,
        training: LabelledSet,
        validation: LabelledSet,
        settings: TartSettings,
        rehearsal: Distillation | None = None,
    ) -> None:
        super().__init__(checkpoint)
        self.settings, self.steps = settings, settings.episodes
        self._rehearsal = [rehearsal] if rehearsal else []  # In a list, so that torch does not own it twice.
        self._sampler = EpisodeSampler(training.classes, training.groups)
        self._store = self.encoder.store(training.texts + training.names)
        self._first_name = len(training.texts)
        self.fingerprint = fingerprint(
            training.texts,
            training.classes,
            validation.texts,
            [settings, rehearsal and rehearsal.fingerprint],
        )
        rng = np.random.default_rng(settings.seed)
        self._validation = thinned(validation, rng)
        sampler = EpisodeSampler(self._validation.classes, self._validation.groups)
        self._validation_episodes = [
            sampler.sample(rng, settings.ways, rng.choice(settings.shots), VALIDATION_QUERIES)
            for _ in range(min(settings.episodes, VALIDATION_EPISODES))
        ]

    def batches(self, rng: np.random.Generator) -> Iterator[tuple[Episode, bool, np.ndarray | None]]:
        settings, rehearsed = self.settings, self._rehearsal_batches(rng)
        for _ in range(self.steps):
            episode = self._sampler.sample(rng, settings.ways, rng.choice(settings.shots), settings.queries)
            yield episode, rng.random() < settings.named_share, next(rehearsed)

    def backward(self, batch: tuple[Episode, bool, np.ndarray | None]) -> dict[str, Tensor]:
        episode, named, rehearsed = batch
        rows = [episode.support.ravel(), self._first_name + episode.classes, episode.queries]
        with mixed_precision(self.encoder.device):
            vectors = self.encoder.encode_rows(self._store, np.concatenate(rows))
        examples, names, queries = vectors.split([len(part) for part in rows])
        support = episode_support(torch, examples.unflatten(0, episode.support.shape), names * named)
        head = fit_head(
            torch, support, replace(self.checkpoint.head, reference_cosine=self.reference.mean_cosine())
        )
        answers = torch.as_tensor(episode.answers).to(vectors.device, non_blocking=True)
        loss = functional.cross_entropy(cosine_scores(torch, head, queries) * head.temperature, answers)
        (loss + self.settings.drr_weight * discriminative_reference_regularization(self.reference)).backward()
        return {"loss": loss} | ({} if rehearsed is None else self._rehearsal[0].backward(rehearsed))

    def validate(self) -> float:
        self.checkpoint.validation = encoded = EncodedSet.of(self._validation, self.encoder.encode)
        head = self.checkpoint.head_settings()
        return evaluate(partial(head_answers, encoded, head, False), self._validation_episodes).accuracy

    def _rehearsal_batches(self, rng: np.random.Generator) -> Iterator[np.ndarray | None]:
        while True:
            yield from self._rehearsal[0].batches(rng) if self._rehearsal else [None]
