"""Three classes that any useful model tells apart."""

import json

import pytest
from typer.testing import CliRunner

from edgefs.check.report import Report
from edgefs.cli import build_app
from edgefs.model import Model
from edgefs.records import Record

TEXTS = {
    "weather": [
        "will it rain tomorrow",
        "what is the weather forecast for today",
        "is it going to snow this weekend",
        "how cold will the weather be tonight",
        "is a storm with heavy rain coming",
        "will it be sunny or cloudy tomorrow",
    ],
    "music": [
        "play some jazz music",
        "put on a song by the Beatles",
        "play my rock playlist",
        "I want to listen to that album",
        "skip to the next song",
        "play some piano music",
    ],
    "cooking": [
        "give me a recipe for chicken soup",
        "how long do I bake a cake",
        "how do I cook rice",
        "what ingredients go in tomato sauce",
        "a quick pasta recipe for dinner",
        "how do I roast potatoes in the oven",
    ],
}


@pytest.fixture(scope="session")
def model():
    return Model.load()


@pytest.fixture
def rows():
    """(text, label) pairs."""
    return [(text, label) for label, texts in TEXTS.items() for text in texts]


@pytest.fixture
def report_of(model):
    def report_of(rows, label_names=True):
        records = [Record(line, text, label, {}) for line, (text, label) in enumerate(rows, 1)]
        return Report.of(records, model, label_names)

    return report_of


@pytest.fixture
def write_support(tmp_path):
    def write_support(rows, name="support.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
        return path

    return write_support


@pytest.fixture
def run_check():
    def run_check(*arguments):
        words = ["check", *map(str, arguments)]
        return CliRunner().invoke(build_app(["check"]), words, catch_exceptions=False, color=True).stdout

    return run_check
