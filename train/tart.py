"""TART: Lei, Zhang, He, Chen and Lu, "Improved Few-shot Text Classification Using Task-Adaptive
Reference Transformation", ACL 2023.

An episode fits the device's own head to a few examples of a few classes. The loss is the cross-entropy
of its queries, plus a term that spreads the reference rows. `edgefs.train.tart_paper` is the published form.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from edgefs.episodes import Episode, LabelledSet, Rows
from edgefs.evaluation import EncodedSet, episode_support, evaluate, head_answers
from edgefs.head import cosine_scores, fit_head
from edgefs.train import unchecked_torch
from edgefs.train.checkpoint import Checkpoint, ReferenceLayer
from edgefs.train.distill import Distillation
from edgefs.train.episodic import EpisodeSettings, Episodic, stacks, summed_cross_entropy

# Episodes, whether their labels' names count as examples, and rows to rehearse.
Batch = tuple[list[Episode], bool, Rows | None]


@dataclass(frozen=True)
class TartSettings(EpisodeSettings):
    drr_weight: float = 0.5  # λ
    named_share: float = 0.5  # Of the steps, those in which a label's name is an example.


def discriminative_reference_regularization(reference: ReferenceLayer) -> Tensor:
    """DRR: minus the cosine distances between ordered pairs of transformed prototypes, which are R."""
    rows = len(reference.rows)
    return -rows * (rows - 1) * (1 - reference.mean_cosine())


class Tart(Episodic):
    """With `rehearsal`, each step also distils a batch, so that episodes do not make the encoder forget."""

    settings: TartSettings

    def __init__(
        self,
        checkpoint: Checkpoint,
        training: LabelledSet,
        validation: LabelledSet,
        settings: TartSettings,
        rehearsal: Distillation | None = None,
    ) -> None:
        super().__init__(checkpoint, training, validation, settings)
        self._rehearsal = [rehearsal] if rehearsal else []  # In a list, so that torch does not own it twice.
        self.fingerprint += rehearsal.fingerprint if rehearsal else ""

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        rehearsed = self._rehearsal_batches(rng)
        for episodes in self.draw(rng):
            yield episodes, rng.random() < self.settings.named_share, next(rehearsed)

    def backward(self, batch: Batch) -> dict[str, Tensor]:
        episodes, named, rehearsed = batch
        settings = replace(self.checkpoint.head, reference_cosine=self.reference.mean_cosine(), gibberish=())
        losses = []
        for stack, answers in stacks(episodes, self.encoder.device):
            examples, names, queries = self.vectors(
                stack.support, self.first_name + stack.classes, stack.queries
            )
            head = fit_head(unchecked_torch, episode_support(torch, examples, names * named), settings)
            losses.append(
                summed_cross_entropy(cosine_scores(torch, head, queries) * head.temperature, answers)
            )
        loss = torch.stack(losses).sum() / len(episodes)
        (loss + self.settings.drr_weight * discriminative_reference_regularization(self.reference)).backward()
        return {"loss": loss} | ({} if rehearsed is None else self._rehearsal[0].backward(rehearsed))

    def validate(self) -> float:
        self.checkpoint.validation = encoded = EncodedSet.of(self.validation, self.encoder.encode)
        head = self.checkpoint.head_settings()
        return evaluate(partial(head_answers, encoded, head, False), self.validation_episodes).accuracy

    def _rehearsal_batches(self, rng: np.random.Generator) -> Iterator[Rows | None]:
        while True:
            yield from self._rehearsal[0].batches(rng) if self._rehearsal else [None]
