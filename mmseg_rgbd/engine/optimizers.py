"""Optimisers from timm, under names that configs can use."""

from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from mmengine.device import get_device
from mmseg.registry import OPTIMIZERS
from timm.optim import muon

from .precision import cpu_has_bfloat16


@OPTIMIZERS.register_module()
class TimmMuon(muon.Muon):
    """Muon for matrices and AdamW for the rest. torch's own Muon refuses all but matrices."""

    def step(self, closure: Any = None) -> Any:
        if cpu_has_bfloat16() or not self.param_groups[0]["params"][0].is_cpu:
            return super().step(closure)
        # timm orthogonalises in bfloat16, with no option. Emulated, it would outlast the rest.
        in_float32 = partial(muon.zeropower_via_newtonschulz, dtype=torch.float32)
        with patch.object(muon, "zeropower_via_newtonschulz", in_float32):
            return super().step(closure)


def with_fused_step(optim_wrapper: Any) -> Any:
    """Its config, with one kernel for all of a step where torch has one, unless it chooses."""
    optimizer = optim_wrapper.get("optimizer") if isinstance(optim_wrapper, dict) else None
    if (
        isinstance(optimizer, dict)
        and optimizer.get("type") in ("Adam", "AdamW")
        and not {"fused", "foreach", "differentiable"} & optimizer.keys()
        and get_device() in ("cpu", "cuda")
    ):
        return {**optim_wrapper, "optimizer": {**optimizer, "fused": True}}
    return optim_wrapper
