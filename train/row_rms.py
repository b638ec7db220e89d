"""The optimiser of embedding tables."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


class RowRms(torch.optim.Optimizer):
    """RMSprop with one running average a row, touching only the rows of the batch.

    A rare word moves as fast as a common one when it does appear, as with `SparseAdam`, at a fraction
    of its time and with almost no state.
    """

    DECAY = 0.99

    def __init__(self, tables: Iterable[nn.Parameter], lr: float) -> None:
        super().__init__(tables, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is not None:
                    self._update(table, group["lr"])

    def _update(self, table: Tensor, rate: float) -> None:
        assert table.grad is not None
        state = self.state[table]
        if not state:
            state.update(square=table.new_zeros(len(table)), weight=table.new_zeros(len(table)))
        if table.grad.is_sparse:
            rows, places = table.grad._indices()[0].unique(return_inverse=True)
            gradient = table.new_zeros(len(rows), table.shape[1]).index_add_(0, places, table.grad._values())
            square, weight, step = self._step(gradient, state["square"][rows], state["weight"][rows])
            state["square"][rows], state["weight"][rows] = square, weight
            table.index_add_(0, rows, step, alpha=-rate)
        else:  # The same over every row, since a GPU would have to tell the host which were met.
            met = table.grad.any(dim=1)
            square, weight, step = self._step(table.grad, state["square"], state["weight"])
            state.update(square=square.where(met, state["square"]), weight=weight.where(met, state["weight"]))
            table.add_(step, alpha=-rate)

    def _step(self, gradient: Tensor, square: Tensor, weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The rows' new averages, their new weights, and the gradient scaled by them."""
        square = square.lerp(gradient.square().mean(1), 1 - self.DECAY)
        weight = weight * self.DECAY + (1 - self.DECAY)
        return square, weight, gradient * (square / weight + 1e-20).rsqrt()[:, None]
