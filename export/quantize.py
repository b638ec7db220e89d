"""Weights to int8 and back."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

TABLE_LIMIT = 127
# x86 without VNNI sums two uint8 × int8 products in 16 bits: 2 · 255 · 64 fits, and more saturates.
PRODUCT_LIMIT = 64


def quantize(weights: Floats, axis: int, limit: int) -> tuple[NDArray[np.int8], Floats]:
    """Symmetric int8 within ±`limit`, with one scale for each line along `axis` (kept, of size 1)."""
    largest = np.abs(weights).max(axis=axis, keepdims=True)
    scales = np.where(largest > 0, largest / limit, 1).astype(np.float32)
    return np.round(weights / scales).astype(np.int8), scales
