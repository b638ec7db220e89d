"""The example support set on the bundled model, and a tiny model that is no BiLSTM."""

import json
import re
import string
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import tokenizers
from onnx import TensorProto, helper

from edgefs import Classifier
from edgefs.checksum import with_checksum
from edgefs.head import HeadSettings
from edgefs.model import INPUT, OUTPUT, SETTINGS_KEY, TOKENIZER_KEY
from edgefs.onnx_graph import Graph
from edgefs.tokenizer import TokenizerSettings

ROOT = Path(__file__).parents[2]
TINY_WIDTH = 16


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def examples():
    rows = read_jsonl(ROOT / "examples/support.jsonl")
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture
def classifier(examples):
    return Classifier().fit(*examples)


@pytest.fixture(scope="session")
def varied_texts():
    """Over 500 one-line texts: plain, accented, with emoji or other scripts, very long, and blank."""
    plain = [row["text"] for row in read_jsonl(ROOT / "export/probe.jsonl")]
    extras = [
        "👍🏽",
        "😕😕",
        "❤️",
        "你好",
        "Привет",
        "ΟΔΟΣ",
        "مرحبا",
        "ｆｕｌｌ",
        "\u200b",
        "e\u0301",
        "𠀀",
        "🇫🇷",
    ]
    accented = [text.translate(str.maketrans("aeinC", "àéïñÇ")) for text in plain]
    mixed = [text.replace(" ", extras[place % len(extras)] + " ", 2) for place, text in enumerate(plain)]
    long = [" ".join(plain[start:] * 3) for start in range(0, 150, 10)]
    return [*plain, *accented, *mixed, *long, *extras, "x" * 100_000, "", "  "]


@pytest.fixture(scope="session")
def python_blocks():
    """The Python code of a page under docs/."""
    return lambda page: re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The mean of letter vectors. Like a transformer's export, it has a later opset and marks both ends."""
    letters = string.ascii_lowercase
    tokens = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters)]
    library = tokenizers.Tokenizer(tokenizers.models.WordPiece({t: i for i, t in enumerate(tokens)}))
    library.normalizer = tokenizers.normalizers.BertNormalizer()
    library.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()

    graph = Graph("encoder")
    table = graph.weight("table", np.random.default_rng(0).normal(size=(len(tokens), TINY_WIDTH)))
    mean = graph.op("ReduceMean", graph.op("Gather", table, INPUT), graph.constant([1]), keepdims=0)
    graph.op("LpNormalization", mean, output=OUTPUT)
    ids = helper.make_tensor_value_info(INPUT, TensorProto.INT32, ["batch", "tokens"])
    vector = helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", TINY_WIDTH])
    body = helper.make_graph(graph.nodes, "tiny", [ids], [vector], graph.weights)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)

    steps = TokenizerSettings(max_tokens=64, prefix_ids=(1,), suffix_ids=(2,), word_by_word=False)
    head = HeadSettings(reference_cosine=0.2)
    settings = {"version": 1, "width": TINY_WIDTH, "tokenizer": asdict(steps), "head": asdict(head)}
    helper.set_model_props(model, {SETTINGS_KEY: json.dumps(settings), TOKENIZER_KEY: library.to_str()})
    path = tmp_path_factory.mktemp("tiny") / "model.onnx"
    path.write_bytes(with_checksum(model.SerializeToString()))
    return path


@pytest.fixture(scope="module", params=["bundled", "tiny"])
def saved(request, examples, tiny_model, tmp_path_factory):
    """A live classifier and its file, on each model. Tests must change neither."""
    live = Classifier(tiny_model if request.param == "tiny" else None).fit(*examples)
    path = tmp_path_factory.mktemp("saved") / "classifier.onnx"
    live.save(path)
    return live, path
