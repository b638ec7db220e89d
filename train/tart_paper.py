"""TART exactly as published, and the ablations of its paper. `edgefs.train.tart` is the device's version.

Shapes have any leading axes, then N classes, Q queries and D dimensions.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.episodes import Episode, LabelledSet
from edgefs.evaluation import Answers, EncodedSet, evaluate
from edgefs.head import HeadSettings
from edgefs.train.checkpoint import Checkpoint, ReferenceLayer
from edgefs.train.episodic import EpisodeSettings, Episodic, stacks, summed_cross_entropy

Distance = Literal["cosine", "euclidean"]

# The device's head with all that the paper lacks turned off.
PAPER_HEAD = HeadSettings(
    damping=0.0,
    whitening=0.0,
    centring=0.0,
    name_weight=0.0,
    refinement=0.0,
    softening=0.0,
    temperature=1.0,
    temperature_by_shots=0.0,
)
# As α grows, W tends to Pᵀ: the nearest prototype.
PROTOTYPE_HEAD = replace(PAPER_HEAD, damping=1e6)
# Keeps PPᵀ invertible in float32 when two prototypes coincide.
JITTER = 1e-6


@dataclass(frozen=True)
class PaperSettings(EpisodeSettings):
    drr_weight: float = 0.5  # λ
    distance: Distance = "cosine"
    transform: bool = True  # Without W, this is the prototypical network.


def transformation_matrix(prototypes: Tensor, references: Tensor) -> Tensor:
    """W = P⁺R, (D, D), for unit rows. P⁺ = Pᵀ(PPᵀ)⁻¹, which unlike an SVD never waits for the GPU."""
    unit = functional.normalize(prototypes, dim=-1)
    gram = unit @ unit.mT + JITTER * torch.eye(unit.shape[-2], device=unit.device)
    return torch.linalg.solve_ex(gram, unit).result.mT @ functional.normalize(references, dim=-1)


def distances(left: Tensor, right: Tensor, distance: Distance) -> Tensor:
    """d, between each row of `left` and each of `right`. The Euclidean one is squared."""
    if distance == "euclidean":
        return (
            left.square().sum(-1)[..., :, None] - 2 * left @ right.mT + right.square().sum(-1)[..., None, :]
        )
    return 1 - functional.normalize(left, dim=-1) @ functional.normalize(right, dim=-1).mT


def discriminative_reference_regularization(transformed_prototypes: Tensor, distance: Distance) -> Tensor:
    """DRR: minus the sum of the distances over ordered pairs."""
    return -distances(transformed_prototypes, transformed_prototypes, distance).sum()


class PaperTart(Episodic):
    settings: PaperSettings

    def __init__(
        self, checkpoint: Checkpoint, training: LabelledSet, validation: LabelledSet, settings: PaperSettings
    ) -> None:
        encoder = checkpoint.encoder
        rows = torch.randn(settings.ways, encoder.width) / encoder.width**0.5
        if not settings.transform:
            rows = torch.eye(settings.ways, encoder.width)
        head = PAPER_HEAD if settings.transform else PROTOTYPE_HEAD
        fresh = Checkpoint(encoder, ReferenceLayer(rows), head, fixed_head=True).to(encoder.device)
        super().__init__(fresh, training, validation, settings)

    def batches(self, rng: np.random.Generator) -> Iterator[list[Episode]]:
        return self.draw(rng)

    def backward(self, batch: list[Episode]) -> dict[str, Tensor]:
        settings, losses, drr = self.settings, [], []
        for stack, answers in stacks(batch, self.encoder.device):
            prototypes, queries = self._transformed(*self.vectors(stack.support, stack.queries))
            losses.append(summed_cross_entropy(-distances(queries, prototypes, settings.distance), answers))
            drr.append(discriminative_reference_regularization(prototypes, settings.distance))
        loss = torch.stack(losses).sum() / len(batch)
        (loss + settings.drr_weight * torch.stack(drr).sum() / len(batch)).backward()
        return {"loss": loss}

    def validate(self) -> float:
        encoded = EncodedSet.of(self.validation, partial(self.encoder.encode, padded=True))
        return evaluate(lambda episode: self.answers(encoded, episode), self.validation_episodes).accuracy

    @torch.no_grad()
    def answers(self, data: EncodedSet, episode: Episode) -> Answers:
        """What the paper's own scores answer, with the learnt R and the chosen distance."""
        parts = (
            torch.tensor(data.vectors[rows], device=self.encoder.device)
            for rows in (episode.support, episode.queries)
        )
        prototypes, queries = self._transformed(*parts)
        confidence, predicted = (-distances(queries, prototypes, self.settings.distance)).softmax(-1).max(-1)
        return predicted.cpu().numpy(), confidence.cpu().numpy()

    def _transformed(self, examples: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
        """The prototypes of (N, K, D) examples, and the queries, each times W."""
        prototypes = examples.mean(dim=-2)
        if not self.settings.transform:
            return prototypes, queries
        transform = transformation_matrix(prototypes, self.reference.rows[: prototypes.shape[-2]])
        return prototypes @ transform, queries @ transform
