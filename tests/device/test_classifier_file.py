import os
from pathlib import Path

import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose

from edgefs import Classifier, EdgefsError
from edgefs.classifier_file import is_classifier_file


def test_a_loaded_classifier_gives_exactly_the_live_answers(saved, varied_texts):
    live, path = saved
    expected, found = live.classify(varied_texts, 3), Classifier.load(path).classify(varied_texts, 3)
    assert found.labels.tolist() == expected.labels.tolist()
    assert (found.top_confidence == expected.top_confidence).all()


def test_the_graph_is_valid_onnx_and_scores_as_python_does(saved, varied_texts):
    live, path = saved
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    for text in varied_texts[:500:10]:
        ids = live.fitted.model.tokenizer.encode(text)
        scores, confidence = session.run(["scores", "confidence"], {"input_ids": [ids, ids]})
        expected = live.classify([text], top_k=6)
        assert_allclose(scores, live.predict_proba([text] * 2), atol=1e-5)
        assert_allclose(confidence[1, expected.top_classes], expected.top_confidence, atol=1e-5)


@pytest.mark.parametrize("label_names", [True, False])
def test_a_loaded_classifier_can_add_and_remove(label_names, tiny_model, examples, tmp_path):
    live = Classifier(tiny_model, label_names=label_names).fit(*examples)
    live.save(tmp_path / "c.onnx")
    loaded = Classifier.load(tmp_path / "c.onnx")
    for classifier in (live, loaded):
        classifier.add(["gift cards", "one more"], ["gifts", examples[1][-1]]).remove(examples[1][0])
    assert_allclose(loaded.predict_proba(examples[0]), live.predict_proba(examples[0]), atol=1e-6)


def test_saving_again_gives_the_same_bytes(saved, tmp_path):
    Classifier.load(saved[1]).save(tmp_path / "again.onnx")
    assert (tmp_path / "again.onnx").read_bytes() == saved[1].read_bytes()


def test_texts_are_stored_only_on_request(tiny_model, tmp_path):
    path, secret = tmp_path / "c.onnx", "my card number is 4000"
    Classifier(tiny_model).fit([secret, None], ["card", "named only"]).save(path, keep_text=True)
    loaded = Classifier.load(path)
    assert [known.texts for known in loaded.fitted.support.classes] == [(secret,), ()]
    assert secret.encode() in path.read_bytes()
    loaded.save(path)
    assert secret.encode() not in path.read_bytes()


def test_a_model_and_a_classifier_in_each_others_place(saved, tiny_model):
    with pytest.raises(EdgefsError, match=r"a model, not a classifier.*edgefs fit"):
        Classifier.load(tiny_model)
    with pytest.raises(EdgefsError, match="a fitted classifier, not a model"):
        Classifier(saved[1]).fit(["x"], ["a"])


def test_is_classifier_file_goes_by_content_too(saved, repository, tmp_path):
    (tmp_path / "renamed").symlink_to(saved[1])
    assert is_classifier_file(saved[1])
    assert is_classifier_file(tmp_path / "renamed")
    assert not any(map(is_classifier_file, [repository / "examples/support.jsonl", tmp_path, "-"]))


def test_is_classifier_file_leaves_a_pipe_unread():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(b"\x08 whole")
    with os.fdopen(reading, "rb") as pipe:
        assert not is_classifier_file(Path(f"/dev/fd/{reading}"))
        assert pipe.read() == b"\x08 whole"
