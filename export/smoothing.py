"""Evening out a layer's inputs before they are rounded to int8, after SmoothQuant (Xiao et al., ICML 2023).

A few of BERT's dimensions are tens of times as large as the rest, and would leave them only a few levels.
Each dimension is centred and divided by a factor; the bias and the weights make up for both.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from edgefs.export.quantize import Floats
from edgefs.train.encoder import Encoder


class Spread(NamedTuple):
    """Of each input dimension: its mean, and the farthest that a value lies from it."""

    mean: Floats
    reach: Floats


def input_spreads(encoder: Encoder, texts: Sequence[str]) -> dict[nn.Module, Spread]:
    """Of each linear layer, on `texts`."""
    batches: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2)
        batches[layer].append(
            torch.stack([rows.sum(0), torch.full_like(rows[0], len(rows)), *rows.aminmax(dim=0)])
        )

    hooks = [m.register_forward_pre_hook(record) for m in encoder.modules() if isinstance(m, nn.Linear)]
    encoder.encode(texts)
    for hook in hooks:
        hook.remove()
    spreads = {}
    for layer, figures in batches.items():
        sums, counts, lows, highs = torch.stack(figures, dim=1).cpu().numpy()
        mean = sums.sum(0) / counts.sum(0)
        spreads[layer] = Spread(mean, np.maximum(highs.max(0) - mean, mean - lows.min(0)))
    return spreads


def smoothing_factors(reach: Floats, weights: Floats) -> Floats:
    """For (outputs, inputs) weights. No reach counts as below the median: other texts may go further."""
    largest = np.abs(weights).max(axis=0)
    return np.sqrt(reach.clip(np.median(reach)) / largest.clip(np.median(largest)))
