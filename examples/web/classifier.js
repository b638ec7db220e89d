// A classifier file from `edgefs fit`. The encoder and the head both run inside its graph.
import CRC32 from "crc-32";
import { InferenceSession, Tensor, env } from "onnxruntime-web/wasm";

import { readMetadata } from "./metadata.js";
import { createTokenizer } from "./tokenizer.js";

const FORMAT_VERSION = 1;
const CHECKSUM_ENTRY_BYTES = 26;

// One text is too little work to share, and threads would need special headers from the server.
env.wasm.numThreads = 1;

export async function openClassifier(bytes) {
  const metadata = readMetadata(bytes);
  if (!metadata.has("edgefs.classifier")) throw new Error("It has no classes.");
  const checksum = CRC32.buf(bytes.subarray(0, -CHECKSUM_ENTRY_BYTES)) >>> 0;
  if (checksum !== parseInt(metadata.get("edgefs.crc32"), 16)) throw new Error("It is damaged.");
  const json = (key) => JSON.parse(metadata.get(`edgefs.${key}`));
  const { version, labels } = json("classifier");
  const model = json("model");
  if (Math.max(version, model.version) > FORMAT_VERSION) throw new Error("It is newer than this page.");
  const tokenize = createTokenizer(json("tokenizer"), model.tokenizer);
  const session = await InferenceSession.create(bytes);

  return {
    labels,
    release: () => session.release(),

    /** Every class, best first; none for a blank text. */
    async classify(text) {
      const ids = tokenize(text);
      if (!ids.length) return [];
      const outputs = await session.run({ input_ids: new Tensor("int32", ids, [1, ids.length]) });
      const [scores, confidence] = [outputs.scores.data, outputs.confidence.data];
      return labels
        .map((label, place) => ({ label, score: scores[place], confidence: confidence[place] }))
        .sort((first, second) => second.score - first.score);
    },
  };
}
