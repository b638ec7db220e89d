import numpy as np
import pytest
import torch
from torch.nn import functional

from edgefs import EdgefsError
from edgefs.episodes import EpisodeSampler
from edgefs.evaluation import EncodedSet, head_answers
from edgefs.train.recipe import Recipe
from edgefs.train.tart_paper import discriminative_reference_regularization, distances, transformation_matrix


@pytest.fixture
def objective(fasttext_files, data):
    def make(preset="paper", **options):
        recipe = Recipe.of(
            "tart", preset, embeddings=str(fasttext_files / "words.vec"), episodes=4, **options
        )
        torch.manual_seed(0)
        return recipe.objective(recipe.start(data.texts), data, data)

    return make


def test_the_transform_is_the_pseudo_inverse_times_the_references():
    prototypes, references = torch.randn(2, 5, 12, generator=torch.Generator().manual_seed(0))
    expected = (
        np.linalg.pinv(functional.normalize(prototypes).numpy()) @ functional.normalize(references).numpy()
    )
    np.testing.assert_allclose(transformation_matrix(prototypes, references), expected, atol=1e-4)


def test_two_equal_prototypes_leave_the_transform_finite():
    assert transformation_matrix(torch.ones(3, 8), torch.eye(3, 8)).isfinite().all()


def test_distances_and_drr_by_hand():
    rows = torch.tensor([[2.0, 0], [0, 1], [-1, 0]])
    assert distances(rows[:1], rows, "cosine").tolist() == [[0, 1, 2]]
    assert distances(rows[:1], rows, "euclidean").tolist() == [[0, 5, 9]]
    assert discriminative_reference_regularization(rows, "cosine") == -2 * (1 + 2 + 1)


@pytest.mark.parametrize("options", [{}, {"head": "prototypes", "distance": "cosine"}])
def test_the_device_answers_as_the_paper_does_once_the_references_are_evenly_spread(objective, data, options):
    tart = objective(**options)
    tart.reference.rows.data = torch.eye(5, 16) - torch.ones(5, 5) @ torch.eye(5, 16) / 5
    rng, sampler = np.random.default_rng(0), EpisodeSampler(data.classes, data.groups)
    vectors = functional.normalize(torch.randn(len(data.texts) + len(data.labels), 16)).numpy()
    encoded = EncodedSet(*np.split(vectors, [len(data.texts)]), data.classes, data.groups)
    for episode in (sampler.sample(rng, 5, 2, 4) for _ in range(20)):
        on_device = head_answers(encoded, tart.checkpoint.head_settings(), True, episode)[0]
        assert on_device.tolist() == tart.answers(encoded, episode)[0].tolist()


@pytest.mark.parametrize("preset", ["paper", "device"])
def test_a_step_of_several_episodes_is_the_mean_of_their_steps(objective, data, preset, monkeypatch):
    monkeypatch.setattr("edgefs.train.hardware.has_fast_bfloat16", lambda device: False)
    tart, rng = objective(preset), np.random.default_rng(0)
    episodes = [tart.sampler.sample(rng, *sizes) for sizes in ((4, 2, 3), (4, 2, 1), (3, 1, 2))]

    def gradient(some):
        tart.zero_grad()
        tart.backward(some if preset == "paper" else (some, True, None))
        return torch.cat([tart.encoder.ahead.weight_ih_l0.grad.flatten(), tart.reference.rows.grad.flatten()])

    alone = torch.stack([gradient([episode]) for episode in episodes]).mean(0)
    torch.testing.assert_close(gradient(episodes), alone, atol=1e-4, rtol=1e-2)


def test_the_preset_is_the_papers(objective):
    tart = objective()
    assert not tart.encoder.table.weight.requires_grad
    assert (tart.settings.ways, tart.settings.queries, tart.settings.drr_weight) == (5, 25, 0.5)
    assert (tart.encoder.settings.units, tart.encoder.tokenizer.settings.max_tokens) == (128, 500)
    assert objective(pooling="states").reference.rows.shape == (5, 256)


@pytest.mark.parametrize(
    ("method", "preset", "options", "message"),
    [
        ("tart", "device", {"update": "query"}, "--update needs --method amgs"),
        ("amgs", "device", {"drr_weight": 0}, "--drr-weight needs --method tart"),
        ("tart", "device", {"distance": "cosine"}, "--distance needs --head"),
        ("tart", "device", {"pooling": "states"}, "--pooling needs --embeddings"),
        ("tart", "device", {"embeddings": "a", "encoder": "b"}, "cannot go with --encoder"),
        ("tart", "paper", {}, "needs --embeddings"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(method, preset, options, message):
    with pytest.raises(EdgefsError, match=message):
        Recipe.of(method, preset, **options)
