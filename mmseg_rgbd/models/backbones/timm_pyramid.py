"""Any timm model as a backbone."""

from collections.abc import Sequence
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor

from ...structures import Pyramid
from .timm_model import TimmModel


@MODELS.register_module()
class TimmPyramid(TimmModel):
    """An image in, a Pyramid out: by default the model's last four stages."""

    def __init__(self, *, out_indices: Sequence[int] = (-4, -3, -2, -1), **options: Any) -> None:
        super().__init__(**{"features_only": True, "out_indices": tuple(out_indices), **options})
        self.channels_last_output = getattr(self.model, "output_fmt", None) == "NHWC"

    def forward(self, image: Tensor) -> Pyramid:
        levels = self.model(image)
        if self.channels_last_output:
            return tuple(level.permute(0, 3, 1, 2) for level in levels)
        return tuple(levels)
