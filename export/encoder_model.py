"""An encoder's graph as an ONNX model, with the input and the output that the runtime expects."""

import onnx
from onnx import TensorProto, helper

from edgefs.model import INPUT, OUTPUT
from edgefs.onnx_graph import IR_VERSION, OPSET, Graph

MICROSOFT = "com.microsoft"


def encoder_model(graph: Graph, width: int, int8: bool) -> onnx.ModelProto:
    body = helper.make_graph(
        graph.nodes,
        "edgefs",
        [helper.make_tensor_value_info(INPUT, TensorProto.INT32, ["batch", "tokens"])],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", width])],
        graph.weights,
    )
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(MICROSOFT, 1)]
    return helper.make_model(body, opset_imports=opsets[: 1 + int8], ir_version=IR_VERSION)
