"""Batches of texts of equal length.

With no padding, a text goes through exactly the same arithmetic whatever its neighbours are, so its
answer cannot depend on its batch.
"""

from collections.abc import Iterator

import numpy as np

from edgefs.episodes import Rows


def equal_length_batches(lengths: Rows, max_tokens: int) -> Iterator[Rows]:
    """Yield row indices of one length and at most `max_tokens` in all. Empty texts are in no batch."""
    order = np.argsort(lengths, kind="stable")
    distinct, starts = np.unique(lengths[order], return_index=True)
    for length, rows in zip(distinct.tolist(), np.split(order, starts)[1:], strict=True):
        if length:
            size = max(1, max_tokens // length)
            for start in range(0, len(rows), size):
                yield rows[start : start + size]
