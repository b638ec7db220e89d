"""AMGS: Lei, Hu, Luo, Peng and Wang, "Adaptive Meta-learner via Gradient Similarity for Few-shot Text
Classification", COLING 2022.

Each task fine-tunes the model on its support set. The meta-weights then follow the support gradient, and
the query gradient too if the two agree. All of it is first order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.episodes import Episode, LabelledSet
from edgefs.evaluation import EncodedSet, evaluate
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.episodic import EpisodeSettings, Episodic
from edgefs.train.fine_tuning import FineTuner
from edgefs.train.hardware import to_device
from edgefs.train.masked_tokens import FineTuning, TokenPredictor

# The paper's method; its ablations, of which "query" is first-order MAML; and Reptile.
Update = Literal["gated", "ungated", "support", "query", "reptile"]


@dataclass(frozen=True)
class AmgsSettings(EpisodeSettings):
    update: Update = "gated"
    inner_steps: int = 5
    fine_tuning: FineTuning = field(default_factory=FineTuning)


def gradient_similarity(support: list[Tensor], query: list[Tensor]) -> Tensor:
    """cos(g_s, g_q), with all the weights as one vector."""
    dot = torch.stack([left.flatten() @ right.flatten() for left, right in zip(support, query, strict=True)])
    lengths = [torch.stack(torch._foreach_norm(gradient)).norm() for gradient in (support, query)]
    return dot.sum() / (lengths[0] * lengths[1]).clamp(min=1e-30)


def gate(similarity: Tensor) -> Tensor:
    """1 where the query gradient counts, else 0: a factor, since a branch would wait for the GPU."""
    return (similarity >= 0).float()


class Amgs(Episodic):
    settings: AmgsSettings

    def __init__(
        self, checkpoint: Checkpoint, training: LabelledSet, validation: LabelledSet, settings: AmgsSettings
    ) -> None:
        encoder = checkpoint.encoder
        predictor = TokenPredictor(encoder, settings.fine_tuning).to(encoder.device)
        super().__init__(replace(checkpoint, predictor=predictor), training, validation, settings)
        self.predictor = predictor
        self.tuner = FineTuner(encoder, predictor)
        self._validation_store = encoder.store(self.validation.texts)
        self._support_gradient = [torch.zeros_like(weight) for weight in self.tuner.weights]
        self._step = [torch.zeros_like(weight) for weight in self.tuner.weights]

    def batches(self, rng: np.random.Generator) -> Iterator[tuple[list[Episode], np.random.Generator]]:
        # The masks have a generator of their own, so that every ablation meets the same episodes.
        masks = np.random.default_rng(rng.integers(2**62))
        return ((episodes, masks) for episodes in self.draw(rng))

    def backward(self, batch: tuple[list[Episode], np.random.Generator]) -> dict[str, Tensor]:
        episodes, rng = batch
        torch._foreach_zero_(self._step)
        figures = [self._add_task(episode, rng, 1 / len(episodes)) for episode in episodes]
        for weight, gradient in zip(self.tuner.weights, self._step, strict=True):
            weight.grad = gradient
        return {name: torch.stack([task[name] for task in figures]).mean() for name in figures[0]}

    def validate(self) -> float:
        self.checkpoint.validation = EncodedSet.of(self.validation, self.encoder.encode)
        answer = partial(self.tuner.answers, self._validation_store)
        return evaluate(answer, self.validation_episodes).accuracy

    def _add_task(self, episode: Episode, rng: np.random.Generator, share: float) -> dict[str, Tensor]:
        """Add `share` of one task's meta-gradient to the step."""
        tuner, update, steps = self.tuner, self.settings.update, self.settings.inner_steps
        support = self._support_gradient
        with tuner.adapted(self.store, episode.support, steps, rng, support) as classifier:
            if update == "reptile":
                with torch.no_grad():
                    displacement = torch._foreach_sub(tuner.meta_weights, tuner.weights)
                torch._foreach_add_(self._step, displacement, alpha=share)
                return {"displacement": torch.stack(torch._foreach_norm(displacement)).norm()}
            logits = tuner.logits(self.store, episode.queries, classifier)
            loss = functional.cross_entropy(logits, to_device(episode.answers, logits.device))
            query = tuner.gradients(loss)
        similarity = gradient_similarity(support, query)
        if update == "gated":
            torch._foreach_mul_(query, gate(similarity))
        if update != "query":
            torch._foreach_add_(self._step, support, alpha=share)
        if update != "support":
            torch._foreach_add_(self._step, query, alpha=share)
        return {"loss": loss.detach(), "gradient cosine": similarity, "gate open": gate(similarity)}
