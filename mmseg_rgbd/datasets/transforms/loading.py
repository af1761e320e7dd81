"""Pipeline steps that read a frame."""

from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ...errors import UserError
from ...files.images import read_label, read_pair, require_same_size


def loaded_frame(rgb: np.ndarray, metres: np.ndarray) -> dict[str, Any]:
    """Lay a frame out for mmseg's transforms, which move whatever `seg_fields` lists."""
    return {
        "img": cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR),
        "depth": metres,
        "img_shape": rgb.shape[:2],
        "ori_shape": rgb.shape[:2],
        "seg_fields": ["depth"],
    }


@TRANSFORMS.register_module()
class LoadRGBD(BaseTransform):
    """Adds `img` (uint8 BGR) and `depth` (float32 metres, 0 where missing)."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if "depth_path" not in results:
            raise UserError("This data set gives LoadRGBD no depth. Use type='RGBDDataset'.")
        pair = read_pair(results["img_path"], results["depth_path"], results.get("depth_scale"))
        return {**results, **loaded_frame(*pair)}


@TRANSFORMS.register_module()
class LoadLabel(BaseTransform):
    """Adds `gt_seg_map`: uint8 class indices, 255 where ignored, at the frame's stored size."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        path = results["seg_map_path"]
        ids = read_label(path)
        require_same_size(path, ids.shape, results["img_path"], results["ori_shape"])
        results["gt_seg_map"] = results["label_coding"].to_indices(ids, path)
        results["seg_fields"] = [*results["seg_fields"], "gt_seg_map"]
        return results
