"""DFormer's decoder: SegNeXt's light Hamburger (Geng et al., ICLR 2021)."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.ham_head import NMF2D, LightHamHead
from mmseg.registry import MODELS
from torch import Tensor

from ...layers.full_precision import full_precision


class SteadyFactorisation(NMF2D):
    """Starts from random bases in training, and otherwise always from the same ones."""

    start: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__({})
        # NumPy promises that this generator's numbers never change.
        drawn = torch.tensor(np.random.RandomState(0).rand(1, channels, self.R)).float()
        self.register_buffer("start", F.normalize(drawn, dim=1), persistent=False)

    def _build_bases(self, batch: int, *sizes: int, device: Any = None) -> Tensor:
        if self.training:
            return super()._build_bases(batch, *sizes, device=device)
        return self.start.expand(batch, -1, -1)

    def forward(self, maps: Tensor) -> Tensor:
        with full_precision(maps):  # Its sums over all pixels overflow float16.
            return super().forward(maps.to(self.start.dtype))


@MODELS.register_module()
class HamburgerHead(LightHamHead):
    """mmseg's LightHamHead, but it gives a frame the same labels every time."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"loss_decode": {"type": "ValidPixelCrossEntropy"}, **options})
        self.hamburger.ham = SteadyFactorisation(self.ham_channels)
