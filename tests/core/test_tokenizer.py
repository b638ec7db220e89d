import pickle
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgefs.model import Model
from edgefs.tokenizer import UNKNOWN_TOKEN, Tokenizer

TOKENIZER = Model.load().tokenizer
WHOLE = Tokenizer(TOKENIZER.definition, replace(TOKENIZER.settings, word_by_word=False))
UNKNOWN = TOKENIZER.vocabulary[UNKNOWN_TOKEN]
quick = settings(max_examples=200, derandomize=True, deadline=None)


@quick
@given(st.text(max_size=60) | st.text("ab é\u0301\t\n\x0c\x1f\x85\u00a0\u200b.👍ก한", max_size=30))
def test_word_by_word_gives_the_ids_of_the_whole_text(text):
    assert TOKENIZER.encode(text).tolist() == WHOLE.encode(text).tolist()


@quick
@given(st.text(max_size=20))
def test_no_character_becomes_the_unknown_token(text):
    assert UNKNOWN not in TOKENIZER.encode(text)


def test_composed_and_decomposed_text_are_the_same():
    assert TOKENIZER.encode("café 한").tolist() == TOKENIZER.encode("cafe\u0301 \u1112\u1161\u11ab").tolist()


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "\ud83d"])
def test_invisible_text_has_no_tokens(text):
    assert len(TOKENIZER.encode(text)) == 0


def test_only_texts_past_the_limit_are_cut():
    limit = TOKENIZER.settings.max_tokens
    texts = ["word " * limit, "word " * (limit + 1), "word " * 200_000, "\u200b " * 300 + "word " * limit]
    assert [TOKENIZER.pack([text])[1] for text in texts] == [0, 1, 1, 0]
    assert {len(TOKENIZER.encode(text)) for text in texts} == {limit}


def test_a_pickled_tokeniser_gives_the_same_ids():
    assert (
        pickle.loads(pickle.dumps(TOKENIZER)).encode("hi 👍").tolist() == TOKENIZER.encode("hi 👍").tolist()
    )
