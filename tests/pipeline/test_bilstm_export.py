import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper

from edgefs import EdgefsError
from edgefs.datasets import read_labelled
from edgefs.export.model_file import model_file
from edgefs.export.parity import check_parity
from edgefs.export.probe import PROBE
from edgefs.model import BUNDLED, Model
from edgefs.records import ReadOptions
from edgefs.train.bilstm import BiLstmEncoder, BiLstmSettings
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.from_model import checkpoint_from_model
from edgefs.train.vocabulary import wordpiece_tokenizer

TOKENIZER = wordpiece_tokenizer([])
LETTERS = np.random.default_rng(0).choice(list("abcdefghij"), 600)
EVERY_LENGTH = [" ".join(LETTERS[length : 2 * length]) for length in range(1, 258)]


@pytest.fixture(params=[("mixed", 2), ("words", 1), ("states", 1)], ids=lambda param: param[0])
def checkpoint(request):
    torch.manual_seed(0)
    pooling, heads = request.param
    shape = BiLstmSettings(len(TOKENIZER.vocabulary), 32, 14, pooling, heads, 48)
    return Checkpoint.untrained(BiLstmEncoder(TOKENIZER, shape))


def exported(checkpoint, int8):
    return Model(model_file(checkpoint, checkpoint.head, int8))


def test_float_equals_torch_at_every_length(checkpoint):
    found = exported(checkpoint, int8=False).encode(EVERY_LENGTH)
    assert np.abs(found - checkpoint.encoder.encode(EVERY_LENGTH)).max() < 1e-4


def test_the_bundled_weights_in_float_equal_torch_at_every_length():
    bundled = checkpoint_from_model(None)
    found = exported(bundled, int8=False).encode(EVERY_LENGTH)
    assert np.abs(found - bundled.encoder.encode(EVERY_LENGTH)).max() < 1e-4


def test_padding_in_training_changes_no_vector(checkpoint):
    texts = ["", *EVERY_LENGTH[::20]]
    padded = checkpoint.encoder.encode_rows(checkpoint.encoder.store(texts), np.arange(len(texts)))
    np.testing.assert_allclose(padded.detach().numpy(), checkpoint.encoder.encode(texts), atol=1e-5)


def test_int8_is_close_and_exactly_the_same_in_any_batch(checkpoint):
    model = exported(checkpoint, int8=True)
    texts = [" ".join(LETTERS[start : start + 1 + start % 7]) for start in range(200)]
    together = model.encode(texts)
    np.testing.assert_array_equal(together, np.concatenate([model.encode([text]) for text in texts]))
    assert (together * checkpoint.encoder.encode(texts)).sum(axis=1).min() > 0.995


@pytest.mark.parametrize("int8", [False, True])
def test_a_model_file_can_be_trained_from(checkpoint, int8, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(model_file(checkpoint, checkpoint.head, int8))
    again = checkpoint_from_model(path).encoder.encode(EVERY_LENGTH[:30])
    assert (again * checkpoint.encoder.encode(EVERY_LENGTH[:30])).sum(axis=1).min() > (
        0.998 if int8 else 0.99999
    )


def test_the_bundled_model_is_int8_and_cannot_saturate_without_vnni():
    weights = {weight.name: numpy_helper.to_array(weight) for weight in onnx.load(BUNDLED).graph.initializer}
    assert weights["table"].dtype == np.int8
    for name in ("lstm.input", "lstm.recurrent", "mixer.hidden", "mixer.direct", "mixer.output"):
        assert weights[name].dtype == np.int8
        assert np.abs(weights[name].astype(int)).max() == 64


def test_a_file_that_differs_from_its_checkpoint_is_refused(checkpoint):
    model = exported(checkpoint, int8=False)
    with torch.no_grad():
        checkpoint.encoder.table.weight.add_(0.1)
    with pytest.raises(EdgefsError, match="differs from the checkpoint"):
        check_parity(checkpoint.encoder, model, read_labelled([PROBE], ReadOptions()), int8=False)
