import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgefs import EdgefsError
from edgefs.batching import equal_length_batches
from edgefs.episodes import EpisodeSampler, LabelledSet
from edgefs.evaluation import evaluate, expected_calibration_error

quick = settings(max_examples=50, derandomize=True, deadline=None)


def set_of(sizes, groups=1):
    labels = [f"c{index}" for index, size in enumerate(sizes) for _ in range(size)]
    return LabelledSet.of(
        list(map(str, range(len(labels)))), labels, [str(int(c[1:]) % groups) for c in labels]
    )


@quick
@given(st.lists(st.integers(2, 12), min_size=4, max_size=9), st.integers(2, 12), st.integers(1, 15))
def test_an_episode_is_one_groups_and_shares_no_row(sizes, ways, shots):
    data = set_of(sizes, groups=2)
    episode = EpisodeSampler(data.classes, data.groups).sample(np.random.default_rng(0), ways, shots, 3)
    rows = [*episode.support.ravel(), *episode.queries]
    assert len(set(rows)) == len(rows)
    assert 2 <= len(episode.classes) <= ways
    assert len(set(data.groups[episode.classes])) == 1
    assert (data.classes[episode.support] == episode.classes[:, None]).all()
    assert (data.classes[episode.queries] == episode.classes[episode.answers]).all()
    assert set(episode.answers) == set(range(len(episode.classes)))


@pytest.mark.parametrize("sizes", [[9], [1, 1, 1], [9, 1]])
def test_too_little_data_says_what_is_needed(sizes):
    data = set_of(sizes)
    with pytest.raises(EdgefsError, match="at least 2 classes with at least 2 examples"):
        EpisodeSampler(data.classes, data.groups)


@quick
@given(st.lists(st.integers(0, 20), max_size=60), st.integers(1, 50))
def test_batches_cover_each_text_once_within_the_token_bound(lengths, max_tokens):
    lengths = np.array(lengths, np.int64)
    batches = list(equal_length_batches(lengths, max_tokens))
    assert sorted(row for batch in batches for row in batch) == np.flatnonzero(lengths).tolist()
    assert all(len(set(lengths[batch])) == 1 for batch in batches)
    assert all(len(batch) == 1 or lengths[batch].sum() <= max_tokens for batch in batches)


def test_calibration_error_is_the_weighted_gap_of_each_bin():
    hits, confidence = np.array([True, False, True, True]), np.array([0.9, 1.0, 0.25, 0.25])
    assert expected_calibration_error(hits, confidence) == pytest.approx(0.5 * 0.45 + 0.5 * 0.75)


def test_always_guessing_the_first_class_scores_one_in_n():
    data = set_of([6] * 4)
    episodes = [
        EpisodeSampler(data.classes, data.groups).sample(np.random.default_rng(s), None, 1, 5)
        for s in range(3)
    ]
    result = evaluate(lambda episode: (episode.answers * 0, np.full(len(episode.answers), 0.25)), episodes)
    assert (result.accuracy, result.interval, result.calibration_error) == (0.25, 0, 0)
