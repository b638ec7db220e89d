from unittest.mock import patch

import pytest

from edgefs import Classifier
from edgefs.explain import MAX_PROBES, Explainer, Explanation

TEXTS = ["pizza", "pasta for dinner", "football", "tennis match"]
LABELS = ["food", "food", "sport", "sport"]


@pytest.fixture(scope="module")
def classifier():
    return Classifier().fit(TEXTS, LABELS)


def test_the_telling_word_comes_first_even_if_it_is_repeated(classifier):
    words = Explainer(classifier).explain("what about Pizza, then, pizza?").words
    assert words[0].word == "Pizza"
    assert all(word.weight > 0 for word in words)


def test_an_example_is_its_own_nearest(classifier):
    first, second, third = Explainer(classifier).explain("tennis match").nearest
    assert (first.text, first.label, first.similarity) == (
        "tennis match",
        "sport",
        pytest.approx(1, abs=1e-4),
    )
    assert first.similarity >= second.similarity >= third.similarity


def test_a_huge_text_takes_a_bounded_number_of_short_probes(classifier):
    text = " ".join(f"{number} pizza" for number in range(100_000))
    with patch.object(classifier, "predict_proba", wraps=classifier.predict_proba) as spy:
        words = Explainer(classifier).explain(text).words
    probes = [probe for call in spy.call_args_list for probe in call.args[0]]
    assert words
    assert len(probes) <= 2 * (MAX_PROBES + 1)
    assert max(map(len, probes)) < len(text) / 100


def test_a_blank_text_has_no_explanation(classifier):
    assert Explainer(classifier).explain(" ") == Explanation([], [])


def test_classes_known_by_name_alone_have_no_neighbours():
    explanation = Explainer(Classifier().fit([None, None], ["food", "sport"])).explain("some food")
    assert explanation.words[0].word == "food"
    assert explanation.nearest == []
