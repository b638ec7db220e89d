"""Files that a release wrote must open in every later one. Never change a folder here; add another."""

import json
from pathlib import Path

import numpy as np
import pytest

from edgefs import Classifier
from edgefs.model import Model
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.from_model import checkpoint_from_model

pytestmark = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("format*")), ids=lambda p: p.name
)
# Processors round differently, and an int8 step can magnify that.
INT8_TOLERANCE = 0.03


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def test_a_checkpoint_opens_whole(folder, expected):
    checkpoint = Checkpoint.load(folder / "checkpoint")
    np.testing.assert_allclose(checkpoint.encoder.encode(expected["texts"]), expected["vectors"], atol=1e-4)
    assert checkpoint.head.temperature == expected["temperature"]
    assert len(checkpoint.validation.vectors) == len(expected["texts"])


def test_a_model_runs_and_can_be_trained_from(folder, expected):
    for encoder in (Model.load(folder / "model.onnx"), checkpoint_from_model(folder / "model.onnx").encoder):
        np.testing.assert_allclose(
            encoder.encode(expected["texts"]), expected["vectors"], atol=INT8_TOLERANCE
        )


def test_a_classifier_gives_its_answers_and_still_changes(folder, expected):
    classifier = Classifier.load(folder / "classifier.onnx")
    np.testing.assert_allclose(
        classifier.predict_proba(expected["texts"]), expected["scores"], atol=INT8_TOLERANCE
    )
    assert classifier.add(["zzz"], ["sleep"]).remove("refund").classes_.tolist() == [7, "sleep"]
