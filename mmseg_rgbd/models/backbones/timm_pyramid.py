"""Any timm model as a backbone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor

from ...errors import UserError
from ...interfaces import Pyramid
from .timm_model import TimmModel


@MODELS.register_module()
class TimmPyramid(TimmModel):
    """Wraps any timm model as a backbone that turns an image into a Pyramid.

    An encoder may also run it one `stage` at a time, if timm holds the model as a chain of layers.

    Args:
        out_indices: The stages whose maps are returned, by default the last four.
        **options: `name`, the model's name in timm; `pretrained`, True for the model hub's weights
            or the path of a local copy; and options for `timm.create_model`, such as `in_chans`.
    """

    pooled = False

    def __init__(self, *, out_indices: Sequence[int] = (-4, -3, -2, -1), **options: Any) -> None:
        super().__init__(**{"features_only": True, "out_indices": tuple(out_indices), **options})
        self.channels_last_output = getattr(self.model, "output_fmt", None) == "NHWC"
        self.in_channels = options.get("in_chans", 3)

    @property
    def channels(self) -> list[int]:
        """The width of each returned map."""
        return self.model.feature_info.channels()

    def forward(self, image: Tensor) -> Pyramid:
        return tuple(map(self._to_nchw, self.model(image)))

    def stage(self, index: int, maps: Tensor) -> Tensor:
        """Compute the (B, C, H, W) level `index` from the image or from the level before."""
        if self.channels_last_output and index:
            maps = maps.permute(0, 2, 3, 1)
        for name in self.layers_by_stage()[index]:
            maps = self.model[name](maps)
        return self._to_nchw(maps)

    def layers_by_stage(self) -> list[list[str]]:
        """Return, for each stage, the names of the timm model's top-level layers that it runs."""
        if not hasattr(self.model, "return_layers"):
            raise UserError(f"timm cannot run {self.name} stage by stage. Use ParallelEncoder.")
        names = list(self.model)
        ends = [count for count, name in enumerate(names, 1) if name in self.model.return_layers]
        return [names[start:end] for start, end in pairwise([0, *ends])]

    def _to_nchw(self, maps: Tensor) -> Tensor:
        maps = maps.permute(0, 3, 1, 2) if self.channels_last_output else maps
        return maps.contiguous(memory_format=torch.channels_last)  # It convolves fastest.
