"""The BiLSTM encoder as an ONNX graph, in float or int8.

The graph is written by hand: torch's exporter and `quantize_dynamic` would leave a text's result
depending on its batch. `edgefs.train.from_model` reads the named weights back.
"""

import numpy as np
import onnx
from onnx import TensorProto

from edgefs.export.encoder_model import MICROSOFT, encoder_model
from edgefs.export.quantize import PRODUCT_LIMIT, TABLE_LIMIT, Floats, quantize
from edgefs.model import INPUT, OUTPUT
from edgefs.onnx_graph import Graph
from edgefs.train.bilstm import HIDDEN_LIMIT, INPUT_LIMIT, BiLstmEncoder
from edgefs.train.from_model import GATE_ORDER

# DynamicQuantizeLSTM scales its inputs, and its states at each step, by their range over the whole
# batch. Two more columns and two more units, held at either extreme and feeding nothing, pin the range.
PINS = 2
SATURATING_BIAS = 30.0


def bilstm_graph(encoder: BiLstmEncoder, int8: bool) -> onnx.ModelProto:
    return _Builder(encoder, int8).build()


class _Builder:
    def __init__(self, encoder: BiLstmEncoder, int8: bool) -> None:
        self.graph = Graph("encoder")
        self.settings, self.width, self.int8 = encoder.settings, encoder.width, int8
        self.weights = {name: value.cpu().numpy() for name, value in encoder.state_dict().items()}
        self.pins = PINS if int8 else 0

    def build(self) -> onnx.ModelProto:
        graph = self.graph
        words = self._words(graph.op("Transpose", INPUT))  # (tokens, batch, table width)
        states = graph.op("Transpose", self._without_pins(self._lstm(words)), perm=[2, 0, 1, 3])
        states = graph.op("Reshape", states, graph.constant([0, 0, -1]))  # (batch, tokens, 2 · units)
        graph.op("LpNormalization", self._pool(words, states), output=OUTPUT)
        return encoder_model(graph, self.width, self.int8)

    def _words(self, ids: str) -> str:
        graph, table = self.graph, self.weights["table.weight"]
        if not self.int8:
            return graph.op("Gather", graph.weight("table", table), ids)
        values, scales = quantize(table, 1, TABLE_LIMIT)
        rows = graph.op("Gather", graph.weight("table", np.pad(values, [(0, 0), (0, PINS)])), ids)
        row_scales = graph.op("Gather", graph.weight("table.scale", scales), ids)
        words = graph.op("Mul", graph.op("Cast", rows, to=TensorProto.FLOAT), row_scales)
        largest = scales[values.any(axis=1)].max() * TABLE_LIMIT  # A zero row's scale means nothing.
        pins = np.append(np.zeros(table.shape[1]), [largest, -largest * 128 / 127])
        return graph.op("Add", words, graph.constant(pins))

    def _lstm(self, words: str) -> str:
        """(tokens, 2, batch, units)"""
        graph, units = self.graph, self.settings.units + self.pins

        def gates(name: str) -> Floats:  # (2, 4, units, ...)
            both = np.stack([self.weights[f"{way}.{name}_l0"] for way in ("ahead", "behind")])
            split = both.reshape(2, 4, self.settings.units, *both.shape[2:])[:, GATE_ORDER]
            return np.pad(split, [(0, 0), (0, 0)] + [(0, self.pins)] * (split.ndim - 2))

        bias = gates("bias_ih") + gates("bias_hh")
        if self.int8:  # Open gates and a full cell input: no unit's state can grow faster than these.
            bias[:, :, -PINS:] = SATURATING_BIAS
            bias[:, 3, -1] = -SATURATING_BIAS
        bias_name = graph.weight("lstm.bias", np.pad(bias.reshape(2, -1), [(0, 0), (0, 4 * units)]))
        matrices = {
            "lstm.input": gates("weight_ih").reshape(2, 4 * units, -1),
            "lstm.recurrent": gates("weight_hh").reshape(2, 4 * units, -1),
        }
        shape = {"hidden_size": units, "direction": "bidirectional"}
        if not self.int8:
            names = [graph.weight(name, matrix) for name, matrix in matrices.items()]
            return graph.op("LSTM", words, *names, bias_name, **shape)  # type: ignore[arg-type]
        names, scaling = [], []
        for name, matrix in matrices.items():
            values, scales = quantize(matrix.mT, 1, PRODUCT_LIMIT)
            names.append(graph.weight(name, values))
            zeros = graph.constant(np.zeros((2, 4 * units), np.int8))
            scaling += [graph.weight(f"{name}.scale", scales[:, 0]), zeros]
        inputs = [words, *names, bias_name, "", "", "", "", *scaling]
        return graph.op("DynamicQuantizeLSTM", *inputs, domain=MICROSOFT, **shape)  # type: ignore[arg-type]

    def _pool(self, words: str, states: str) -> str:
        graph, settings = self.graph, self.settings
        scores = graph.op("MatMul", states, graph.weight("word_scores", self.weights["word_scores.weight"].T))
        weights = graph.op("Softmax", graph.op("Transpose", scores, perm=[0, 2, 1]))  # (batch, heads, tokens)
        pooled = []
        if settings.pooling != "states":
            by_text = graph.op("Transpose", words, perm=[1, 0, 2])
            pooled.append(self._without_pins(graph.op("MatMul", weights, by_text)))
        if settings.pooling != "words":
            pooled.append(graph.op("MatMul", weights, states))
        flat = graph.op("Flatten", graph.op("Concat", *pooled, axis=2))
        return self._mixer(flat) if settings.pooling == "mixed" else flat

    def _without_pins(self, value: str) -> str:
        if not self.int8:
            return value
        start, end, axis = (self.graph.constant([number]) for number in (0, -PINS, -1))
        return self.graph.op("Slice", value, start, end, axis)

    def _mixer(self, pooled: str) -> str:
        graph = self.graph
        ones = np.ones(self.weights["mixer.hidden.weight"].shape[1])
        normed = graph.op("LayerNormalization", pooled, graph.constant(ones))
        inputs = self._clip(normed, -INPUT_LIMIT, INPUT_LIMIT)
        hidden = self._clip(self._linear(inputs, "mixer.hidden"), 0.0, HIDDEN_LIMIT)
        return graph.op("Add", self._linear(inputs, "mixer.direct"), self._linear(hidden, "mixer.output"))

    def _clip(self, value: str, low: float, high: float) -> list[str]:
        """The clipped value, and in int8 its fixed scale and zero point: quantising is what clips it."""
        graph = self.graph
        if not self.int8:
            return [graph.op("Clip", value, graph.constant(low), graph.constant(high))]
        step = (high - low) / 255
        scale, zero = graph.constant(step), graph.constant(np.uint8(round(-low / step)))
        return [graph.op("QuantizeLinear", value, scale, zero), scale, zero]

    def _linear(self, inputs: list[str], name: str) -> str:
        graph, matrix = self.graph, self.weights[f"{name}.weight"].T
        bias = (
            [graph.weight(f"{name}.bias", b)] if (b := self.weights.get(f"{name}.bias")) is not None else []
        )
        if not self.int8:
            return graph.op("Gemm", inputs[0], graph.weight(name, matrix), *bias)
        value, scale, zero = inputs
        values, scales = quantize(matrix, 0, PRODUCT_LIMIT)
        operands = [value, graph.weight(name, values), scale, graph.weight(f"{name}.scale", scales[0]), zero]
        return graph.op("MatMulIntegerToFloat", *operands, "", *bias, domain=MICROSOFT)
