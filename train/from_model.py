"""A BiLSTM model file back to a checkpoint, so that the wheel carries the bundled weights only once."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from edgefs.errors import EdgefsError
from edgefs.model import SETTINGS_KEY, Model
from edgefs.train.bilstm import BiLstmEncoder, BiLstmSettings
from edgefs.train.checkpoint import Checkpoint, ReferenceLayer

# torch's gates are input, forget, cell, output; ONNX's are input, output, forget, cell.
GATE_ORDER = [0, 3, 1, 2]
REFERENCE_KEY = "edgefs.reference"


def checkpoint_from_model(path: Path | None) -> Checkpoint:
    """Dequantise a model file, or the bundled one."""
    model = Model.load(path)
    described = json.loads(model.metadata[SETTINGS_KEY])
    if described["encoder"] != "bilstm":
        raise EdgefsError(f"{path}: only a BiLSTM can be trained from its model file; name its checkpoint")
    settings = BiLstmSettings(**described["encoder_settings"])
    stored = {
        w.name: numpy_helper.to_array(w) for w in onnx.load_from_string(model.content).graph.initializer
    }
    int8 = stored["table"].dtype == np.int8
    units, width = settings.units, settings.table_width

    def matrix(name: str) -> np.ndarray:
        """(..., inputs, outputs)"""
        return stored[name] * stored[f"{name}.scale"][..., None, :] if int8 else stored[name]

    def gates(array: np.ndarray) -> np.ndarray:
        """One direction's (4 · padded units, ...) without the pins, in torch's order."""
        split = array.reshape(4, -1, *array.shape[1:])[np.argsort(GATE_ORDER), :units]
        return split.reshape(4 * units, *array.shape[1:])

    weights = {
        "table.weight": (stored["table"] * stored.get("table.scale", 1))[:, :width],
        "word_scores.weight": stored["word_scores"].T,
    }
    inputs, recurrent = (
        matrix(name).mT if int8 else matrix(name) for name in ("lstm.input", "lstm.recurrent")
    )
    for index, way in enumerate(("ahead", "behind")):
        weights[f"{way}.weight_ih_l0"] = gates(inputs[index])[:, :width]
        weights[f"{way}.weight_hh_l0"] = gates(recurrent[index])[:, :units]
        for name, bias in zip(("ih", "hh"), np.split(stored["lstm.bias"][index], 2), strict=True):
            weights[f"{way}.bias_{name}_l0"] = gates(bias)
    if settings.pooling == "mixed":
        weights |= {
            f"mixer.{name}.weight": matrix(f"mixer.{name}").T for name in ("hidden", "direct", "output")
        }
        weights |= {name: stored[name] for name in ("mixer.hidden.bias", "mixer.output.bias")}

    encoder = BiLstmEncoder(model.tokenizer, settings)
    encoder.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    reference = ReferenceLayer(torch.tensor(json.loads(model.metadata[REFERENCE_KEY])))
    return Checkpoint(encoder, reference, model.head, fixed_head=described.get("fixed_head", False))
