"""From a checkpoint to one ONNX file. Needs the `train` extra."""
