"""A small builder of ONNX graphs. Importing it imports onnx, so only code that saves does."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

OPSET = 17
# The oldest that carries that opset, so that older mobile runtimes open the files.
IR_VERSION = 8


class Graph:
    """Collects nodes and weights. Values are named by strings, as in ONNX."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def weight(self, name: str, value: ArrayLike) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.weights.append(numpy_helper.from_array(array, name))
        return name

    def constant(self, value: ArrayLike) -> str:
        return self.weight(f"{self._prefix}/constant{len(self.weights)}", value)

    def op(self, kind: str, *inputs: str, output: str = "", domain: str = "", **attributes: Any) -> str:
        output = output or f"{self._prefix}/{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output
