"""A fitted head as ONNX nodes: `class_probabilities` and `fit_probability`, for use without Python."""

from onnx import GraphProto, TensorProto, helper

from edgefs.head import TINY, Head
from edgefs.model import OUTPUT
from edgefs.onnx_graph import Graph

SCORES, CONFIDENCE = "scores", "confidence"


def head_graph(head: Head, prefix: str) -> bytes:
    """What to append to an encoder's graph. Each field of `head` is a weight named `prefix`/field.

    The encoder chooses the opset, so every operator here is one that has not changed since opset 13.
    """
    graph = Graph(prefix)
    op = graph.op
    weight = {name: graph.weight(f"{prefix}/{name}", value) for name, value in vars(head).items()}
    last_axis = graph.constant([-1])

    moved = op("Add", op("MatMul", OUTPUT, weight["transform"]), weight["offset"])
    floor = op("Add", op("Mul", weight["softening"], weight["softening"]), graph.constant(TINY))
    length = op("Sqrt", op("Add", op("ReduceSum", op("Mul", moved, moved), last_axis), floor))
    shared = op("Mul", op("ReduceSum", moved, last_axis), weight["reference_shared"])
    cosines = op("Div", op("Add", op("Mul", moved, weight["reference_own"]), shared), length)
    op("Softmax", op("Mul", cosines, weight["temperature"]), output=SCORES)

    similarities = op("MatMul", OUTPUT, weight["prototypes"])
    nearest = op("GatherElements", similarities, op("ArgMax", similarities, axis=1), axis=1)
    fits = op("Sigmoid", op("Add", op("Mul", nearest, weight["fit_slope"]), weight["fit_bias"]))
    op("Mul", SCORES, fits, output=CONFIDENCE)

    shape = ["batch", head.transform.shape[1]]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in (SCORES, CONFIDENCE)]
    return GraphProto(node=graph.nodes, initializer=graph.weights, output=outputs).SerializeToString()
