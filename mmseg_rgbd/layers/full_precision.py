"""Stepping out of mixed precision."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor


def full_precision(inputs: Tensor) -> AbstractContextManager[Any]:
    """Return a context in which autocast is off.

    Args:
        inputs: A tensor on the device concerned. On the meta device, which has no autocast, the
            context does nothing.
    """
    return nullcontext() if inputs.is_meta else torch.autocast(inputs.device.type, enabled=False)
