// An ONNX file's metadata, which onnxruntime-web does not expose.
import { PbfReader } from "pbf";

// Field numbers, from onnx.proto.
const MODEL_METADATA = 14;
const ENTRY_KEY = 1;
const ENTRY_VALUE = 2;

/** @returns {Map<string, string>} */
export function readMetadata(bytes) {
  return new PbfReader(bytes).readFields((field, metadata, reader) => {
    if (field !== MODEL_METADATA) return;
    const entry = reader.readMessage((number, parts) => (parts[number] = reader.readString()), {});
    metadata.set(entry[ENTRY_KEY], entry[ENTRY_VALUE]);
  }, new Map());
}
