"""Optimisers and their wrappers, under names that configs can use."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from mmengine.optim import OptimWrapper
from mmseg.registry import OPTIM_WRAPPERS, OPTIMIZERS
from timm.optim import muon
from torch import nn

from ..internals.torch_parts import cpu_has_bfloat16, muon_in_float32


@OPTIMIZERS.register_module()
class TimmMuon(muon.Muon):
    """timm's Muon, with its options: Muon for matrices, and AdamW for the other weights.

    torch's own Muon refuses everything but matrices.
    """

    def step(self, closure: Any = None) -> Any:
        # Emulated bfloat16 would take longer than the rest of the step.
        is_emulated = self.param_groups[0]["params"][0].is_cpu and not cpu_has_bfloat16()
        with muon_in_float32() if is_emulated else nullcontext():
            return super().step(closure)


@OPTIM_WRAPPERS.register_module()
class CPUAmpOptimWrapper(OptimWrapper):
    """Mixed precision on a CPU, which MMEngine's refuses. Its options are OptimWrapper's.

    bfloat16 has float32's range, so the loss needs no scaling.
    """

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), torch.autocast("cpu", torch.bfloat16):
            yield


def with_fused_step(optim_wrapper: Any) -> Any:
    """Return the config with `fused=True` for Adam and AdamW, unless it sets `fused` or `foreach`.

    Args:
        optim_wrapper: The config's `optim_wrapper`.
    """
    optimizer = optim_wrapper.get("optimizer") if isinstance(optim_wrapper, dict) else None
    is_adam = isinstance(optimizer, dict) and optimizer.get("type") in ("Adam", "AdamW")
    if optimizer and is_adam and not {"fused", "foreach", "differentiable"} & optimizer.keys():
        return {**optim_wrapper, "optimizer": {**optimizer, "fused": True}}
    return optim_wrapper
