import json
import shutil
import subprocess
import sys

import pytest

from edgefs import Classifier


@pytest.fixture
def edgefs(repository, tiny_model, tmp_path):
    """Runs the command in a folder that holds support.jsonl and model.onnx."""
    shutil.copy(repository / "examples/support.jsonl", tmp_path)
    shutil.copy(tiny_model, tmp_path)

    def run(arguments):
        command = [sys.executable, "-m", "edgefs", *arguments.split()]
        with (tmp_path / "support.jsonl").open() as support:
            return subprocess.run(command, cwd=tmp_path, stdin=support, capture_output=True, text=True)

    return run


def test_classify_answers_from_the_file_as_from_the_examples(edgefs):
    assert "6 classes from 30 examples" in edgefs("fit support.jsonl --out c.onnx").stdout
    answers = edgefs("classify c.onnx support.jsonl").stdout
    assert len([json.loads(line) for line in answers.splitlines()]) == 30
    assert answers == edgefs("classify support.jsonl support.jsonl").stdout


def test_options_reach_the_file(edgefs, tmp_path):
    (tmp_path / "sheet.csv").write_bytes("a,b\ncafé,drink\ncake,food\n".encode("cp1252"))
    reading = "--encoding cp1252 --text-column a --label-column b"
    edgefs(f"fit sheet.csv {reading} --model model.onnx --no-label-names --keep-text --out c.onnx")
    loaded = Classifier.load(tmp_path / "c.onnx")
    assert loaded.fitted.support.classes[0].texts == ("café",)
    assert (loaded.fitted.model.width, loaded.label_names) == (16, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("support.jsonl --out link.onnx", "is an input"),
        ("- --out support.jsonl", "is an input"),
        ("support.jsonl --model model.onnx --out model.onnx", "is an input"),
        ("model.onnx --out c.onnx", "goes after --model"),
        ("absent.jsonl --out model.onnx", "absent.jsonl"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(arguments, message, edgefs, tmp_path):
    (tmp_path / "link.onnx").symlink_to("support.jsonl")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    result = edgefs(f"fit {arguments}")
    assert result.returncode == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
