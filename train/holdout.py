"""Which examples validate a run, when the user has not said."""

import numpy as np

from edgefs.episodes import LabelledSet, rows_by_class
from edgefs.errors import EdgefsError

SHARE = 0.2
MIN_CLASSES = 8  # With fewer, none can be spared.
MIN_GROUPS = 10


def hold_out(data: LabelledSet, rng: np.random.Generator) -> tuple[LabelledSet, LabelledSet]:
    """(training, validation): whole groups if there are many, else whole classes, else examples."""
    sizes = np.bincount(data.classes)
    groups = [group[sizes[group] > 1] for group in rows_by_class(data.groups)]
    if len(groups) >= MIN_GROUPS:
        spared = rng.permutation(len(groups))[: round(len(groups) * SHARE / 4) + 1]
        held = np.isin(data.groups[data.classes], spared)
    elif large := [group for group in groups if len(group) >= MIN_CLASSES]:
        classes = [rng.permutation(group)[: round(len(group) * SHARE)] for group in large]
        held = np.isin(data.classes, np.concatenate(classes))
    elif (sizes >= 4).sum() >= 2:
        held = np.zeros(len(data.texts), bool)
        for rows in rows_by_class(data.classes):
            if len(rows) >= 4:
                held[rng.permutation(rows)[: max(2, round(len(rows) * SHARE))]] = True
    else:
        raise EdgefsError(
            f"training needs 2 classes of at least 4 examples, or {MIN_CLASSES} classes of at least 2; "
            f"found {len(sizes)} class{'es' * (len(sizes) != 1)}, the largest with {sizes.max()}. "
            "`edgefs classify` needs no training"
        )
    return data.select(~held), data.select(held)
