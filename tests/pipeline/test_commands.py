"""Train or distil, export, classify: as a user types them."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from edgefs import Classifier
from edgefs.export.probe import PROBE
from edgefs.model import BUNDLED
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.sources import open_checkpoint

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXTS = [json.loads(line)["text"] for line in PROBE.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def edgefs(tmp_path):
    def run(*arguments, code=0):
        command = [sys.executable, "-m", "edgefs", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def next_command(done):
    return shlex.split(done.stdout.splitlines()[-1].removeprefix("Next: edgefs"))


def test_train_export_and_classify_each_name_the_next(edgefs, tmp_path):
    for name in ("support.jsonl", "queries.jsonl"):
        (tmp_path / name).write_bytes((EXAMPLES / name).read_bytes())
    trained = edgefs("train", PROBE, "--max-epochs", 2, "--episodes", 5)
    assert next_command(trained) == ["export", "--quantize"]
    exported = edgefs(*next_command(trained))
    assert "int8" in exported.stdout
    answers = [json.loads(line) for line in edgefs(*next_command(exported)).stdout.splitlines()]
    assert [answer["prediction"] for answer in answers[2:4]] == ["order_tracking", "return_or_refund"]
    assert "accuracy" in edgefs("eval", PROBE, "--model", "checkpoint", "--shots", 2, "--episodes", 3).stdout


def test_a_ruinous_run_hands_back_its_start_and_keeps_the_earlier_checkpoint(edgefs, tmp_path):
    start = open_checkpoint(None)
    start.save(tmp_path / "checkpoint")
    done = edgefs("train", PROBE, "--max-epochs", 1, "--episodes", 20, "--rate", 0.5)
    assert "No epoch beat" in done.stdout
    for folder in ("checkpoint", "checkpoint.1"):
        kept = Checkpoint.load(tmp_path / folder).encoder
        np.testing.assert_array_equal(kept.encode(TEXTS), start.encoder.encode(TEXTS))


def test_too_little_data_says_what_is_needed_and_writes_nothing(edgefs, tmp_path):
    (tmp_path / "few.jsonl").write_text('{"text": "a", "label": "x"}\n{"text": "b", "label": "y"}\n')
    assert "training needs 2 classes of at least 4 examples" in edgefs("train", "few.jsonl", code=1).stderr
    assert not (tmp_path / "checkpoint").exists()


def test_a_folder_of_other_files_is_left_alone(edgefs, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/settings.json").write_text("{}")
    assert "choose another --out" in edgefs("train", PROBE, "--out", "notes", "--episodes", 2, code=1).stderr
    assert (tmp_path / "notes/settings.json").read_text() == "{}"


def test_a_new_student_learns_from_its_teacher_and_exports(edgefs, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    done = edgefs("distill", "texts.txt", "--teacher", BUNDLED, "--encoder", "new", "--max-epochs", 2)
    start, best = map(float, done.stdout.splitlines()[0].split("cosine")[1].split("->"))
    assert best > start
    edgefs(*next_command(done))
    student = Classifier(tmp_path / "model.onnx").fit(["heavy rain and wind", "a late goal won it"], [0, 1])
    assert student.predict(["storms tonight", "the football match"]).tolist() == [0, 1]
    assert TEXTS[0].encode() not in (tmp_path / "checkpoint.teacher.sqlite").read_bytes()
