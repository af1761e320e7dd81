"""Normalises and pads a batch of RGB-D samples on the model's device."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.models import SegDataPreProcessor
from mmseg.registry import MODELS
from torch import Tensor

from ..errors import UserError
from ..internals.mmengine_parts import is_inside_stock_inferencer


@MODELS.register_module()
class RGBDDataPreProcessor(SegDataPreProcessor):
    """Normalises RGB-D samples, pads them and stacks them into a batch.

    It takes (3+D, H, W) samples that start with BGR, and returns one (B, 3+D, H, W) tensor that
    starts with RGB.

    Args:
        mean: The three colour means, on a scale of 0 to 255, in the output's channel order.
        std: The three colour standard deviations, likewise.
        depth_mean: Mean of the encoded depth: one value for all its channels, or one for each.
        depth_std: Standard deviation of the encoded depth, with as many values as `depth_mean`.
        bgr_to_rgb: Whether to reverse the order of the three colour channels.
        **padding: Passed to mmseg's SegDataPreProcessor, such as `size`, `size_divisor`, `pad_val`,
            `seg_pad_val` and `test_cfg`.
    """

    input_mean: Tensor
    input_std: Tensor

    def __init__(
        self,
        *,
        mean: Sequence[float] = (123.675, 116.28, 103.53),
        std: Sequence[float] = (58.395, 57.12, 57.375),
        depth_mean: Sequence[float] = (0.48,),
        depth_std: Sequence[float] = (0.28,),
        bgr_to_rgb: bool = True,
        **padding: Any,
    ) -> None:
        if is_inside_stock_inferencer():
            raise UserError("MMSegInferencer reads colour alone. Use mmseg_rgbd.RGBDInferencer.")
        if padding.get("size") is None and padding.get("size_divisor") is None:
            padding["size_divisor"] = 1
        # The parent gets no statistics: it refuses four values, and swaps only three channels.
        super().__init__(**padding)
        if len(mean) != 3 or len(std) != 3 or len(depth_mean) != len(depth_std):
            raise UserError(
                "RGBDDataPreProcessor takes three colour values in mean and in std. Give depth's "
                "in depth_mean and depth_std, as many in one as in the other."
            )
        self.colour_order = [2, 1, 0] if bgr_to_rgb else [0, 1, 2]
        for name, values in ("input_mean", [*mean, *depth_mean]), ("input_std", [*std, *depth_std]):
            self.register_buffer(name, torch.tensor(values).view(-1, 1, 1), persistent=False)

    def forward(self, data: dict[str, Any], training: bool = False) -> dict[str, Any]:
        data = self.cast_data(data)
        inputs = [self.normalise(sample) for sample in data["inputs"]]
        if training:
            for sample, target in zip(inputs, data["data_samples"], strict=True):
                if "gt_sem_seg" not in target or target.gt_sem_seg.shape != sample.shape[1:]:
                    raise UserError(
                        f"{target.get('img_path')} reached the model without a label of its size. "
                        "In the training pipeline, put LoadLabel before any resize."
                    )
        elif len({sample.shape for sample in inputs}) > 1:
            raise UserError(
                "The frames of one batch differ in size. Set batch_size=1 in val_dataloader and "
                "test_dataloader."
            )
        return super().forward({**data, "inputs": inputs}, training)

    def normalise(self, sample: Tensor) -> Tensor:
        """Return a normalised float copy of one (3+D, H, W) sample, in the model's colour order."""
        channels, known = len(sample), len(self.input_mean)
        if channels < 4 or known not in (4, channels):
            raise UserError(
                f"RGBDDataPreProcessor has statistics for {known} channels, but the input has "
                f"{channels}. End the pipeline with PackRGBDInputs, and give depth_mean and "
                "depth_std one value, or one for each depth channel. In place of mmseg's "
                "get_flops, use `python -m mmseg_rgbd profile`."
            )
        sample = sample[[*self.colour_order, *range(3, channels)]].float()
        for part in slice(3), slice(3, None):
            sample[part].sub_(self.input_mean[part]).div_(self.input_std[part])
        return sample

    def denormalise(self, sample: Tensor) -> Tensor:
        """Undo `normalise` for one (3+D, H, W) sample."""
        colour, depth = (
            sample[part] * self.input_std[part] + self.input_mean[part]
            for part in (slice(3), slice(3, None))
        )
        return torch.cat([colour[self.colour_order], depth])
