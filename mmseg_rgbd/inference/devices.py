"""Choosing where a model runs."""

import torch
from mmengine.device import get_device

from ..errors import UserError


def device_name(device: str | None) -> str:
    """Return the device that was asked for, or else a GPU if there is one.

    Apple's MPS is used only when asked for, as it lacks mixed precision and some pooling sizes.

    Args:
        device: The user's choice, or None.
    """
    return device or ("cpu" if get_device() == "mps" else get_device())


def usable_device(device: str | None) -> torch.device:
    """Return the device of `device_name`, once it has proved to work.

    Args:
        device: The user's choice, or None.
    """
    try:
        return torch.zeros(1, device=device_name(device)).device
    except (RuntimeError, AssertionError, ImportError) as error:  # A CPU build of torch asserts.
        raise UserError(f"The device '{device}' is not available here. Use 'cpu'.") from error
