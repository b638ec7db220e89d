"""A model file: texts in, unit vectors out. The runtime does not know which encoder is inside."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

# onnxruntime reports to Microsoft by default, and reads this as it starts. edgefs stays off the network.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from edgefs.batching import equal_length_batches
from edgefs.checksum import verify_checksum
from edgefs.errors import EdgefsError
from edgefs.formats import check_version, tokenizer_settings
from edgefs.head import HeadSettings
from edgefs.tokenizer import ID_BYTES, Tokenizer

FORMAT_VERSION = 1
BUNDLED = Path(__file__).with_name("bundled.onnx")
INPUT, OUTPUT = "input_ids", "vector"
SETTINGS_KEY, TOKENIZER_KEY, CLASSIFIER_KEY = "edgefs.model", "edgefs.tokenizer", "edgefs.classifier"
# Small enough for a batch's activations to stay in a core's cache.
BATCH_TOKENS = 1024
# An ONNX weight names a file for the runtime to read under the key "location". This finds that key at any
# depth, after its length byte: 8, or the 0 that ends a padded 8. JSON metadata can hold neither byte.
_EXTERNAL_DATA = re.compile(rb"location(?<=[\x00\x08]location)")


class Model:
    """An encoder with its tokeniser and its head's settings. Safe to share between threads."""

    def __init__(self, content: bytes, source: str | Path = "model") -> None:
        self.content = content
        self.source = source
        verify_checksum(content, source)
        if _EXTERNAL_DATA.search(content):
            raise EdgefsError(f"{source}: keeps weights in other files; an edgefs model is one file")
        try:
            self._session = _open_session(content)
            self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
            if SETTINGS_KEY not in self.metadata:
                raise EdgefsError(f"{source}: an ONNX file, but not one that `edgefs export` wrote")
            if CLASSIFIER_KEY in self.metadata:
                raise EdgefsError(
                    f"{source}: a fitted classifier, not a model. It takes the place of the examples: "
                    f"edgefs classify {source} queries.jsonl, or Classifier.load in Python"
                )
            settings = json.loads(self.metadata[SETTINGS_KEY])
            check_version(source, "model", settings["version"], FORMAT_VERSION)
            self.tokenizer = Tokenizer(
                self.metadata[TOKENIZER_KEY], tokenizer_settings(settings["tokenizer"])
            )
            self.head = HeadSettings(**settings["head"])
            self.width: int = settings["width"]
            if self._run(bytes(ID_BYTES), 1).shape != (1, self.width):
                raise ValueError("the graph does not match its settings")
        except EdgefsError:
            raise
        except Exception as error:  # onnxruntime and tokenizers have no common base class.
            raise EdgefsError(f"{source}: not an edgefs model, or cut short or damaged") from error

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Model":
        """Open a model file, or the bundled one."""
        file = BUNDLED if path is None else Path(path)
        if file.is_dir():
            raise EdgefsError(f"{file}: is a folder; `edgefs export {file}` makes a model of a checkpoint")
        return cls(file.read_bytes(), file)

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes, str | Path]]:
        return Model, (self.content, self.source)

    def __repr__(self) -> str:
        return f"<Model from {self.source}>"

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width) unit vectors; zero for a blank text."""
        return self.encode_packed(self.tokenizer.pack(texts)[0])

    def encode_packed(self, packed: Sequence[bytes]) -> NDArray[np.float32]:
        if len(packed) == 1 and packed[0]:  # Sorting would take longer than the encoder does.
            return self._run(packed[0], 1)
        vectors = np.zeros((len(packed), self.width), np.float32)
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // ID_BYTES
        for rows in equal_length_batches(lengths, BATCH_TOKENS):
            vectors[rows] = self._run(b"".join(map(packed.__getitem__, rows.tolist())), len(rows))
        return vectors

    def _run(self, ids: bytes, count: int) -> NDArray[np.float32]:
        return self._session.run([OUTPUT], {INPUT: np.frombuffer(ids, np.int32).reshape(count, -1)})[0]


def _open_session(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Threads take whole batches instead: that scales better, and nothing spins while idle.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # Its fallback would print a failure to standard output, then try the CPU again.
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
