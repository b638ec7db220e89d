import gzip

import fasttext
import numpy as np
import pytest

from edgefs import EdgefsError
from edgefs.train import word_encoder as module
from edgefs.train.word_encoder import word_encoder, word_vectors

TEXTS = ["How often should a FERN be watered?", "unheardof ferns"]


@pytest.mark.parametrize("name", ["words.vec", "words.vec.gz", "words.bin"])
def test_each_kind_of_file_gives_the_librarys_vectors(fasttext_files, name):
    (fasttext_files / "words.vec.gz").write_bytes(gzip.compress((fasttext_files / "words.vec").read_bytes()))
    library = fasttext.load_model(str(fasttext_files / "words.bin"))
    vectors = word_vectors(str(fasttext_files / name), TEXTS)
    for word in ("fern", "?", "zeppelin"):
        np.testing.assert_allclose(vectors[word], library[word], rtol=1e-4)
    np.testing.assert_allclose(vectors["año"], library["Año"], rtol=1e-4)
    assert ("unheardof" in vectors) == name.endswith(".bin")  # Only a .bin has character n-grams.


def test_past_the_common_words_only_needed_lines_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "COMMON_WORDS", 3)
    (tmp_path / "a.vec").write_text("5 2\nthe 1 0\nof 0 1\nrare not numbers\nFern 1 1\nfern 2 2\n")
    vectors = word_vectors(str(tmp_path / "a.vec"), TEXTS)
    assert {word: row.tolist() for word, row in vectors.items()} == {
        "the": [1, 0],
        "of": [0, 1],
        "fern": [1, 1],
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", b"fern 1 2\n", r"a.vec:1: a .vec begins with"),
        ("a.vec", b"2 2\nthe 1 2\nfern 1\n", r"a.vec:3: expected a word and 2 finite numbers, and found 1"),
        ("a.vec", b"1 2\nfern 1,5 2\n", r"a.vec:2: expected a word and 2 numbers"),
        ("a.vec", b"1 2\nfern nan 2\n", r"a.vec:2: .* finite"),
        ("a.vec", b"3 2\nfern 1 2\n", r"a.vec: holds 1 words, and its first line promises 3"),
        ("a.vec", b"", r"a.vec: is empty"),
        ("a.vec", b"1 2\nfarn 1 2\n", r"none of the texts' words"),
        ("a.vec.gz", gzip.compress(b"1 2\nfern 1 2\n")[:-9], r"a.vec.gz: not a whole gzip file"),
        ("a.bin", b"1 2\nfern 1 2\n", r"a.bin: not a fastText .bin"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_line(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(EdgefsError, match=message):
        word_vectors(str(tmp_path / name), TEXTS)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_a_bin_cut_short_is_refused(fasttext_files, tmp_path, share):
    whole = (fasttext_files / "words.bin").read_bytes()
    (tmp_path / "a.bin").write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(EdgefsError, match="cut short"):
        word_vectors(str(tmp_path / "a.bin"), TEXTS)


def test_learnt_vectors_repeat_and_cover_common_words_that_the_texts_lack(data):
    first, second = (word_vectors("fasttext", data.texts[:20]) for _ in range(2))
    assert "government" in first
    np.testing.assert_array_equal(first["fern"], second["fern"])


def test_a_word_with_no_vector_reads_as_zero(fasttext_files):
    vectors = word_vectors(str(fasttext_files / "words.vec"), TEXTS)
    known, beside_unknown, unknown = word_encoder(vectors, "words").encode(["Fern", "fern qqq", "qqq"])
    np.testing.assert_allclose(known, vectors["fern"] / np.linalg.norm(vectors["fern"]), atol=1e-6)
    np.testing.assert_allclose(beside_unknown, known, atol=1e-6)
    assert not unknown.any()
