"""A model with its test pipeline, as one torch module that can be exported."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.datasets.transforms import Resize, ResizeToMultiple
from torch import Tensor, nn

from ...datasets.encodings.hha import HHADepth
from ...datasets.transforms.encode import EncodeDepth
from ...errors import UserError
from ...files.camera import Intrinsics
from ...files.depth import DepthFormat
from ...layers.free_size import free_size
from ...layers.resize import resize_to
from ..postprocess import class_indices
from .opencv_resize import bilinear, nearest


class RawFrameModel(nn.Module):
    """A segmentor together with its test pipeline, which takes a frame as the camera gives it.

    The inputs are (H, W, 3) uint8 RGB and (H, W) float32 depth in metres. If the attribute
    `channels` is set, as for HHA, depth is an (H, W, channels) float32 image from 0 to 1 instead.

    Args:
        model: The segmentor.
        steps: The transforms of the test pipeline, without its loaders.
        form: The depth format that the model reads.
        ids: The (K,) uint8 label id of each class.
        intrinsics: The camera, for depth encodings that use one.
    """

    ids: Tensor

    def __init__(
        self,
        model: Any,
        steps: Sequence[Any],
        form: DepthFormat,
        ids: Tensor,
        intrinsics: Intrinsics | None = None,
    ) -> None:
        super().__init__()
        self.model, self.max_depth, self.intrinsics = model, form.max_depth, intrinsics
        self.encoder, *self.resizes = steps[:-1]  # The last step only packs the inputs.
        if not isinstance(self.encoder, EncodeDepth) or any(
            type(step) not in (Resize, ResizeToMultiple) or step.interpolation != "bilinear"
            for step in self.resizes
        ):
            raise UserError(
                "Export can put only EncodeDepth, and a bilinear Resize or ResizeToMultiple, in "
                "the graph. Take the other steps out of the test pipeline."
            )
        self.encoding = self.encoder.encoding  # So that any weights in it are exported.
        self.channels = 3 if isinstance(self.encoding, HHADepth) else form.channels
        self.register_buffer("ids", ids)

    def forward(self, rgb: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (H, W) uint8 label ids and the (K, H, W) logits."""
        logits = self.logits(rgb, depth)
        return self.ids[class_indices(logits, self.model.decode_head)], logits

    def logits(self, rgb: Tensor, depth: Tensor) -> Tensor:
        """Encode, resize, normalise and pad a frame, and return (K, H, W) logits at its size."""
        colour = rgb.int().flip(2).permute(2, 0, 1)  # BGR, as in the pipeline.
        if self.channels:
            encoded = depth.permute(2, 0, 1)
        else:
            metres = torch.where((depth > 0) & (depth <= self.max_depth), depth, 0)
            encoded = self.encoder.encode(metres[None, None], self.intrinsics)[0]
        for step in self.resizes:
            size = free_size(_size_after(step, *colour.shape[1:]))
            colour, encoded = bilinear(colour, size), nearest(encoded, size)
        rows, columns = colour.shape[1:]
        preprocessor = self.model.data_preprocessor
        inputs = preprocessor.normalise(torch.cat([colour.float(), encoded]))[None]
        if padding := preprocessor.test_cfg:
            height, width = padding.get("size") or (
                _rounded_up(side, padding["size_divisor"]) for side in (rows, columns)
            )
            margins = 0, torch.sym_max(width - columns, 0), 0, torch.sym_max(height - rows, 0)
            inputs = F.pad(inputs, margins, value=preprocessor.pad_val)
        about = {"img_shape": inputs.shape[2:], "ori_shape": rgb.shape[:2]}
        logits = self.model.inference(inputs, [about])
        if padding:
            logits = logits[..., :rows, :columns]
        return resize_to(logits, rgb.shape[:2], align_corners=self.model.align_corners)[0]


def _size_after(step: Any, height: int, width: int) -> list[int]:
    """Return the height and width after a resize, by mmcv's rules but for symbolic sizes too."""
    if type(step) is ResizeToMultiple:
        return [_rounded_up(side, step.size_divisor) for side in (height, width)]
    box = step.scale or [
        math.floor(side * factor + 0.5)
        for side, factor in zip((width, height), step.scale_factor, strict=True)
    ]
    if not step.keep_ratio:
        return [box[1], box[0]]
    longer, shorter = torch.sym_max(height, width), torch.sym_min(height, width)
    scale = torch.sym_min(torch.sym_max(*box) / longer, torch.sym_min(*box) / shorter)
    return [math.floor(side * scale + 0.5) for side in (height, width)]


def _rounded_up(side: int, divisor: int) -> int:
    return (side + divisor - 1) // divisor * divisor
