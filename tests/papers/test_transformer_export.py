import json
import shutil

import numpy as np
import onnx
import pytest

from edgefs import EdgefsError
from edgefs.export.centring import centred
from edgefs.export.model_file import model_file
from edgefs.model import Model
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.sources import open_checkpoint


def exported(checkpoint, int8):
    return Model(model_file(checkpoint, checkpoint.head, int8))


def sentence_transformer(source, folder, pooling, *more_modules):
    shutil.copytree(source, folder)
    modules = [{"type": f"sentence_transformers.models.{kind}"} for kind in ("Pooling", *more_modules)]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    return str(folder)


@pytest.mark.parametrize(
    "kind", ["bert", "distilbert", "electra", "roberta", "xlm-roberta", "camembert", "mpnet"]
)
def test_each_family_exports_to_what_the_library_computes(tiny_transformer, data, kind):
    checkpoint, texts = open_checkpoint(tiny_transformer(kind)), [*data.texts[:30], "fern " * 100, "a"]
    expected = checkpoint.encoder.encode(texts)
    np.testing.assert_allclose(exported(checkpoint, False).encode(texts), expected, atol=1e-5)
    assert (exported(checkpoint, True).encode(texts) * expected).sum(axis=1).min() > 0.995


@pytest.mark.parametrize("int8", [False, True])
def test_a_vector_does_not_depend_on_its_batch(tiny_transformer, data, int8):
    model = exported(centred(open_checkpoint(tiny_transformer()), data.texts), int8)
    alone = np.concatenate([model.encode([text]) for text in data.texts])
    np.testing.assert_array_equal(model.encode(data.texts), alone)


def test_no_int8_product_can_saturate_without_vnni(tiny_transformer):
    graph = onnx.load_from_string(exported(open_checkpoint(tiny_transformer()), True).content).graph
    weights = {weight.name: onnx.numpy_helper.to_array(weight) for weight in graph.initializer}
    matrices = [weights[node.input[1]] for node in graph.node if node.op_type == "MatMulIntegerToFloat"]
    assert len(matrices) == 12
    assert max(np.abs(matrix.astype(int)).max() for matrix in matrices) * 255 * 2 < 2**15


def test_a_narrow_cone_of_vectors_is_centred_in_the_export_only(tiny_transformer, data):
    raw = open_checkpoint(tiny_transformer())
    checkpoint = centred(raw, data.texts)
    vectors = exported(checkpoint, False).encode(data.texts)
    assert np.linalg.norm(raw.encoder.encode(data.texts).mean(axis=0)) > 0.7
    assert np.linalg.norm(vectors.mean(axis=0)) < 0.1
    np.testing.assert_allclose(vectors, checkpoint.encoder.encode(data.texts), atol=1e-5)
    assert centred(checkpoint, data.texts) is checkpoint


def test_a_sentence_transformers_pooling_survives_a_checkpoint_and_the_export(
    tiny_transformer, data, tmp_path
):
    source = open_checkpoint(sentence_transformer(tiny_transformer(), tmp_path / "model", "cls_token"))
    source.save(tmp_path / "checkpoint")
    first = source.encoder.eval().token_states(*source.encoder.store(data.texts).batch(np.array([0])))[0, 0]
    found = exported(Checkpoint.load(tmp_path / "checkpoint"), False).encode(data.texts[:1])[0]
    np.testing.assert_allclose(found, (first / first.norm()).detach(), atol=1e-5)


@pytest.mark.parametrize(
    ("parts", "message"), [(["max_tokens"], "max_tokens"), (["mean_tokens", "Dense"], "Dense")]
)
def test_a_step_that_the_export_would_drop_is_refused(tiny_transformer, tmp_path, parts, message):
    with pytest.raises(EdgefsError, match=f"uses {message}"):
        open_checkpoint(sentence_transformer(tiny_transformer(), tmp_path / "model", *parts))


def test_an_unknown_family_is_refused_by_name(tiny_transformer):
    with pytest.raises(EdgefsError, match="albert model cannot be exported"):
        exported(open_checkpoint(tiny_transformer("albert")), False)
