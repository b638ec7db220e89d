"""All that fitting yields."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgefs.head import Head, fit_head
from edgefs.model import Model
from edgefs.support_set import SupportSet


@dataclass(frozen=True)
class Fitted:
    """Replaced whole, so that no thread sees half a change."""

    model: Model
    support: SupportSet
    head: Head  # In float32.

    @classmethod
    def of(cls, model: Model, support: SupportSet, label_names: bool) -> "Fitted":
        support = support.named(model.encode)
        head = fit_head(np, support.summary(label_names), model.head)
        single = {name: np.asarray(value, np.float32, order="C") for name, value in vars(head).items()}
        return cls(model, support, Head(**single))

    @cached_property
    def classes(self) -> NDArray[Any]:
        labels = [known.label for known in self.support.classes]
        kind = type(labels[0])
        if kind is not str and all(type(label) is kind for label in labels):
            numbers = np.array(labels)  # scikit-learn's metrics refuse numbers in an object array.
            if type(numbers.item(0)) is kind:  # numpy turns some huge integers into floats.
                return numbers
        return np.array(labels, dtype=object)
