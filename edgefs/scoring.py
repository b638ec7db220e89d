"""Any number of texts through the encoder and the head, in flat memory and on several threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgefs.evaluation import Vectors
from edgefs.fitted import Fitted
from edgefs.head import Head, class_probabilities, fit_probability, transformed

# Texts a thread takes at once: enough to fill batches of every length.
CHUNK_TEXTS = 4096
# Scores held at once, so that memory stays flat however many classes there are.
BLOCK_SCORES = 1 << 17
LEAST_FIT = np.float32(1e-9)  # Leaves a confidence of exactly 0 to blank texts.

# Arrays with one row a query.
Results = tuple[NDArray[Any], ...]
Scorer = Callable[[Head, Vectors], Results]


def best_class(head: Head, queries: Vectors) -> Results:
    """No step after the transform changes the classes' order, so none is taken."""
    return (transformed(head, queries).argmax(axis=1),)


def probabilities(head: Head, queries: Vectors) -> Results:
    return (class_probabilities(np, head, queries),)


def top_classes(count: int, head: Head, queries: Vectors) -> Results:
    """The best classes, and the confidence in each."""
    chances = class_probabilities(np, head, queries)
    if count == 1:
        top, chances = chances.argmax(axis=1, keepdims=True), chances.max(axis=1, keepdims=True)
    else:
        top = np.argsort(-chances, axis=1, kind="stable")[:, :count]
        chances = np.take_along_axis(chances, top, axis=1)
    return top, chances * np.maximum(fit_probability(np, head, queries), LEAST_FIT)


def score_texts(
    fitted: Fitted, texts: list[str], scorer: Scorer, threads: int
) -> tuple[Results, list[int], int]:
    """What `scorer` gives for every text, the rows of blank texts, and how many texts were cut."""
    block = BLOCK_SCORES // len(fitted.classes)
    if len(texts) <= min(block, CHUNK_TEXTS):
        vectors, blank, cut = _encode(fitted, texts, 0)
        return scorer(fitted.head, vectors), blank, cut

    no_rows = scorer(fitted.head, fitted.model.encode([]))
    results = tuple(np.empty((len(texts), *part.shape[1:]), part.dtype) for part in no_rows)

    def fill(start: int) -> tuple[list[int], int]:
        vectors, blank, cut = _encode(fitted, texts[start : start + CHUNK_TEXTS], start)
        for first in range(0, len(vectors), block):
            for result, part in zip(
                results, scorer(fitted.head, vectors[first : first + block]), strict=True
            ):
                result[start + first : start + first + len(part)] = part
        return blank, cut

    with ThreadPoolExecutor(threads) as pool:
        # Another thread would get a heap of its own, so one thread means this one.
        each = pool.map if threads > 1 and len(texts) > CHUNK_TEXTS else map
        blanks, cuts = zip(*each(fill, range(0, len(texts), CHUNK_TEXTS)), strict=True)
    return results, [row for rows in blanks for row in rows], sum(cuts)


def _encode(fitted: Fitted, texts: list[str], first_row: int) -> tuple[Vectors, list[int], int]:
    packed, cut = fitted.model.tokenizer.pack(texts)
    blank = [] if all(packed) else [row for row, ids in enumerate(packed, first_row) if not ids]
    return fitted.model.encode_packed(packed), blank, cut
