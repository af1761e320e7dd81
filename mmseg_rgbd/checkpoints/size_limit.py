"""Stops a model file's settings from asking for far more memory than its weights take."""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..errors import UserError

# Allowed beyond twice the file's own: frozen encoders up to ViT-g, and heads that timm discards.
_MORE_TENSORS, _MORE_VALUES = 5000, 1_300_000_000
_FACTORIES = {torch.empty, torch.zeros, torch.ones, torch.rand, torch.randn}
_FACTORIES |= {torch.arange, torch.linspace}


class SizeLimit(TorchFunctionMode):
    """A context, for one thread, that refuses to build a model that cannot fit some weights.

    Args:
        weights: The tensors that the model is to load.
        source: Their file, for the message.
    """

    def __init__(self, weights: Collection[Tensor], source: object) -> None:
        self.tensors = 2 * len(weights) + _MORE_TENSORS
        self.values = 2 * sum(tensor.numel() for tensor in weights) + _MORE_VALUES
        self.source = source

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _FACTORIES:
            self.tensors -= 1
            self.values -= func(*args, **{**(kwargs or {}), "device": "meta"}).numel()
            if min(self.tensors, self.values) < 0:
                raise UserError(
                    f"{self.source} describes a far larger model than it holds. Export it again."
                )
        return func(*args, **(kwargs or {}))
