"""torch as an array library for `edgefs.head`, but with a `linalg.solve` that never waits for the GPU.

torch's own fetches the result's status to the host, to raise if the matrix was singular. The head's
matrices are damped, so they never are.
"""

from types import SimpleNamespace
from typing import Any

import torch

linalg = SimpleNamespace(
    solve=lambda matrix, right: torch.linalg.solve_ex(matrix, right).result, pinv=torch.linalg.pinv
)


def __getattr__(name: str) -> Any:
    return getattr(torch, name)
