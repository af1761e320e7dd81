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
    """Hamburger's non-negative matrix factorisation (NMF), made deterministic at inference.

    It starts from random bases in training, and from fixed ones otherwise.

    Args:
        channels: Width of the input and the output.
    """

    start: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__({})
        # NumPy guarantees that RandomState draws the same numbers in every version.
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
    """DFormer's decoder is mmseg's LightHamHead, changed to predict the same labels every time.

    Args:
        **options: Passed to mmseg's LightHamHead, such as `in_channels`, `in_index`, `channels`,
            `ham_channels` and `num_classes`. The loss defaults to ValidPixelCrossEntropy.
            `ham_kwargs` has no effect, as the factorisation keeps mmseg's defaults.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"loss_decode": {"type": "ValidPixelCrossEntropy"}, **options})
        self.hamburger.ham = SteadyFactorisation(self.ham_channels)
