"""t-SNE (van der Maaten and Hinton, 2008): a plane in which near points stay near.

Exact, so quadratic in the points: give it a sample.
"""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]

MAX_PERPLEXITY = 25
STEPS, EXAGGERATED_STEPS, EXAGGERATION = 400, 100, 4


def tsne(points: Points, start: Points) -> Points:
    """(points, 2) positions, found by moving on from `start`, whose orientation they tend to keep."""
    affinities = _affinities(points)
    positions = start * (1e-2 / (start.std() + 1e-9))
    velocity = np.zeros_like(positions)
    rate = len(points) / EXAGGERATION
    for step in range(STEPS):
        kernel = 1 / (1 + _squared_distances(positions))
        np.fill_diagonal(kernel, 0)
        pull = (
            affinities * (EXAGGERATION if step < EXAGGERATED_STEPS else 1) - kernel / kernel.sum()
        ) * kernel
        velocity = 0.8 * velocity - rate * (pull.sum(axis=1, keepdims=True) * positions - pull @ positions)
        positions = positions + velocity
    return positions


def principal_plane(points: Points) -> Points:
    """(points, 2) the first two principal components."""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]


def _affinities(points: Points) -> Points:
    """The paper's P. Each point's Gaussian is narrowed, by bisection, until it has the perplexity."""
    distances = _squared_distances(points)
    np.fill_diagonal(distances, 1e9)
    distances -= distances.min(axis=1, keepdims=True)
    entropy = np.log(np.clip(len(points) / 3, 1, MAX_PERPLEXITY))
    log_precision = np.full((len(points), 1), 3, np.float32)
    for halving in range(12):
        near = np.exp(-distances * np.exp(log_precision))
        near /= near.sum(axis=1, keepdims=True)
        too_wide = -(near * np.log(near + 1e-30)).sum(axis=1, keepdims=True) > entropy
        log_precision += np.where(too_wide, 4, -4) / 2**halving
    return (near + near.T) / (2 * len(points))


def _squared_distances(points: Points) -> Points:
    squares = (points * points).sum(axis=1)
    return np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)
