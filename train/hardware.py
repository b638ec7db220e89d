"""Where training runs, and in what precision."""

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from edgefs.errors import EdgefsError


def choose_device(name: str | None) -> torch.device:
    """The named device, or else CUDA or MPS when present and the CPU when not."""
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EdgefsError(f"--device {name}: not available here; try cpu, cuda or mps") from error


def has_fast_bfloat16(device: torch.device) -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def to_device(array: ArrayLike, device: torch.device) -> Tensor:
    """Queues the copy, and does not wait for the work that the device already has."""
    return torch.as_tensor(array).to(device, non_blocking=True)


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device))
