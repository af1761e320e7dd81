"""Optimisers from timm, under names that configs can use."""

from functools import partial
from typing import Any
from unittest.mock import patch

import torch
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
