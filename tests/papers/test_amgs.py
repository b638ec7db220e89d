import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from edgefs.train.fine_tuning import CLASSIFIER_RATE
from edgefs.train.masked_tokens import choose_masked, masked_token_loss
from edgefs.train.recipe import Recipe

STEPS, RATE, RHO = 2, 1e-3, 0.3


@pytest.fixture
def amgs(fasttext_files, data, monkeypatch):
    monkeypatch.setattr("edgefs.train.hardware.has_fast_bfloat16", lambda device: False)

    def make(**options):
        source = {} if "encoder" in options else {"embeddings": str(fasttext_files / "words.vec")}
        sizes = {"episodes": 2, "inner_steps": STEPS, "inner_rate": RATE, "mtp_weight": RHO}
        recipe = Recipe.of("amgs", "device", **source, **sizes | options)
        torch.manual_seed(0)
        return recipe.objective(recipe.start(data.texts), data, data).eval()

    return make


def flat(tensors):
    return torch.cat([tensor.detach().flatten() for tensor in tensors])


def by_hand(objective, episode, rng):
    """(g_s, g_q, displacement) on a copy of the model, with Adam written out."""
    encoder, predictor = copy.deepcopy((objective.encoder, objective.predictor))
    ways, shots = episode.support.shape
    classifier = torch.zeros(ways, encoder.width, requires_grad=True)
    weights = [*encoder.parameters(), *predictor.parameters()]
    start, support = flat(weights), 0
    rates = [RATE] * len(weights) + [CLASSIFIER_RATE / encoder.width**0.5]
    first, second = [0] * len(rates), [0] * len(rates)
    ids, mask = objective.store.batch(episode.support.ravel())
    for step in range(1, STEPS + 1):
        hidden = torch.tensor(choose_masked(encoder, mask.sum(1).numpy(), rng))
        states = encoder.token_states(torch.where(hidden, encoder.mask_id, ids), mask)
        mtp = functional.cross_entropy(predictor(states[hidden], encoder.token_table.weight), ids[hidden])
        logits = encoder(ids, mask) @ classifier.T
        loss = (1 - RHO) * functional.cross_entropy(logits, torch.arange(ways * shots) // shots) + RHO * mtp
        gradients = torch.autograd.grad(loss, [*weights, classifier], materialize_grads=True)
        support = support + flat(gradients[:-1]) / STEPS
        for index, weight in enumerate([*weights, classifier]):
            first[index] = 0.9 * first[index] + 0.1 * gradients[index]
            second[index] = 0.999 * second[index] + 0.001 * gradients[index] ** 2
            spread = (second[index] / (1 - 0.999**step)).sqrt() + 1e-8
            weight.data -= rates[index] * first[index] / (1 - 0.9**step) / spread
    logits = encoder(*objective.store.batch(episode.queries)) @ classifier.T
    loss = functional.cross_entropy(logits, torch.tensor(episode.answers))
    return support, flat(torch.autograd.grad(loss, weights, materialize_grads=True)), start - flat(weights)


@pytest.mark.parametrize("update", ["gated", "ungated", "support", "query", "reptile"])
def test_the_outer_step_is_the_one_worked_out_by_hand(amgs, tiny_transformer, update):
    objective = amgs(update=update, encoder=tiny_transformer())
    episodes = [objective.sampler.sample(np.random.default_rng(seed), 2, 2, 1) for seed in range(6)]
    rng, before, expected, opened = np.random.default_rng(1), flat(objective.parameters()), [], []
    for episode in episodes:
        support, query, displacement = by_hand(objective, episode, rng)
        opened.append(bool(support @ query >= 0))
        steps = {"ungated": support + query, "support": support, "query": query, "reptile": displacement}
        expected.append(steps.get(update, support + query if opened[-1] else support))
    assert set(opened) == {True, False}

    figures = objective.backward((episodes, np.random.default_rng(1)))
    found, mean = flat(weight.grad for weight in objective.tuner.weights), sum(expected) / len(episodes)
    assert (found - mean).norm() < 0.02 * mean.norm()
    assert update == "reptile" or figures["gate open"].item() == pytest.approx(np.mean(opened))
    assert torch.equal(flat(objective.parameters()), before)


def test_mtp_hides_three_words_in_ten_and_nothing_else(amgs, tiny_transformer, data):
    objective, seen = amgs(encoder=tiny_transformer()), []
    encoder, rows = objective.encoder, np.arange(len(data.texts))
    encoder.token_table.register_forward_pre_hook(lambda module, inputs: seen.append(inputs[0]))
    masked_token_loss(encoder, objective.predictor, objective.store, rows, np.random.default_rng(0))
    ids, mask = objective.store.batch(rows)
    changed, vocabulary = seen[0] != ids, encoder.tokenizer.vocabulary
    words = mask & (ids != vocabulary["[CLS]"]) & (ids != vocabulary["[SEP]"])
    assert (seen[0][changed] == vocabulary["[MASK]"]).all()
    assert not changed[~words].any()
    assert changed[words].float().mean() == pytest.approx(0.3, abs=0.04)


def test_fine_tuning_learns_its_support_set_and_leaves_no_trace(amgs):
    objective, rng = amgs(test_steps=30), np.random.default_rng(0)
    drawn, other = (objective.sampler.sample(rng, ways, 1, 1) for ways in (4, 7))
    episode = replace(drawn, queries=drawn.support.ravel())
    predicted, confidence = objective.tuner.answers(objective.store, episode)
    assert predicted.tolist() == [0, 1, 2, 3]
    objective.tuner.answers(objective.store, other)
    np.testing.assert_array_equal(objective.tuner.answers(objective.store, episode)[1], confidence)
