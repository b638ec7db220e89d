"""A BERT-family encoder as an ONNX graph, in float or int8.

The graph is written by hand, with no padding mask: the runtime batches texts of one length. In int8 each
token is scaled by its own range. onnxruntime's dynamic quantisation takes one range over the whole batch,
which makes a text's vector depend on its neighbours.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto
from torch import nn

from edgefs.errors import EdgefsError
from edgefs.export.encoder_model import MICROSOFT, encoder_model
from edgefs.export.probe import read_probe
from edgefs.export.quantize import PRODUCT_LIMIT, TABLE_LIMIT, Floats, quantize
from edgefs.export.smoothing import input_spreads, smoothing_factors
from edgefs.model import INPUT, OUTPUT
from edgefs.onnx_graph import Graph
from edgefs.train.transformer import OFFSET_POSITIONS, TransformerEncoder

# Where each family keeps the parts of a layer.
PARTS = ("query", "key", "value", "merge", "first_norm", "widen", "narrow", "last_norm")
FEED_FORWARD = ("intermediate.dense", "output.dense", "output.LayerNorm")
BERT = (
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *("attention.output.dense", "attention.output.LayerNorm", *FEED_FORWARD),
)
PATHS = {
    "distilbert": (
        *(f"attention.{name}_lin" for name in ("q", "k", "v", "out")),
        *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
    ),
    "mpnet": (*(f"attention.attn.{name}" for name in "qkvo"), "attention.LayerNorm", *FEED_FORWARD),
}


def transformer_graph(encoder: TransformerEncoder, int8: bool) -> onnx.ModelProto:
    encoder.check_exportable()
    with torch.no_grad():
        return _Builder(encoder, int8).build()


class _Operand(NamedTuple):
    value: str
    # In int8: what each token was divided by, and before that each dimension.
    token_scales: str = ""
    smoothing: Floats | float = 1.0


class _Builder:
    def __init__(self, encoder: TransformerEncoder, int8: bool) -> None:
        self.graph = Graph("encoder")
        self.encoder, self.int8 = encoder, int8
        self.model, self.config = encoder.model, encoder.model.config
        self.kind = self.config.model_type
        self.spreads = input_spreads(encoder, read_probe().texts) if int8 else {}
        activation = self.config.activation if self.kind == "distilbert" else self.config.hidden_act
        if activation != "gelu":
            raise EdgefsError(f"a model with the activation {activation} cannot be exported; only gelu can")

    def build(self) -> onnx.ModelProto:
        graph = self.graph
        length = graph.op("Shape", INPUT, start=1)
        states, position_bias = self._embeddings(length), self._position_bias(length)
        stack = self.model.transformer if self.kind == "distilbert" else self.model.encoder
        for layer in stack.layer:
            paths = PATHS.get(self.kind, BERT)
            parts = {part: layer.get_submodule(path) for part, path in zip(PARTS, paths, strict=True)}
            attended = self._linear(self._attention(states, parts, position_bias), parts["merge"])
            states = self._norm(graph.op("Add", attended, states), parts["first_norm"])
            fed = self._linear(self._gelu(self._linear(states, parts["widen"])), parts["narrow"])
            states = self._norm(graph.op("Add", fed, states), parts["last_norm"])
        graph.op("LpNormalization", self._without_common_direction(self._pool(states)), output=OUTPUT)
        return encoder_model(graph, self.encoder.width, self.int8)

    def _embeddings(self, length: str) -> str:
        graph, embeddings = self.graph, self.model.embeddings
        table, positions = (
            _array(embeddings.word_embeddings.weight),
            _array(embeddings.position_embeddings.weight),
        )
        if hasattr(embeddings, "token_type_embeddings"):
            positions = positions + _array(embeddings.token_type_embeddings.weight)[0]
        if self.int8:
            values, scales = quantize(table, 1, TABLE_LIMIT)
            rows = graph.op(
                "Cast", graph.op("Gather", graph.weight("table", values), INPUT), to=TensorProto.FLOAT
            )
            words = graph.op("Mul", rows, graph.op("Gather", graph.weight("table.scale", scales), INPUT))
        else:
            words = graph.op("Gather", graph.weight("table", table), INPUT)
        first = embeddings.padding_idx + 1 if self.kind in OFFSET_POSITIONS else 0
        usable = positions[first : first + self.encoder.tokenizer.settings.max_tokens]
        placed = graph.op("Slice", graph.constant(usable), graph.constant([0]), length)
        states = self._norm(graph.op("Add", words, placed), embeddings.LayerNorm)
        projection = getattr(self.model, "embeddings_project", None)  # ELECTRA's table is narrower.
        return self._linear(states, projection) if projection else states

    def _position_bias(self, length: str) -> str | None:
        """MPNet's (heads, tokens, tokens), by the distance between two tokens."""
        if self.kind != "mpnet":
            return None
        graph, stack = self.graph, self.model.encoder
        places = torch.arange(self.encoder.tokenizer.settings.max_tokens)
        buckets = stack.relative_position_bucket(places[None] - places[:, None]).int().numpy()
        corner = graph.op(
            "Slice",
            graph.constant(buckets),
            graph.constant([0, 0]),
            graph.op("Concat", length, length, axis=0),
        )
        return graph.op(
            "Gather", graph.constant(_array(stack.relative_attention_bias.weight).T), corner, axis=1
        )

    def _attention(self, states: str, parts: dict[str, Any], position_bias: str | None) -> str:
        graph, heads = self.graph, self.config.num_attention_heads
        by_head = graph.constant([0, 0, heads, -1])
        operand = self._operand(states, parts["query"], parts["key"], parts["value"])

        def project(part: str, order: list[int], factor: float = 1.0) -> str:
            split = graph.op("Reshape", self._product(operand, parts[part], factor), by_head)
            return graph.op("Transpose", split, perm=order)

        queries = project("query", [0, 2, 1, 3], (self.encoder.width // heads) ** -0.5)
        scores = graph.op("MatMul", queries, project("key", [0, 2, 3, 1]))
        if position_bias:
            scores = graph.op("Add", scores, position_bias)
        mixed = graph.op("MatMul", graph.op("Softmax", scores), project("value", [0, 2, 1, 3]))
        return graph.op(
            "Reshape", graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), graph.constant([0, 0, -1])
        )

    def _linear(self, value: str, layer: nn.Linear) -> str:
        return self._product(self._operand(value, layer), layer)

    def _operand(self, value: str, *layers: nn.Linear) -> _Operand:
        """The value as `layers` read it."""
        graph = self.graph
        if not self.int8:
            return _Operand(value)
        weights = np.concatenate([_array(layer.weight) for layer in layers])
        mean, reach = self.spreads[layers[0]]
        factors = smoothing_factors(reach, weights)
        value = graph.op("Mul", graph.op("Sub", value, graph.constant(mean)), graph.constant(1 / factors))
        largest = graph.op("ReduceMax", graph.op("Abs", value), axes=[-1])
        scale = graph.op("Add", graph.op("Mul", largest, graph.constant(1 / 127)), graph.constant(1e-12))
        levels = graph.op("QuantizeLinear", graph.op("Div", value, scale), *self._unit_scale())
        return _Operand(levels, scale, factors[:, None])

    def _unit_scale(self) -> tuple[str, str]:
        """A scale of 1, and the zero point of uint8."""
        return self.graph.constant(1.0), self.graph.constant(np.uint8(128))

    def _product(self, operand: _Operand, layer: nn.Linear, factor: float = 1.0) -> str:
        graph, matrix, bias = self.graph, _array(layer.weight).T * factor, _array(layer.bias) * factor
        if self.int8:
            bias = bias + self.spreads[layer].mean @ matrix
            one, middle = self._unit_scale()
            values, scales = quantize(matrix * operand.smoothing, 0, PRODUCT_LIMIT)
            inputs = [operand.value, graph.constant(values), one, graph.constant(scales[0]), middle]
            product = graph.op(
                "Mul", graph.op("MatMulIntegerToFloat", *inputs, domain=MICROSOFT), operand.token_scales
            )
        else:
            product = graph.op("MatMul", operand.value, graph.constant(matrix))
        return graph.op("Add", product, graph.constant(bias))

    def _norm(self, value: str, layer: nn.LayerNorm) -> str:
        scale, shift = (self.graph.constant(_array(weight)) for weight in (layer.weight, layer.bias))
        return self.graph.op("LayerNormalization", value, scale, shift, epsilon=layer.eps)

    def _gelu(self, value: str) -> str:
        """Spelt as onnxruntime expects, so that it runs as one kernel."""
        graph = self.graph
        erf = graph.op("Erf", graph.op("Div", value, graph.constant(2**0.5)))
        return graph.op(
            "Mul", graph.op("Mul", value, graph.op("Add", erf, graph.constant(1.0))), graph.constant(0.5)
        )

    def _pool(self, states: str) -> str:
        """The first token, or the last running sum: ReduceSum adds in an order that depends on the batch."""
        graph = self.graph
        if self.encoder.settings.pooling == "first":
            return graph.op("Gather", states, graph.constant(0), axis=1)
        return graph.op("Gather", graph.op("CumSum", states, graph.constant(1)), graph.constant(-1), axis=1)

    def _without_common_direction(self, pooled: str) -> str:
        graph = self.graph
        if self.encoder.common_direction is None:
            return pooled
        direction = graph.constant(_array(self.encoder.common_direction))
        sums = graph.op("CumSum", graph.op("Mul", pooled, direction), graph.constant(1))
        along = graph.op("Gather", sums, graph.constant([-1]), axis=1)
        return graph.op("Sub", pooled, graph.op("Mul", along, direction))


def _array(weight: torch.Tensor) -> Floats:
    return weight.detach().cpu().numpy()
