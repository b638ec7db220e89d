"""AMGS's inner loop: a few steps on one support set, in training and at test time alike."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.episodes import Episode, Rows
from edgefs.evaluation import Answers
from edgefs.train.encoder import Encoder
from edgefs.train.hardware import mixed_precision, to_device
from edgefs.train.masked_tokens import TokenPredictor, masked_token_loss
from edgefs.train.token_store import TokenStore

# Divided by √width: a step then moves the logit of a unit vector by about 1, whatever the encoder.
CLASSIFIER_RATE = 2.0


def total_loss(classification: Tensor, masked_tokens: Tensor, mtp_weight: float) -> Tensor:
    """(1 − ρ) · classification + ρ · MTP."""
    return (1 - mtp_weight) * classification + mtp_weight * masked_tokens


class FineTuner:
    """Adapts the model in place and puts it back. Its buffers are made once, so a task copies no model.

    The classifier starts each task at zero: a class may be given any row, and a task any number of them.
    """

    def __init__(self, encoder: Encoder, predictor: TokenPredictor) -> None:
        self.encoder, self.predictor, self.settings = encoder, predictor, predictor.settings
        encoder.token_table.sparse = False  # Adam and the gate take whole gradients.
        encoder.token_table.requires_grad_(not self.settings.frozen_table)
        self.weights: list[Tensor] = [
            weight for weight in (*encoder.parameters(), *predictor.parameters()) if weight.requires_grad
        ]
        self.meta_weights = [torch.empty_like(weight) for weight in self.weights]
        self._adam = torch.optim.Adam(self.weights, self.settings.inner_rate, fused=True)

    @contextmanager
    def adapted(
        self,
        store: TokenStore,
        support: Rows,
        steps: int,
        rng: np.random.Generator,
        mean_gradient: list[Tensor] | None = None,
    ) -> Iterator[Tensor]:
        """Fine-tune on (N, K) rows and yield the classifier. `mean_gradient` is set to the support loss's."""
        encoder = self.encoder
        classifier = torch.zeros(len(support), encoder.width, device=encoder.device, requires_grad=True)
        classifier_adam = torch.optim.Adam([classifier], CLASSIFIER_RATE / encoder.width**0.5, fused=True)
        answers = to_device(np.arange(len(support)).repeat(support.shape[1]), encoder.device)
        moments = [tensor for state in self._adam.state.values() for tensor in state.values()]
        with torch.no_grad():
            torch._foreach_copy_(self.meta_weights, self.weights)
            if stale := moments + (mean_gradient or []):
                torch._foreach_zero_(stale)
        try:
            for _ in range(steps):
                loss = self.support_loss(store, support.ravel(), answers, classifier, rng)
                classifier.grad, *gradients = self.gradients(loss, classifier)
                for weight, gradient in zip(self.weights, gradients, strict=True):
                    weight.grad = gradient
                if mean_gradient:
                    torch._foreach_add_(mean_gradient, gradients, alpha=1 / steps)
                self._adam.step()
                classifier_adam.step()
            yield classifier.detach()
        finally:
            self._adam.zero_grad()
            with torch.no_grad():
                torch._foreach_copy_(self.weights, self.meta_weights)

    def logits(self, store: TokenStore, rows: Rows, classifier: Tensor) -> Tensor:
        with mixed_precision(self.encoder.device):
            vectors = self.encoder.encode_rows(store, rows)
        return vectors @ classifier.T

    def support_loss(
        self, store: TokenStore, rows: Rows, answers: Tensor, classifier: Tensor, rng: np.random.Generator
    ) -> Tensor:
        classification = functional.cross_entropy(self.logits(store, rows, classifier), answers)
        if not self.settings.mtp_weight:
            return classification
        masked_tokens = masked_token_loss(self.encoder, self.predictor, store, rows, rng)
        return total_loss(classification, masked_tokens, self.settings.mtp_weight)

    def gradients(self, loss: Tensor, *first: Tensor) -> list[Tensor]:
        """Of `first` and then of `weights`; zero where the loss does not use one."""
        gradients = torch.autograd.grad(loss, [*first, *self.weights], materialize_grads=True)
        return [gradient.contiguous() for gradient in gradients]  # Fused Adam reads them as flat memory.

    def answers(self, store: TokenStore, episode: Episode) -> Answers:
        """Fine-tune on the episode's support set, then classify its queries."""
        rng = np.random.default_rng(episode.support.ravel())  # An episode's answer is its own.
        torch.manual_seed(int(rng.integers(2**62)))
        self.encoder.train()
        with (
            self.adapted(store, episode.support, self.settings.test_steps, rng) as classifier,
            torch.no_grad(),
        ):
            self.encoder.eval()
            confidence, predicted = self.logits(store, episode.queries, classifier).softmax(-1).max(-1)
        return predicted.cpu().numpy(), confidence.cpu().numpy()
