"""A classifier as one ONNX file: its model, with the head appended to the graph. See docs/formats.md."""

import json
import os
from base64 import b64decode, b64encode
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from edgefs import protobuf
from edgefs.atomic import atomic_write
from edgefs.checksum import CHECKSUM_KEY, verify_checksum, with_checksum
from edgefs.errors import EdgefsError
from edgefs.fitted import Fitted
from edgefs.formats import check_version
from edgefs.head import Head
from edgefs.model import CLASSIFIER_KEY, Model
from edgefs.port_check import port_vectors
from edgefs.support_set import SupportClass, SupportSet

FORMAT_VERSION = 1
SUPPORT_KEY, TEST_VECTORS_KEY = "edgefs.support", "edgefs.test_vectors"
OWN_KEYS = (CLASSIFIER_KEY, SUPPORT_KEY, TEST_VECTORS_KEY, CHECKSUM_KEY)
HEAD_PREFIX = "edgefs.head"
MAX_BYTES = 2**31 - 1  # protobuf's limit.
# The tag of ONNX's first field. It is a backspace, which starts no text file.
ONNX_START = b"\x08"


def is_classifier_file(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is meant as a classifier, not as examples. Never reads from a pipe.

    True of any ONNX file, so that loading it can say what is wrong with a model or a damaged classifier.
    """
    file = Path(path)
    if file.suffix.lower() == ".onnx":
        return True
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(1) == ONNX_START


def write_classifier(path: Path, fitted: Fitted, label_names: bool, keep_text: bool) -> None:
    from edgefs.head_graph import head_graph

    head = head_graph(fitted.head, HEAD_PREFIX)
    (encoder,) = protobuf.read_parts(fitted.model.content, protobuf.MODEL_GRAPH)
    described = {
        "version": FORMAT_VERSION,
        "labels": [known.label for known in fitted.support.classes],
        "label_names": label_names,
        "head_bytes": len(head),
    }
    metadata = {
        CLASSIFIER_KEY: described,
        SUPPORT_KEY: [_class_fields(known, keep_text) for known in fitted.support.classes],
        TEST_VECTORS_KEY: port_vectors(fitted),
    }
    entries = b"".join(protobuf.metadata_entry(key, json.dumps(value)) for key, value in metadata.items())
    content = with_checksum(_model_with_graph(fitted.model.content, b"".join([encoder, head])) + entries)
    if len(content) > MAX_BYTES:
        raise EdgefsError(f"{path}: {len(content) / 1e9:.1f} GB is too much for ONNX; use fewer examples")
    with atomic_write(path) as file:
        file.write(content)


def read_classifier(path: Path) -> tuple[Fitted, bool]:
    """The fitted state, and whether label names count as examples."""
    content = path.read_bytes()
    has_checksum = verify_checksum(content, path)
    try:
        metadata = {
            protobuf.read_text(entry, protobuf.ENTRY_KEY): entry
            for entry in protobuf.read_parts(content, protobuf.MODEL_METADATA)
        }
        if CLASSIFIER_KEY not in metadata:
            Model(content, path)
            raise EdgefsError(
                f"{path}: a model, not a classifier: it has no classes. "
                f"Give it examples: edgefs fit support.jsonl --model {path} --out classifier.onnx"
            )
        described = json.loads(protobuf.read_text(metadata[CLASSIFIER_KEY], protobuf.ENTRY_VALUE))
        check_version(path, "classifier", described["version"], FORMAT_VERSION)
        if not has_checksum:
            raise ValueError("no checksum")
        (graph,) = protobuf.read_parts(content, protobuf.MODEL_GRAPH)
        head_start = len(graph) - described["head_bytes"]
        model = Model(_model_with_graph(content, graph[:head_start]), path)
        stored = json.loads(protobuf.read_text(metadata[SUPPORT_KEY], protobuf.ENTRY_VALUE))
        classes = [_read_class(*pair, model.width) for pair in zip(described["labels"], stored, strict=True)]
        head = _read_head(graph[head_start:], model.width, len(classes))
        return Fitted(model, SupportSet.of(classes).named(model.encode), head), described["label_names"]
    except EdgefsError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise EdgefsError(f"{path}: not an edgefs classifier, or cut short or damaged") from error


def _model_with_graph(content: bytes, graph: protobuf.Bytes) -> bytes:
    """`content` with another graph, and without a classifier's metadata."""
    return b"".join(
        protobuf.field(number, graph if number == protobuf.MODEL_GRAPH else value)
        for number, value in protobuf.read_fields(content)
        if number != protobuf.MODEL_METADATA
        or isinstance(value, int)
        or protobuf.read_text(value, protobuf.ENTRY_KEY) not in OWN_KEYS
    )


def _class_fields(known: SupportClass, keep_text: bool) -> dict[str, Any]:
    vectors = b64encode(known.vectors.astype("<f4").tobytes()).decode()
    return {"vectors": vectors, "texts": known.texts if keep_text else [None] * len(known.texts)}


def _read_class(label: Any, stored: dict[str, Any], width: int) -> SupportClass:
    texts = tuple(stored["texts"])
    vectors = np.frombuffer(b64decode(stored["vectors"]), "<f4").reshape(len(texts), width)
    return SupportClass(label, vectors, texts)


def _read_head(graph: memoryview, width: int, ways: int) -> Head:
    """The saved head and not a new fit, so that Python answers as the graph does, whatever its version."""
    tensors = {
        protobuf.read_text(tensor, protobuf.TENSOR_NAME): tensor
        for tensor in protobuf.read_parts(graph, protobuf.GRAPH_WEIGHT)
    }

    def weight(name: str) -> Any:
        tensor = tensors[f"{HEAD_PREFIX}/{name}"]
        shape = [
            int(size) for number, size in protobuf.read_fields(tensor) if number == protobuf.TENSOR_SHAPE
        ]
        return np.frombuffer(b"".join(protobuf.read_parts(tensor, protobuf.TENSOR_DATA)), "<f4").reshape(
            shape
        )

    head = Head(**{field.name: weight(field.name) for field in fields(Head)})
    if not head.transform.shape == head.prototypes.shape == (width, ways):
        raise ValueError("the head does not match the labels")
    return head
