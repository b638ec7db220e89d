from pathlib import Path

import onnx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from onnx import numpy_helper

from edgefs import Classifier, EdgefsError, protobuf
from edgefs.checksum import with_checksum
from edgefs.model import Model

CHECKSUM_BYTES = len(with_checksum(b""))
TEXTS = ["my brakes squeal", "where is my order"]
untimed = settings(deadline=None, max_examples=200)


class SampleFile:
    """A good file of either kind, and a way to ask a changed copy for its answers."""

    def __init__(self, kind, content, scratch):
        self.kind, self.content, self.scratch = kind, content, scratch

    def answers(self, content):
        self.scratch.write_bytes(content)
        if self.kind == "model":
            return Model.load(self.scratch).encode(TEXTS).tolist()
        return Classifier.load(self.scratch).predict_proba(TEXTS).tolist()

    def is_refused(self, content):
        """The only alternative to a refusal is the good file's answers."""
        try:
            answers = self.answers(content)
        except EdgefsError as error:
            assert str(error).startswith(f"{self.scratch}: ")
            return True
        assert answers == self.answers(self.content)
        return False


@pytest.fixture(scope="module", params=["model", "classifier"])
def sample(request, tiny_model, examples, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("damaged") / "file.onnx"
    Classifier(tiny_model).fit(*examples).save(scratch)
    good = tiny_model if request.param == "model" else scratch
    return SampleFile(request.param, good.read_bytes(), scratch)


# Counted from the end, where the checksum is, and wrapped to the file's length.
places = st.integers(0, 40) | st.integers(0, 1 << 20)


@untimed
@given(place=places, bits=st.integers(1, 255))
def test_a_changed_byte_never_changes_an_answer(sample, place, bits):
    damaged, place = bytearray(sample.content), place % len(sample.content)
    damaged[-1 - place] ^= bits
    assert sample.is_refused(bytes(damaged)) or (sample.kind == "model" and place < CHECKSUM_BYTES)


@untimed
@given(place=places)
@example(place=CHECKSUM_BYTES - 1)
def test_a_file_cut_short_is_refused(sample, place):
    lost = 1 + place % len(sample.content)
    assert sample.is_refused(sample.content[:-lost]) or (sample.kind, lost) == ("model", CHECKSUM_BYTES)


@untimed
@given(content=st.binary(), checksum=st.booleans())
@example(content=b'{"text": "hello", "label": "greeting"}\n', checksum=False)
def test_anything_else_is_refused(sample, content, checksum):
    assert sample.is_refused(with_checksum(content) if checksum else content)


def test_a_newer_file_asks_for_an_upgrade(sample):
    before, _, after = sample.content[:-CHECKSUM_BYTES].rpartition(b'{"version": 1')
    with pytest.raises(EdgefsError, match=f"this {sample.kind} has format 2.*upgrade"):
        sample.answers(with_checksum(before + b'{"version": 2' + after))


def test_a_foreign_onnx_file_is_named_as_such(sample, tiny_model):
    foreign = onnx.load(tiny_model)
    del foreign.metadata_props[:]
    with pytest.raises(EdgefsError, match="not one that `edgefs export` wrote"):
        sample.answers(foreign.SerializeToString())


@pytest.mark.parametrize("key_length", [b"\x08", b"\x88\x00"], ids=["plain", "padded"])
def test_weights_in_another_file_are_refused(key_length, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = onnx.load_from_string(tiny_model.read_bytes()[:-CHECKSUM_BYTES])
    table = model.graph.initializer.pop(0)
    Path("weights.bin").write_bytes(numpy_helper.to_array(table).tobytes())
    table.ClearField("raw_data")
    table.data_location = onnx.TensorProto.EXTERNAL
    location = b"\x0a" + key_length + b"location" + protobuf.field(protobuf.ENTRY_VALUE, b"weights.bin")
    tensor = table.SerializeToString() + protobuf.field(table.EXTERNAL_DATA_FIELD_NUMBER, location)
    more_graph = protobuf.field(protobuf.MODEL_GRAPH, protobuf.field(protobuf.GRAPH_WEIGHT, tensor))
    content = model.SerializeToString() + more_graph
    assert onnx.load_from_string(content).graph.initializer[-1].external_data[0].key == "location"
    with pytest.raises(EdgefsError, match="weights in other files"):
        Model(content)


def test_location_is_an_ordinary_label_and_text(tiny_model, tmp_path):
    Classifier(tiny_model).fit(["\x08location"], ["location"]).save(tmp_path / "c.onnx", keep_text=True)
    assert Classifier.load(tmp_path / "c.onnx").predict(["here"]).tolist() == ["location"]
