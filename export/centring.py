"""Taking from a transformer's vectors the direction that they all share.

Raw BERT puts every text in a narrow cone, where unrelated ones have a cosine of 0.7. The head's confidence
expects them near 0.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from edgefs.evaluation import Vectors
from edgefs.head import normalize
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.transformer import TransformerEncoder

# Most sentence transformers' mean vector is about half this long. They are left as their authors made them.
MAX_MEAN_LENGTH = 0.5


def centred(checkpoint: Checkpoint, unrelated_texts: Sequence[str]) -> Checkpoint:
    """The checkpoint, or if it needs centring a centred one that shares its weights."""
    if checkpoint.fixed_head or not isinstance(checkpoint.encoder, TransformerEncoder):
        return checkpoint
    mean = checkpoint.encoder.encode(unrelated_texts).mean(axis=0)
    if np.linalg.norm(mean) <= MAX_MEAN_LENGTH:
        return checkpoint
    direction = normalize(np, mean)

    def without_direction(vectors: Vectors) -> Vectors:
        return normalize(np, vectors - np.outer(vectors @ direction, direction))

    encoder = copy.copy(checkpoint.encoder)
    encoder.common_direction = torch.tensor(direction, device=encoder.device)
    validation = checkpoint.validation
    if validation:
        vectors, names = without_direction(validation.vectors), without_direction(validation.names)
        validation = replace(validation, vectors=vectors, names=names)
    return replace(checkpoint, encoder=encoder, validation=validation)
