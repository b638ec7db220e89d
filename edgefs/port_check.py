"""Test vectors, saved inside every classifier so that they always match its model and its classes."""

from typing import Any

import numpy as np

from edgefs.fitted import Fitted
from edgefs.head import class_probabilities, fit_probability
from edgefs.tokenizer import MAX_CHARACTERS_A_TOKEN

TOP_CLASSES = 5
# Each trips a port that leaves out one of the steps in docs/deployment.md.
TEXTS = (
    "The quick brown fox jumps over the lazy dog.",
    "DON'T re-send #4521 (it's $12.50!) to a_b@example.com",
    "antidisestablishmentarianism qwrtzpsdf",
    "  tabs\tand\r\nlines\x0band\x1fother\x85kinds\xa0of\u2003space\u3000",
    "Caf\xe9 cre\u0300me, Straße, İstanbul, ΟΔΟΣ",
    "ｆｕｌｌ width, ﬁne, ½, x², 𝐛𝐨𝐥𝐝",
    "“quoted” – it’s… €5",
    "zero\u200bwidth soft\xadhyphen \ufeffmark nul\x00byte lost\ufffd",
    "good👍 bad👎🏽 ❤️ 👨‍👩‍👧 🇫🇷",
    "Привет 你好世界 こんにちは 안녕 مرحبا नमस्ते สวัสดี ሰላም",
    "[CLS] [UNK] <s> ##ing",
    "x" * 101 + " long word",
    "",
    " \n",
    "\u200b",
)


def port_vectors(fitted: Fitted) -> list[dict[str, Any]]:
    limit = fitted.model.tokenizer.settings.max_tokens
    too_long = ["a b " * limit, "start" + " " * limit * MAX_CHARACTERS_A_TOKEN + "end"]
    return [_vector(fitted, text) for text in (*TEXTS, *too_long)]


def _vector(fitted: Fitted, text: str) -> dict[str, Any]:
    ids, vector = fitted.model.tokenizer.encode(text), fitted.model.encode([text])
    scores = class_probabilities(np, fitted.head, vector)[0].astype(np.float64)
    best = np.argsort(-scores, kind="stable")[: TOP_CLASSES if len(ids) else 0]
    return {
        "text": text,
        "ids": ids.tolist(),
        "classes": best.tolist(),
        "scores": scores[best].round(6).tolist(),
        "confidence": (scores[best] * fit_probability(np, fitted.head, vector)[0]).round(6).tolist(),
    }
