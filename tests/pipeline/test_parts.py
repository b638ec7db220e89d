import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from edgefs import EdgefsError
from edgefs.datasets import read_labelled
from edgefs.episodes import EpisodeSampler, LabelledSet
from edgefs.evaluation import EncodedSet, evaluate, head_answers
from edgefs.export.calibrate import calibrate
from edgefs.export.probe import PROBE, understands
from edgefs.model import Model
from edgefs.records import ReadOptions
from edgefs.train.checkpoint import SETTINGS, WEIGHTS, Checkpoint
from edgefs.train.holdout import hold_out
from edgefs.train.row_rms import RowRms
from edgefs.train.sources import open_checkpoint
from edgefs.train.variations import Variations, gibberish, misspell
from edgefs.train.vector_cache import cached_vectors
from edgefs.train.vocabulary import spell_out_emoji, student_tokenizer, wordpiece_tokenizer

DATA = read_labelled([PROBE], ReadOptions(), group_by="domain")


def test_the_cache_asks_the_teacher_only_for_new_texts(tmp_path):
    asked = []

    def encode(texts):
        asked.extend(texts)
        return np.array([[len(text), 1] for text in texts], np.float32)

    cached_vectors(tmp_path / "cache", "one", ["aa", "b"], 2, encode)
    again = cached_vectors(tmp_path / "cache", "one", ["ccc", "aa"], 2, encode)
    cached_vectors(tmp_path / "cache", "another", ["b"], 2, encode)
    assert again[:, 0].tolist() == [3, 2]
    assert asked == ["b", "aa", "ccc", "b"]


def test_variations_are_seeded_mostly_new_and_made_of_the_sources_words():
    drawn = Variations([DATA.texts], seed=0).draw(500)
    assert Variations([DATA.texts], seed=0).draw(100) == drawn[:100]
    assert len(set(drawn) - set(DATA.texts)) > 200
    words = {word.strip(".,?!") for text in DATA.texts for word in text.split()}
    assert {word.strip(".,?!") for text in drawn for word in text.split()} <= words


def test_a_misspelling_is_one_slip_in_a_long_word():
    assert {misspell("delay", random.Random(seed)) for seed in range(99)} == {
        "dlay", "deay", "dely", "deelay", "dellay", "delaay", "dleay", "dealy", "delya",
    }  # fmt: skip


def test_a_vocabulary_is_learnt_when_the_teachers_is_not_english():
    tokenizer = student_tokenizer(wordpiece_tokenizer([]), ["Погода завтра", "погода сегодня"] * 3)
    assert len(tokenizer.encode("ПОГОДА завтра 👍")) == 3
    assert spell_out_emoji("ok👍") == "ok thumbs up sign"


@pytest.mark.parametrize(("classes", "groups", "unseen"), [(3, 1, False), (12, 1, True), (36, 12, True)])
def test_validation_shares_no_text_with_training(classes, groups, unseen):
    labels = [row % classes for row in range(6 * classes)]
    data = LabelledSet.of([str(row) for row in range(len(labels))], labels, [str(c % groups) for c in labels])
    training, validation = hold_out(data, np.random.default_rng(0))
    assert sorted(training.texts + validation.texts) == sorted(data.texts)
    assert set(training.labels).isdisjoint(validation.labels) == unseen
    assert EpisodeSampler(validation.classes, validation.groups).max_shots >= 1


def test_the_table_optimiser_moves_only_the_rows_of_the_batch_and_each_by_its_rate():
    table = torch.nn.Embedding(5, 4, sparse=True)
    before = table.weight.detach().clone()
    (table(torch.tensor([1, 1, 3])) * torch.tensor([[100.0], [1.0], [0.01]])).sum().backward()
    RowRms([table.weight], lr=0.1).step()
    torch.testing.assert_close((before - table.weight).mean(dim=1), torch.tensor([0, 0.1, 0, 0.1, 0]))


def test_calibration_mends_an_overconfident_head():
    model = Model.load()
    encoded, rng = EncodedSet.of(DATA, model.encode), np.random.default_rng(0)
    episodes = [EpisodeSampler(DATA.classes, DATA.groups).sample(rng, None, 1, 5) for _ in range(60)]
    rash = replace(model.head, temperature=model.head.temperature * 5, fit_bias=8.0)
    before, after = (
        evaluate(partial(head_answers, encoded, head, False), episodes).calibration_error
        for head in (rash, calibrate([encoded], model.encode(gibberish(50)), rash))
    )
    assert after < 0.8 * before


def test_a_newer_or_cut_checkpoint_is_refused_by_name(tmp_path):
    open_checkpoint(None).save(tmp_path)
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:-100])
    with pytest.raises(EdgefsError, match="not a whole edgefs checkpoint"):
        Checkpoint.load(tmp_path)
    (tmp_path / SETTINGS).write_text(json.dumps({"edgefs_checkpoint": 99}))
    with pytest.raises(EdgefsError, match="upgrade edgefs"):
        Checkpoint.load(tmp_path)


def test_an_encoder_that_does_not_know_english_is_not_calibrated_on_it():
    english = EncodedSet.of(DATA, Model.load().encode)
    assert understands(english)
    assert not understands(replace(english, vectors=np.random.default_rng(0).permutation(english.vectors)))
