"""Stepping out of mixed precision."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor


def full_precision(inputs: Tensor) -> AbstractContextManager[Any]:
    """Turn autocast off on the device of `inputs`. The meta device has none, and would raise."""
    return nullcontext() if inputs.is_meta else torch.autocast(inputs.device.type, enabled=False)
