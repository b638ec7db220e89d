"""A checkpoint as one ONNX file: the encoder's graph, and everything else in its metadata."""

import json
from collections.abc import Callable
from dataclasses import replace

from onnx import ModelProto, helper

from edgefs.checksum import with_checksum
from edgefs.export.bilstm_graph import bilstm_graph
from edgefs.export.transformer_graph import transformer_graph
from edgefs.head import HeadSettings
from edgefs.model import FORMAT_VERSION, SETTINGS_KEY, TOKENIZER_KEY
from edgefs.train.bilstm import BiLstmEncoder
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.from_model import REFERENCE_KEY
from edgefs.train.transformer import TransformerEncoder

GRAPHS: dict[type, Callable[..., ModelProto]] = {
    BiLstmEncoder: bilstm_graph,
    TransformerEncoder: transformer_graph,
}


def model_file(checkpoint: Checkpoint, head: HeadSettings, int8: bool) -> bytes:
    encoder = checkpoint.encoder
    model = GRAPHS[type(encoder)](encoder, int8)
    settings = {"version": FORMAT_VERSION, "width": encoder.width, "int8": int8}
    reference = checkpoint.reference.rows.detach().cpu().double().round(decimals=6)
    metadata = {
        SETTINGS_KEY: json.dumps(settings | replace(checkpoint, head=head).settings()),
        TOKENIZER_KEY: encoder.tokenizer.definition,
        REFERENCE_KEY: json.dumps(reference.tolist(), separators=(",", ":")),
    }
    model.producer_name = "edgefs"
    helper.set_model_props(model, metadata)
    return with_checksum(model.SerializeToString())
