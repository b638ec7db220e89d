"""SmoothQuant (Xiao et al., ICML 2023): evening out a layer's inputs before they are rounded to int8.

A few of BERT's dimensions are tens of times as large as the rest, and would leave them only a few levels.
Dividing an input dimension by a factor and multiplying its weights by the same changes no product.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from edgefs.export.quantize import Floats
from edgefs.train.encoder import Encoder


def input_ranges(encoder: Encoder, texts: Sequence[str]) -> dict[nn.Module, Floats]:
    """The largest value that each input dimension of each linear layer takes on `texts`."""
    ranges: dict[nn.Module, Floats] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        largest = inputs[0].abs().flatten(0, -2).amax(0).cpu().numpy()
        ranges[layer] = np.maximum(ranges.get(layer, 0), largest)

    hooks = [m.register_forward_pre_hook(record) for m in encoder.modules() if isinstance(m, nn.Linear)]
    encoder.encode(texts)
    for hook in hooks:
        hook.remove()
    return ranges


def smoothing_factors(input_range: Floats, weights: Floats) -> Floats:
    """For (outputs, inputs) weights. No range counts as below the median: other texts may reach further."""
    weight_range = np.abs(weights).max(axis=0)
    return np.sqrt(input_range.clip(np.median(input_range)) / weight_range.clip(np.median(weight_range)))
