"""What a user can count on from the model in the wheel."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from edgefs import Classifier
from edgefs.model import BUNDLED
from edgefs.train.variations import gibberish

ROOT = Path(__file__).parents[2]
SUPPORT, PROBE = (
    [json.loads(line) for line in (ROOT / name).read_text(encoding="utf-8").splitlines()]
    for name in ("examples/support.jsonl", "export/probe.jsonl")
)
QUERIES = [row["text"] for row in PROBE]


def fitted(rows, **options):
    return Classifier(**options).fit([row["text"] for row in rows], [row["label"] for row in rows])


def test_it_is_under_ten_megabytes():
    assert BUNDLED.stat().st_size < 10_000_000


def test_an_answer_depends_on_neither_batch_nor_threads_nor_support_order():
    texts = [*QUERIES, *(" ".join(QUERIES[:count]) for count in (5, 20, 100))]
    classifier = fitted(SUPPORT)
    alone = np.concatenate([classifier.classify([text]).confidence for text in texts])
    shuffled = fitted(random.Random(0).sample(SUPPORT, len(SUPPORT)), threads=2)
    together = shuffled.classify(texts * 30).confidence.reshape(30, -1)
    assert np.abs(together - alone).max() < 1e-5


@pytest.mark.parametrize("classes", [1, 2, 6])
def test_gibberish_and_off_topic_text_score_under_a_half(classes):
    classifier = fitted(SUPPORT[: 5 * classes])
    strangers = ["xqzv jkwp bnnt", "asdfghjkl", "Who wrote Pride and Prejudice?", "Volcanoes erupt basalt"]
    assert classifier.classify(strangers).confidence.max() < 0.5
    assert classifier.classify(["Can I book my bike in for a service on Friday?"]).confidence[0] > 0.5


@pytest.mark.parametrize(
    "shared",
    [
        ["🦩", "🛼", "🧿", "🫠"],
        ["สวัสดี", "ขอบคุณ", "ราคา", "ยกเลิก"],
        ["退款", "送货", "密码", "发票"],
        ["возврат", "доставка", "пароль", "счёт"],
        ["XK-4471", "ZQ-9038", "BT-2265", "MW-7710"],
    ],
)
def test_a_query_finds_the_example_with_which_it_shares_unknown_text(shared):
    classifier = Classifier().fit([f"a question about {part}" for part in shared], [0, 1, 2, 3])
    assert classifier.predict([f"{part} please" for part in shared]).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("classes", [1, 2])
def test_one_example_a_class_is_enough_to_turn_gibberish_away(classes):
    assert (fitted(SUPPORT[::5][:classes]).classify(gibberish(200, seed=3)).confidence < 0.5).mean() > 0.95


def test_classes_work_by_name_alone():
    classifier = Classifier().fit([None] * 3, ["FootballNews", "cooking_recipes", "COMPUTER-PROBLEMS"])
    found = classifier.predict(
        ["The striker scored twice", "Simmer the onions in butter", "My laptop won't boot"]
    )
    assert found.tolist() == ["FootballNews", "cooking_recipes", "COMPUTER-PROBLEMS"]


def test_numbers_as_labels_give_the_answers_of_no_names():
    numbered = [row | {"label": str(place // 5)} for place, row in enumerate(SUPPORT)]
    with_names, without = (
        fitted(numbered, label_names=names).predict_proba(QUERIES) for names in (True, False)
    )
    np.testing.assert_array_equal(with_names, without)


def test_two_thousand_uneven_classes_find_their_own_examples():
    rng = random.Random(0)
    words = sorted({word for text in QUERIES for word in text.lower().split() if len(word) > 4})
    texts = [" ".join(rng.sample(words, 4)) for _ in range(2000)]
    classifier = Classifier().fit(
        texts + [f"{text} too" for text in texts[:300]], [*range(2000), *range(300)]
    )
    assert np.mean(classifier.predict(texts) == np.arange(2000)) > 0.98
