"""TART's head (Lei et al., ACL 2023), damped and whitened so that it holds for any ways and shots.

With prototypes P and references R, the transform is W = Pᵀ(PPᵀ + αI)⁻¹R and a query q scores
cos(qW, r_c). Every function takes its array library as `xp`, numpy or torch, and any leading batch
axes: the device, training and calibration all run this one definition.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

# A numpy array or a torch tensor; and a float, or a tensor while it is being learnt.
Array = Any
Scalar = Any

TINY = 1e-12
REFINEMENT_STEPS = 15
# Refining reads every example at each step. Past either size the head is the closed form alone.
MAX_REFINED_EXAMPLES, MAX_REFINED_SCORES = 20_000, 3_000_000


@dataclass(frozen=True)
class HeadSettings:
    """What `edgefs export` calibrates for an encoder. N is the number of classes, K their mean size."""

    # α = damping · N^damping_by_ways · K^damping_by_shots. Zero is the paper's plain pseudo-inverse.
    damping: Scalar = 1.0
    damping_by_ways: Scalar = 0.0
    damping_by_shots: Scalar = 0.0
    # The within-class scatter S counts as Σ = I + whitening · S · (examples + 1)^whitening_by_examples.
    whitening: Scalar = 1.0
    whitening_by_examples: Scalar = -0.3
    # The share of the mean prototype that is taken off every vector, at large N · K.
    centring: Scalar = 0.3
    # How many examples a class's name counts for, if the examples bear the names out.
    name_weight: Scalar = 1.0
    name_trust: Scalar = 1.0
    name_trust_by_agreement: Scalar = 10.0
    # W is refined on the examples, at this temperature (zero: not at all), and held near the closed form
    # with a strength of anchor · exp(anchor_by_cohesion · cohesion): loose classes have stray examples.
    refinement: Scalar = 7.0
    anchor: Scalar = 1.0
    anchor_by_cohesion: Scalar = -5.0
    # Added to the length of qW, so that a query far from every prototype scores near 0 for all.
    softening: Scalar = 0.5
    # Scores are multiplied by temperature · N^… · K^… · exp(temperature_by_cohesion · cohesion).
    temperature: Scalar = 10.0
    temperature_by_ways: Scalar = 0.0
    temperature_by_shots: Scalar = 0.2
    temperature_by_cohesion: Scalar = 0.0
    # The cosine between two texts of one class, before the support set says otherwise.
    cohesion_prior: Scalar = 0.3
    # The log-odds that some class fits the query: linear in its best cosine to a prototype, in the cosine
    # that a member of a class would have, and in log N.
    fit_bias: Scalar = 1.0
    fit_by_similarity: Scalar = 15.0
    fit_by_expected: Scalar = -10.0
    fit_by_ways: Scalar = 0.0
    # The unit vector towards which the encoder sends gibberish, and how much of it is taken off that cosine.
    gibberish: Sequence[float] = ()
    gibberish_weight: Scalar = 0.3
    # ρ, the mean cosine between two rows of the reference layer.
    reference_cosine: Scalar = 0.0


@dataclass(frozen=True)
class Support:
    """What the head needs to know of a support set, whatever its size. N classes, D dimensions."""

    sums: Array  # (N, D) sum of each class's unit vectors
    counts: Array  # (N, 1) examples a class
    names: Array  # (N, D) unit vector of each class's name; zero where the name says nothing
    gram: Array | None  # (D, D) XᵀX over all examples; None turns whitening off
    examples: Array | None = None  # (examples, D) X, in any order; None turns refining off


@dataclass(frozen=True)
class Head:
    """A fitted head. Scoring is two matrix products and a few steps on their (queries, N) results."""

    transform: Array  # (D, N) W
    offset: Array  # (1, N) −μW, for the centre μ
    prototypes: Array  # (D, N) unit class means, for judging whether any class fits
    reference_own: Scalar  # R = reference_own · I + reference_shared · 11ᵀ
    reference_shared: Scalar
    softening: Scalar
    temperature: Array  # (1, 1)
    fit_slope: Scalar
    fit_bias: Array  # (1, 1)


def normalize(xp: ModuleType, rows: Array) -> Array:
    return rows / xp.sqrt(_dot(rows, rows) + TINY)


def reference_rows(ways: int, cosine: Scalar) -> tuple[Scalar, Scalar]:
    """(a, b) such that R = aI + b11ᵀ has RRᵀ = (1 − ρ)I + ρ11ᵀ: the learnt layer, for any N."""
    floor = -0.5 / ways  # RRᵀ is singular at ρ = −1/(N − 1).
    cosine = (cosine + floor + abs(cosine - floor)) / 2  # The larger, for floats and tensors alike.
    own = (1 - cosine) ** 0.5
    return own, ((1 + (ways - 1) * cosine) ** 0.5 - own) / ways


def damped_inverse(xp: ModuleType, prototypes: Array, whitened: Array, damping: Scalar) -> Array:
    """Σ⁻¹Pᵀ(PΣ⁻¹Pᵀ + αI)⁻¹, (D, N), given P and `whitened` = PΣ⁻¹."""
    gram = prototypes @ whitened.mT
    if isinstance(damping, float) and damping == 0:
        return whitened.mT @ xp.linalg.pinv(gram, hermitian=True)
    return xp.linalg.solve(gram + damping * _eye_like(xp, gram), whitened).mT


def name_weights(xp: ModuleType, support: Support, settings: HeadSettings) -> Array:
    """(N, 1) how many examples each name counts for.

    Names such as people's or colours read as words and say nothing. They give themselves away by lying
    no nearer to their own class's examples than to the other classes'.
    """
    named = _dot(support.names, support.names)
    examples = normalize(xp, support.sums)
    examples = examples - examples.mean(axis=-2, keepdims=True)
    agreement = _total(_dot(support.names, examples)) / (_total(named * (support.counts > 0)) + TINY)
    trust = _sigmoid(xp, settings.name_trust + settings.name_trust_by_agreement * agreement)
    return named * settings.name_weight * trust


def cohesion(sums: Array, support: Support, weights: Array, prior: Scalar) -> Array:
    """(1, 1) mean cosine between two texts of one class; the prior counts as two pairs."""
    squares = support.counts + weights**2
    pairs = _total((support.counts + weights) ** 2 - squares)
    return ((_total(_dot(sums, sums) - squares) + 2 * prior) / (pairs + 2)).clip(0.01, 1)


def is_refinable(examples: int, ways: int) -> bool:
    return 0 < examples <= MAX_REFINED_EXAMPLES and examples * ways <= MAX_REFINED_SCORES


def refined(
    xp: ModuleType, start: Array, rows: Array, weights: Array, sums: Array, sizes: Array, anchor: Scalar
) -> Array:
    """Descend the cross-entropy of the weighted `rows` from `start`, (D, N), plus anchor · |W − start|² / 2.

    Class means alone cannot place the border between close classes, however many examples there are.
    The steps are Nesterov's, scaled by a bound on the curvature, so there is no rate to choose.
    The classes' `sizes` go into the logits, so that W itself does not learn to favour the large ones.
    """
    weighted = (weights * rows).mT
    curvature = weighted @ rows / 3
    step = xp.linalg.inv(curvature + anchor * _eye_like(xp, curvature))
    head_start = 2 * xp.log(sizes.mT + TINY)  # Once for their number, once for their better-known means.
    change = previous = xp.zeros_like(start)
    for count in range(REFINEMENT_STEPS):
        ahead = change + (change - previous) * (count / (count + 3))
        gradient = weighted @ _softmax(xp, rows @ (start + ahead) + head_start) - sums.mT + anchor * ahead
        previous, change = change, ahead - step @ gradient
    return start + change


def wary_of_gibberish(xp: ModuleType, means: Array, settings: HeadSettings) -> Array:
    """Unit means, moved away from gibberish; but not those of classes that look like it, as codes do."""
    if not settings.gibberish:
        return means
    gibberish = xp.asarray(settings.gibberish, dtype=means.dtype, device=means.device)
    return means - settings.gibberish_weight * (1 - 2 * _dot(means, gibberish)).clip(0, 1) * gibberish


def fit_head(xp: ModuleType, support: Support, settings: HeadSettings) -> Head:
    ways = support.sums.shape[-2]
    weights = name_weights(xp, support, settings)
    sums = support.sums + weights * support.names
    sizes = support.counts + weights
    means = sums / (sizes + TINY)
    examples = _total(support.counts)
    shots = (examples / ways).clip(1, None)

    centre = settings.centring * (1 - 1 / ways) * means.mean(axis=-2, keepdims=True)
    prototypes = whitened = means - centre
    if support.gram is not None:
        scatter = support.gram - support.sums.mT @ (support.sums / support.counts.clip(1, None))
        strength = settings.whitening * (examples + 1) ** settings.whitening_by_examples
        whitened = xp.linalg.solve(_eye_like(xp, scatter) + strength * scatter, prototypes.mT).mT
    lengths = xp.sqrt(_dot(prototypes, whitened) + TINY)
    damping = settings.damping and (
        settings.damping * ways**settings.damping_by_ways * shots**settings.damping_by_shots
    )
    inverse = damped_inverse(xp, prototypes / lengths, whitened / lengths, damping) * (1 + damping)
    alike = cohesion(sums, support, weights, settings.cohesion_prior)
    if support.examples is not None and settings.refinement and ways > 1:
        rows = xp.concatenate([support.examples, support.names], axis=-2) - centre
        row_weights = xp.concatenate([xp.ones_like(support.examples[..., :1]), weights], axis=-2)
        anchor = settings.anchor * xp.exp(settings.anchor_by_cohesion * alike)
        logit_weights = refined(
            xp, inverse * settings.refinement, rows, row_weights, sums - sizes * centre, sizes, anchor
        )
        inverse = logit_weights / settings.refinement
    own, shared = reference_rows(ways, settings.reference_cosine)
    transform = _times_references(inverse, own, shared)

    members = shots + _total(weights) / ways
    expected = alike / xp.sqrt(alike + (1 - alike) / members)
    temperature = settings.temperature * ways**settings.temperature_by_ways
    temperature = temperature * shots**settings.temperature_by_shots
    log_ways = xp.log(xp.ones_like(alike) * ways)
    return Head(
        transform=transform,
        offset=-centre @ transform,
        prototypes=wary_of_gibberish(xp, normalize(xp, means), settings).mT,
        reference_own=own,
        reference_shared=shared,
        softening=settings.softening,
        temperature=temperature * xp.exp(settings.temperature_by_cohesion * alike),
        fit_slope=settings.fit_by_similarity,
        fit_bias=settings.fit_bias + settings.fit_by_expected * expected + settings.fit_by_ways * log_ways,
    )


def transformed(head: Head, queries: Array) -> Array:
    """(queries, N) (q − μ)W."""
    return queries @ head.transform + head.offset


def cosine_scores(xp: ModuleType, head: Head, queries: Array) -> Array:
    """(queries, N) cos(qW, r_c), softened."""
    moved = transformed(head, queries)
    length = xp.sqrt(_dot(moved, moved) + (head.softening**2 + TINY))
    return _times_references(moved, head.reference_own, head.reference_shared) / length


def class_probabilities(xp: ModuleType, head: Head, queries: Array) -> Array:
    """(queries, N) the chance of each class, given that one of them fits."""
    return _softmax(xp, cosine_scores(xp, head, queries) * head.temperature)


def fit_probability(xp: ModuleType, head: Head, queries: Array) -> Array:
    """(queries, 1) the chance that any class fits. W cannot tell: it drops what the prototypes lack."""
    nearest = xp.amax(queries @ head.prototypes, axis=-1, keepdims=True)
    return _sigmoid(xp, head.fit_slope * nearest + head.fit_bias)


def _times_references(rows: Array, own: Scalar, shared: Scalar) -> Array:
    return own * rows + shared * rows.sum(axis=-1, keepdims=True)


def _dot(left: Array, right: Array) -> Array:
    return (left * right).sum(axis=-1, keepdims=True)


def _total(column: Array) -> Array:
    return column.sum(axis=-2, keepdims=True)


def _softmax(xp: ModuleType, logits: Array) -> Array:
    odds = xp.exp(logits - xp.amax(logits, axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _sigmoid(xp: ModuleType, log_odds: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * log_odds)


def _eye_like(xp: ModuleType, square: Array) -> Array:
    return xp.eye(square.shape[-1], dtype=square.dtype, device=square.device)
