"""Each method and encoder from `edgefs train` to the device."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from edgefs import Classifier
from edgefs.export.probe import PROBE
from edgefs.model import Model
from edgefs.train.checkpoint import WEIGHTS
from edgefs.train.loop import PROGRESS
from edgefs.train.tart_paper import PAPER_HEAD

SHORT = ("--max-epochs", 1, "--episodes", 2, "--ways", 3)


@pytest.mark.parametrize("pooling", ["words", "states"])
def test_the_published_tart_reaches_the_device_with_its_head(edgefs, fasttext_files, pooling):
    vectors = fasttext_files / "words.bin"
    edgefs("train", PROBE, "--preset", "paper", "--embeddings", vectors, "--pooling", pooling, *SHORT)
    assert "paper's head" in edgefs("export", "--quantize")
    assert replace(Model.load("model.onnx").head, reference_cosine=0.0, gibberish=()) == PAPER_HEAD
    # The training texts lack the first word.
    classifier = Classifier("model.onnx").fit(["zeppelin", "fern", "soil"], ["soil", "zeppelin", "fern"])
    assert classifier.predict(["zeppelin", "fern"]).tolist() == ["soil", "zeppelin"]
    assert "paper's head" in edgefs("export", "--calibrate-on", PROBE, fails=True)


def test_amgs_trains_evaluates_exports_and_teaches(edgefs, tiny_transformer):
    assert "gate open" in edgefs("train", PROBE, "--method", "amgs", "--encoder", tiny_transformer(), *SHORT)
    evaluate = ("eval", PROBE, "--model", "checkpoint", "--ways", 4, "--shots", 1, "--episodes", 2)
    shown = edgefs(*evaluate, "--test-steps", 3, "--mtp-weight", 0)
    assert re.search(r"(?s)accuracy.*Fine-tuned for 3 steps.*accuracy", shown)
    assert "Fine-tuned" not in edgefs(*evaluate, "--no-fine-tune")
    assert "int8" in edgefs("export", "--quantize")
    assert Classifier("model.onnx").fit(["fern", "soil"], [0, 1]).predict(["soil"]).tolist() == [1]
    options = ("--teacher", "checkpoint", "--encoder", "new", "--max-epochs", 1, "--variations", 0)
    assert "validation cosine" in edgefs("distill", PROBE, "--out", "student", *options)


def test_tart_trains_a_transformer_from_a_table_with_named_columns(edgefs, tiny_transformer, data, tmp_path):
    rows = [f"{text}\t{data.labels[index]}" for text, index in zip(data.texts, data.classes, strict=True)]
    (tmp_path / "data.dat").write_text("\n".join(["said\tkind", *rows]), encoding="utf-16")
    reading = ("--format", "tsv", "--encoding", "utf-16", "--text-column", "said", "--label-column", "kind")
    assert "epoch 1" in edgefs("train", "data.dat", "--encoder", tiny_transformer(), *SHORT, *reading)
    assert "accuracy" in edgefs("eval", "data.dat", "--model", "checkpoint", "--episodes", 2, *reading)
    assert "float32" in edgefs("export", "--calibrate-on", "data.dat", *reading)


@pytest.mark.parametrize("name", ["checkpoint", "chekpoint", "runs/chekpoint", "./a/b", "a/b/c"])
def test_a_mistyped_folder_is_a_local_error(edgefs, tmp_path, name):
    (tmp_path / "runs").mkdir()
    assert f"{name}: no such folder" in edgefs("export", name, fails=True)


def test_export_takes_a_hugging_face_folder_and_overwrites_no_input(edgefs, tiny_transformer):
    folder = tiny_transformer()
    assert "Wrote model.onnx" in edgefs("export", folder)
    for arguments in (
        ["model.onnx"],
        [folder, "--out", f"{folder}/config.json"],
        [folder, "--calibrate-on", "model.onnx"],
    ):
        assert "is an input" in edgefs("export", *arguments, fails=True)


@pytest.mark.parametrize("method", ["tart", "amgs"])
def test_a_killed_run_resumes_to_the_same_weights(edgefs, fasttext_files, tmp_path, method):
    options = ("--method", method, "--embeddings", fasttext_files / "words.vec", "--device", "cpu")
    command = ("train", PROBE, *options, "--max-epochs", 8, "--episodes", 2, "--ways", 3, "--max-tokens", 8)
    command += ("--inner-steps", 2, "--test-steps", 2) if method == "amgs" else ()
    edgefs(*command, "--out", "whole")
    arguments = [sys.executable, "-m", "edgefs", *map(str, command)]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch 1:"))
        process.kill()
    (tmp_path / "checkpoint/.weights.safetensors.0.partial").write_bytes(b"cut short")
    assert "other data or options" in edgefs(*command, "--resume", "--seed", 1, fails=True)
    assert "Resuming after epoch" in edgefs(*command, "--resume")
    assert not list(tmp_path.glob("checkpoint/.*"))
    for name in (WEIGHTS, PROGRESS):
        resumed, whole = (
            safetensors.torch.load_file(tmp_path / run / name) for run in ("checkpoint", "whole")
        )
        torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
