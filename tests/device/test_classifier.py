import multiprocessing
import os
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from edgefs import Classifier, EdgefsError
from edgefs.scoring import CHUNK_TEXTS

QUERIES = ["my brakes squeal", "where is my order", "are you open on Sunday"]


def test_the_three_ways_to_ask_agree(classifier, varied_texts):
    found, probabilities = classifier.classify(varied_texts, top_k=3), classifier.predict_proba(varied_texts)
    answered = found.confidence > 0
    assert found.labels.tolist() == classifier.predict(varied_texts).tolist()
    assert (found.labels == classifier.classes_[probabilities.argmax(axis=1)])[answered].all()
    assert_allclose(classifier.classify(varied_texts).confidence, found.confidence)
    assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert (np.diff(found.top_confidence) <= 0).all()


def test_a_text_scores_the_same_alone(classifier, varied_texts):
    alone = [classifier.predict_proba([text])[0] for text in varied_texts[::7]]
    assert_allclose(alone, classifier.predict_proba(varied_texts)[::7], atol=1e-5)


@pytest.mark.parametrize("column", [tuple, iter, np.array, pd.Series, pd.Categorical, pd.array])
def test_any_kind_of_column(column, classifier, examples):
    other = Classifier().fit(*map(column, examples))
    assert other.classes_.tolist() == classifier.classes_.tolist()
    assert_allclose(other.predict_proba(column(QUERIES)), classifier.predict_proba(QUERIES))


@pytest.mark.parametrize("labels", [[3, 1], [0.5, 2.0], [True, False], [7, "seven"], [2**63 + 1, -1]])
def test_labels_keep_their_type_through_a_file(labels, tiny_model, tmp_path):
    Classifier(tiny_model, label_names=False).fit(["aaa", "zzz"], labels).save(tmp_path / "c.onnx")
    assert repr(Classifier.load(tmp_path / "c.onnx").predict(["aaa", "zzz"]).tolist()) == repr(labels)


def test_missing_texts_get_no_answer(classifier):
    queries = [None, float("nan"), pd.NA, " ", QUERIES[0]]
    assert [label is None for label in classifier.predict(queries)] == [True] * 4 + [False]
    assert classifier.classify(queries).confidence[:4].tolist() == [0] * 4
    assert_allclose(classifier.predict_proba(queries)[:4], 1 / len(classifier.classes_))
    assert queries[0] is None


def test_no_queries(classifier):
    assert classifier.predict([]).shape == (0,)
    assert classifier.predict_proba([]).shape == classifier.classify([], 99).top_classes.shape == (0, 6)


def test_min_confidence_withholds_only_the_unsure(classifier):
    confidence = classifier.classify(QUERIES).confidence
    classifier.min_confidence = float(np.median(confidence))
    assert [label is None for label in classifier.predict(QUERIES)] == list(confidence == confidence.min())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda clf: clf.predict("one text"), "must be a list"),
        (lambda clf: clf.predict(pd.DataFrame({"a": ["x"], "b": ["y"]})), "one column"),
        (lambda clf: clf.predict(["x", 3]), r"texts\[1\]"),
        (lambda clf: clf.classify(["x"], top_k=0), "top_k"),
        (lambda clf: clf.add(["x", "y"], ["a"]), "2 texts but 1 labels"),
        (lambda clf: clf.add(["x"], [None]), "missing"),
        (lambda clf: clf.add([""], [7]), "has no example"),
        (lambda clf: clf.fit([], []), "no classes"),
        (lambda clf: clf.remove("absent"), "no class 'absent'"),
        (lambda _: Classifier(threads=0).fit(["x"], ["a"]), "threads"),
        (lambda _: Classifier(min_confidence=50).fit(["x"], ["a"]), "from 0 to 1"),
        (lambda _: Classifier().predict(["x"]), "call fit"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message, tiny_model, examples):
    classifier = Classifier(tiny_model).fit(*examples)
    before = classifier.predict_proba(QUERIES)
    with pytest.raises(EdgefsError, match=message):
        call(classifier)
    assert (classifier.predict_proba(QUERIES) == before).all()


def test_adding_a_class_and_removing_it_restores_the_scores(classifier):
    before = classifier.predict_proba(QUERIES)
    classifier.add(["do you sell gift cards", "a voucher for my son"], ["gifts"] * 2)
    assert classifier.predict(["do you sell gift cards"])[0] == "gifts"
    assert_allclose(classifier.remove("gifts").predict_proba(QUERIES), before, atol=1e-6)


def test_adding_equals_fitting_at_once(classifier, examples):
    texts, labels = examples
    grown = Classifier().fit(texts[:7], labels[:7]).add(texts[7:], labels[7:])
    assert_allclose(grown.predict_proba(QUERIES), classifier.predict_proba(QUERIES), atol=1e-6)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_chunks_keep_their_order(threads, tiny_model, varied_texts):
    classifier = Classifier(tiny_model, threads).fit(varied_texts[:100], range(100))
    texts, copies = [*varied_texts[100:106], "", "long " * 99], CHUNK_TEXTS // 3
    once, many = classifier.classify(texts, 2), classifier.classify(texts * copies, 2)
    assert (
        many.labels.tolist() == classifier.predict(texts * copies).tolist() == once.labels.tolist() * copies
    )
    assert_allclose(many.top_confidence, np.tile(once.top_confidence, (copies, 1)), atol=1e-5)
    assert many.cut == once.cut * copies > 0


def test_predict_proba_needs_little_memory_beyond_its_result(tiny_model, varied_texts):
    classifier = Classifier(tiny_model).fit(varied_texts[:400], range(400))
    tracemalloc.start()
    probabilities = classifier.predict_proba(["ab"] * 20_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * probabilities.nbytes


def test_threads_see_a_change_whole_or_not_at_all(tiny_model, examples):
    classifier = Classifier(tiny_model).fit(*examples)
    before = classifier.predict_proba(QUERIES)
    after = classifier.add(["gift cards"], ["gifts"]).predict_proba(QUERIES)
    with ThreadPoolExecutor(4) as pool:
        answers = []
        for _ in range(20):
            answers += [pool.submit(classifier.predict_proba, QUERIES) for _ in range(10)]
            classifier.remove("gifts").add(["gift cards"], ["gifts"])
    for scores in (answer.result() for answer in answers):
        assert_allclose(scores, before if scores.shape == before.shape else after, atol=1e-5)


def test_a_worker_process_needs_no_model_file(tiny_model, examples, tmp_path):
    model = tmp_path / "model.onnx"
    model.write_bytes(tiny_model.read_bytes())
    classifier = Classifier(model).fit(*examples)
    model.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        scores = pool.submit(classifier.predict_proba, QUERIES).result()
    assert_allclose(scores, classifier.predict_proba(QUERIES))
    assert "gifts" in pickle.loads(pickle.dumps(classifier)).add(["gift cards"], ["gifts"]).classes_


def test_the_runtime_imports_nothing_heavy_and_leaves_no_telemetry(saved, tmp_path):
    script = """
import sys, edgefs
edgefs.Classifier.load(sys.argv[1]).predict(["hello"])
print(*sys.modules.keys() & {"onnx", "torch", "sklearn", "pandas"})
"""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-c", script, saved[1]]
    assert subprocess.check_output(command, env=kept | {"HOME": str(tmp_path)}).strip() == b""
    assert not list(tmp_path.iterdir())  # Telemetry would have stored a device id here.
