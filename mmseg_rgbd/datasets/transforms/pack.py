"""The last pipeline step."""

from typing import Any

import numpy as np
import torch
from mmseg.datasets.transforms import PackSegInputs
from mmseg.registry import TRANSFORMS

from ...errors import UserError

_EXTRA_META_KEYS = ("frame_id", "depth_path", "depth_format")


@TRANSFORMS.register_module()
class PackRGBDInputs(PackSegInputs):
    """Stacks BGR and encoded depth into one float32 (3+D, H, W) tensor, and packs the data sample.

    Args:
        meta_keys: The keys of the results to copy into the data sample's meta information. The keys
            `frame_id`, `depth_path` and `depth_format` are always copied if they are present.
    """

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        colour, depth = results["img"], np.atleast_3d(results["depth"])
        if colour.shape != (*depth.shape[:2], 3):
            raise UserError(
                f"The pipeline left colour at {colour.shape} and depth at {depth.shape}. Each "
                "transform must keep three colour channels, and move all that seg_fields lists."
            )
        inputs = np.empty((3 + depth.shape[2], *depth.shape[:2]), np.float32)
        inputs[:3], inputs[3:] = colour.transpose(2, 0, 1), depth.transpose(2, 0, 1)

        packed = super().transform({key: results[key] for key in results if key != "img"})
        extra: dict[str, Any] = {key: results[key] for key in _EXTRA_META_KEYS if key in results}
        if "gt_seg_map" in results:
            # mmseg resizes a prediction to ori_shape, which must therefore be the label's size.
            extra["ori_shape"] = results["gt_seg_map"].shape
        packed["data_samples"].set_metainfo(extra)
        return {**packed, "inputs": torch.from_numpy(inputs)}
