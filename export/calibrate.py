"""Fit the head's settings to an encoder, by gradient descent through the head that the device runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.episodes import EpisodeSampler
from edgefs.evaluation import EncodedSet, Vectors, episode_support
from edgefs.head import HeadSettings, Scalar, cosine_scores, fit_head, fit_probability, normalize

WAYS = (1, 2, 2, 3, 5, 5, 5, 10, 20, 50, 150)
SHOTS = (0, 1, 1, 1, 1, 2, 3, 5, 5, 5, 5, 10, 20, 50)
QUERIES = 10
# The share of queries that confidence expects to belong to no class.
OFF_TOPIC_SHARE = 0.08
# Of the episodes with names, those whose names are borrowed from other classes.
MISNAMED_SHARE = 0.1
# Learnt as factors of where they start, so they keep their sign; and a zero stays zero.
POSITIVE = (
    "damping",
    "whitening",
    "name_weight",
    "softening",
    "temperature",
    "cohesion_prior",
    "refinement",
    "anchor",
    "gibberish_weight",
)
# The rest are learnt as steps of about the size that matters for each.
STEP_SIZES = {
    "damping_by_ways": 0.3, "damping_by_shots": 0.3, "whitening_by_examples": 0.2, "centring": 0.5,
    "anchor_by_cohesion": 4, "name_trust": 2, "name_trust_by_agreement": 15,
    "temperature_by_ways": 0.15, "temperature_by_shots": 0.15, "temperature_by_cohesion": 1,
    "fit_bias": 2, "fit_by_similarity": 8, "fit_by_expected": 8, "fit_by_ways": 0.5,
}  # fmt: skip
# The starting settings count for as much as this many texts, so a small set cannot move them far.
PRIOR_TEXTS = 20


def calibrate(
    sets: Sequence[EncodedSet], gibberish: Vectors, start: HeadSettings, strangers: Sequence[EncodedSet] = ()
) -> HeadSettings:
    """Each group of each set is a subject; the others, `strangers` and `gibberish` are off-topic."""
    direction = normalize(np, gibberish.mean(axis=0, dtype=np.float64)).round(4)
    start = replace(start, gibberish=direction.tolist())
    if not sets:
        return start
    data = _joined([*sets, *strangers])
    samplers = [EpisodeSampler(part.classes, part.groups) for part in sets]
    row_offsets = np.cumsum([0, *(len(part.classes) for part in sets)])
    class_offsets = np.cumsum([0, *(len(part.groups) for part in sets)])
    shares = np.sqrt(np.diff(row_offsets))
    vectors, names = torch.tensor(data.vectors), torch.tensor(data.names)
    text_groups = data.groups[data.classes]

    rng = np.random.default_rng(0)
    moves = torch.zeros(len(POSITIVE) + len(STEP_SIZES), requires_grad=True)
    steps = int(np.clip(len(vectors) // 2, 400, 12_000))
    optimizer = torch.optim.Adam([moves], 0.02)
    for step in range(steps):
        source = rng.choice(len(sets), p=shares / shares.sum())
        ways, shots = rng.choice(WAYS), rng.choice(SHOTS)
        episode = samplers[source].sample(rng, ways, max(1, shots), QUERIES)
        classes, rows = episode.classes + class_offsets[source], row_offsets[source]
        known_names = names[classes]
        if shots or not known_names.any(dim=1).all():
            examples = vectors[episode.support + rows]
            if rng.random() < MISNAMED_SHARE:
                known_names = names[rng.choice(len(names), len(classes))]
            known_names = known_names * (rng.random() < 0.6)
        else:
            examples = vectors[episode.support[:, :0]]
        elsewhere = rng.choice(np.flatnonzero(text_groups != data.groups[classes[0]]), 30)
        head = fit_head(
            torch, episode_support(torch, examples, known_names, refine=True), _moved(start, moves)
        )
        queries = vectors[np.concatenate([episode.queries + rows, elsewhere])]
        queries = torch.cat([queries, torch.tensor(rng.choice(gibberish, 10))])
        logits = cosine_scores(torch, head, queries) * head.temperature
        loss = _loss(logits, fit_probability(torch, head, queries)[:, 0], torch.tensor(episode.answers))
        optimizer.zero_grad()
        (loss + PRIOR_TEXTS / len(vectors) * moves.square().sum()).backward()
        optimizer.param_groups[0]["lr"] = 0.02 * (1 - step / steps)
        optimizer.step()
    learnt = _moved(start, moves.detach())
    rounded: dict[str, Scalar] = {n: round(float(getattr(learnt, n)), 5) for n in (*POSITIVE, *STEP_SIZES)}
    return replace(learnt, **rounded)


def _loss(logits: Tensor, fits: Tensor, answers: Tensor) -> Tensor:
    """Cross-entropy of the classes, and of the confidence. Queries beyond `answers` are off-topic."""
    on_topic = len(answers)
    best, predicted = logits.softmax(dim=1).max(dim=1)
    right = functional.pad((predicted[:on_topic] == answers).float(), (0, len(logits) - on_topic))
    surprise = functional.binary_cross_entropy((best * fits).clamp(1e-5, 1 - 1e-5), right, reduction="none")
    confidence_loss = surprise[:on_topic].mean().lerp(surprise[on_topic:].mean(), OFF_TOPIC_SHARE)
    return functional.cross_entropy(logits[:on_topic], answers) + 2 * confidence_loss


def _moved(start: HeadSettings, moves: Tensor) -> HeadSettings:
    values = dict(vars(start))
    for name, move in zip((*POSITIVE, *STEP_SIZES), moves, strict=True):
        if name in STEP_SIZES:
            values[name] = values[name] + STEP_SIZES[name] * move
        elif values[name]:
            values[name] = values[name] * move.exp()
    return HeadSettings(**values)


def _joined(sets: Sequence[EncodedSet]) -> EncodedSet:
    classes, groups, class_count, group_count = [], [], 0, 0
    for part in sets:
        classes.append(part.classes + class_count)
        groups.append(part.groups + group_count)
        class_count, group_count = class_count + len(part.groups), group_count + int(part.groups.max()) + 1
    vectors, names = np.concatenate([s.vectors for s in sets]), np.concatenate([s.names for s in sets])
    return EncodedSet(vectors, names, np.concatenate(classes), np.concatenate(groups))
