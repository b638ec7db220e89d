from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from edgefs.evaluation import episode_support
from edgefs.head import (
    HeadSettings,
    Support,
    class_probabilities,
    cosine_scores,
    fit_head,
    fit_probability,
    name_weights,
    normalize,
    reference_rows,
)

WIDTH = 24
PLAIN = HeadSettings(damping=0.0, whitening=0.0, centring=0.0, softening=0.0, refinement=0.0)
quick = settings(max_examples=30, derandomize=True, deadline=None)


def clusters(ways, shots, seed=0, noise=0.7):
    """Examples, names and one query a class."""
    rng = np.random.default_rng(seed)
    points = normalize(
        np, rng.normal(size=(ways, 1, WIDTH)) + noise * rng.normal(size=(ways, shots + 2, WIDTH))
    )
    return points[:, 2:], points[:, 0], points[:, 1]


def head_of(examples, names, head_settings, xp=np):
    return fit_head(xp, episode_support(xp, examples, names, refine=True), head_settings)


@pytest.mark.parametrize("cosine", [-0.05, 0.0, 0.4])
def test_with_nothing_added_the_score_is_the_papers(cosine):
    examples, names, queries = clusters(5, 3)
    references = np.linalg.cholesky((1 - cosine) * np.eye(5) + cosine)
    prototypes = normalize(np, examples.mean(axis=1))
    transform = np.linalg.pinv(prototypes) @ references
    expected = normalize(np, queries @ transform) @ normalize(np, prototypes @ transform).T
    head = head_of(examples, names * 0, replace(PLAIN, reference_cosine=cosine))
    np.testing.assert_allclose(cosine_scores(np, head, queries), expected, atol=1e-8)


def test_heavy_damping_is_the_nearest_prototype():
    examples, names, queries = clusters(20, 2, noise=3)
    head = head_of(examples, names * 0, replace(PLAIN, damping=1e8))
    nearest = (queries @ normalize(np, examples.mean(axis=1)).T).argmax(axis=1)
    assert (cosine_scores(np, head, queries).argmax(axis=1) == nearest).all()


@quick
@given(st.integers(1, 2000), st.floats(-1, 0.95))
def test_reference_rows_are_unit_and_never_singular(ways, cosine):
    own, shared = reference_rows(ways, cosine)
    assert (own + shared) ** 2 + (ways - 1) * shared**2 == pytest.approx(1)
    assert min(own, own + ways * shared) > 0.2


@quick
@given(st.integers(1, 40), st.integers(0, 6), st.integers(0, 1000))
def test_the_order_of_classes_and_examples_changes_nothing(ways, shots, seed):
    examples, names, queries = clusters(ways, shots, seed)
    order = np.random.default_rng(seed).permutation(ways)
    head_settings = HeadSettings(reference_cosine=-0.25)
    head, shuffled = (
        head_of(examples, names, head_settings),
        head_of(examples[order, ::-1], names[order], head_settings),
    )
    probabilities = class_probabilities(np, head, queries)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(class_probabilities(np, shuffled, queries), probabilities[:, order], atol=1e-7)
    np.testing.assert_allclose(fit_probability(np, shuffled, queries), fit_probability(np, head, queries))


def test_torch_fits_a_batch_of_episodes_as_numpy_fits_each():
    episodes = [clusters(6, 3, seed) for seed in range(3)]
    examples, names, queries = (torch.tensor(np.stack(part)) for part in zip(*episodes, strict=True))
    together = class_probabilities(torch, head_of(examples, names, HeadSettings(), torch), queries)
    for found, (examples, names, queries) in zip(together, episodes, strict=True):
        alone = class_probabilities(np, head_of(examples, names, HeadSettings()), queries)
        np.testing.assert_allclose(found.numpy(), alone, atol=1e-8)


def test_refining_separates_examples_that_the_means_cannot():
    examples, names, _ = clusters(12, 20, noise=2.5)
    rows, answers = examples.reshape(-1, WIDTH), np.repeat(range(12), 20)

    def surprise(head_settings):
        probabilities = class_probabilities(np, head_of(examples, names * 0, head_settings), rows)
        return -np.log(probabilities[np.arange(len(rows)), answers]).mean()

    assert surprise(HeadSettings()) < 0.95 * surprise(HeadSettings(refinement=0.0))


def test_refining_does_not_favour_large_classes():
    examples, _, _ = clusters(10, 80, noise=2)
    kept = [rows[: 3 if index % 2 else 40] for index, rows in enumerate(examples)]
    flat, counts = np.concatenate(kept), np.array([[len(rows)] for rows in kept], float)
    support = Support(
        np.stack([rows.sum(axis=0) for rows in kept]), counts, np.zeros((10, WIDTH)), flat.T @ flat, flat
    )

    def recall_of_small_classes(head_settings):
        scores = cosine_scores(
            np, fit_head(np, support, head_settings), examples[1::2, 40:].reshape(-1, WIDTH)
        )
        return np.mean(scores.argmax(axis=1) == np.repeat(range(1, 10, 2), 40))

    assert recall_of_small_classes(HeadSettings()) >= recall_of_small_classes(HeadSettings(refinement=0.0))


def test_names_count_less_when_the_examples_do_not_bear_them_out():
    examples, names, _ = clusters(10, 3)
    true, mixed_up = (
        name_weights(np, episode_support(np, examples, some), HeadSettings()).mean()
        for some in (names, np.roll(names, 1, axis=0))
    )
    assert mixed_up < 0.8 * true
