"""Both methods as they are usually first written, to measure the training loop against.

One episode at a time, tokenised as it comes, in float32, with the loss fetched at each step, and in AMGS a
copy of the model for each task.
"""

import copy
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edgefs.episodes import Episode, Rows
from edgefs.train.encoder import Encoder
from edgefs.train.fine_tuning import CLASSIFIER_RATE, total_loss
from edgefs.train.masked_tokens import TokenPredictor, choose_masked
from edgefs.train.recipe import Recipe
from edgefs.train.tart_paper import discriminative_reference_regularization, distances

RATE = 1e-5


def plain_tart(
    encoder: Encoder, texts: list[str], episodes: Iterable[Episode], recipe: Recipe
) -> list[float]:
    references = nn.Parameter(torch.randn(recipe.ways, encoder.width, device=encoder.device))
    adam = torch.optim.Adam([*_learnt(encoder), references], RATE)
    losses = []
    for episode in episodes:
        examples = encoder(*_tokenised(encoder, texts, episode.support.ravel()))
        prototypes = examples.unflatten(0, episode.support.shape).mean(1)
        transform = torch.linalg.pinv(functional.normalize(prototypes)) @ functional.normalize(references)
        queries = encoder(*_tokenised(encoder, texts, episode.queries))
        scores = -distances(queries @ transform, prototypes @ transform, "cosine")
        loss = functional.cross_entropy(scores, torch.tensor(episode.answers, device=encoder.device))
        drr = discriminative_reference_regularization(prototypes @ transform, "cosine")
        adam.zero_grad()
        (loss + recipe.drr_weight * drr).backward()
        adam.step()
        losses.append(loss.item())
    return losses


def plain_amgs(
    encoder: Encoder, texts: list[str], episodes: Iterable[Episode], recipe: Recipe
) -> list[float]:
    device, rng = encoder.device, np.random.default_rng(0)
    predictor = TokenPredictor(encoder, recipe.fine_tuning()).to(device)
    meta_weights = _learnt(encoder, predictor)
    adam = torch.optim.Adam(meta_weights, RATE)
    losses = []
    for episode in episodes:
        model, head = copy.deepcopy((encoder, predictor), {id(encoder.tokenizer): encoder.tokenizer})
        weights, (ways, shots) = _learnt(model, head), episode.support.shape
        classifier = nn.Parameter(torch.zeros(ways, model.width, device=device))
        groups = [{"params": weights}, {"params": [classifier], "lr": CLASSIFIER_RATE / model.width**0.5}]
        inner = torch.optim.Adam(groups, recipe.inner_rate)
        ids, mask = _tokenised(model, texts, episode.support.ravel())
        answers = torch.arange(ways, device=device).repeat_interleave(shots)
        support = [torch.zeros_like(weight) for weight in weights]
        for _ in range(recipe.inner_steps):
            hidden = torch.tensor(choose_masked(model, mask.sum(1).cpu().numpy(), rng), device=device)
            states = model.token_states(ids.masked_fill(hidden, model.mask_id), mask)
            masked_tokens = functional.cross_entropy(
                head(states[hidden], model.token_table.weight), ids[hidden]
            )
            classification = functional.cross_entropy(model(ids, mask) @ classifier.T, answers)
            loss = total_loss(classification, masked_tokens, recipe.mtp_weight)
            inner.zero_grad()
            loss.backward()
            inner.step()
            losses.append(loss.item())
            for total, weight in zip(support, weights, strict=True):
                if weight.grad is not None:
                    total += weight.grad / recipe.inner_steps
        logits = model(*_tokenised(model, texts, episode.queries)) @ classifier.T
        loss = functional.cross_entropy(logits, torch.tensor(episode.answers, device=device))
        query = torch.autograd.grad(loss, weights, materialize_grads=True)
        agree = float(sum((left * right).sum() for left, right in zip(support, query, strict=True))) >= 0
        for weight, left, right in zip(meta_weights, support, query, strict=True):
            weight.grad = left + right if agree else left
        adam.step()
    return losses


def _learnt(*modules: nn.Module) -> list[Tensor]:
    return [weight for module in modules for weight in module.parameters() if weight.requires_grad]


def _tokenised(encoder: Encoder, texts: list[str], rows: Rows) -> tuple[Tensor, Tensor]:
    ids = [torch.tensor(encoder.tokenizer.encode(texts[row]), dtype=torch.long) for row in rows]
    padded = nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1).to(encoder.device)
    return padded.clamp(min=0), padded >= 0
