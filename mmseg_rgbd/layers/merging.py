"""Statistics that several training processes gather together."""

import torch
from torch import Tensor


def summed_over_processes(values: Tensor) -> Tensor:
    """Return the sum of a tensor over all processes, each of which must call this.

    Args:
        values: This process's share. It is changed in place.
    """
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.all_reduce(values)
    return values
