"""Pipeline steps that read a frame."""

from collections.abc import Sequence
from typing import Any

import cv2
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ...errors import UserError
from ...files.depth import DepthFormat, read_pair
from ...files.images import ImageSource, name_of, read_label, require_same_size


def load_frame(
    rgb: ImageSource, depth: ImageSource, form: DepthFormat, intrinsics: Sequence[float] | None
) -> dict[str, Any]:
    """Read a frame, and return it as the dictionary that mmseg's transforms work on.

    Depth is listed in `seg_fields`, so geometric transforms move it together with the image.

    Args:
        rgb: The colour image, as a path or an array.
        depth: The depth, as a path or an array.
        form: What the depth values mean.
        intrinsics: The camera's fx, fy, cx and cy, or None if they are unknown.
    """
    colour, values = read_pair(rgb, depth, form)
    return {
        "img": cv2.cvtColor(colour, cv2.COLOR_RGB2BGR),
        "depth": values,
        # Only the encodings that use intrinsics check them, so bad ones stop no other model.
        "intrinsics": intrinsics,
        "img_path": name_of(rgb, "colour"),
        "img_shape": colour.shape[:2],
        "ori_shape": colour.shape[:2],
        "seg_fields": ["depth"],
    }


@TRANSFORMS.register_module()
class LoadRGBD(BaseTransform):
    """Adds `img` (uint8 BGR) and `depth` (float32 metres, 0 where missing, or a picture)."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if "depth_path" not in results:
            raise UserError("This data set gives LoadRGBD no depth. Use type='RGBDDataset'.")
        paths = results["img_path"], results["depth_path"]
        form = results.get("depth_format", DepthFormat())
        return {**results, **load_frame(*paths, form, results.get("intrinsics"))}


@TRANSFORMS.register_module()
class LoadLabel(BaseTransform):
    """Adds `gt_seg_map`: uint8 class indices, 255 where ignored, at the frame's stored size.

    Args:
        resizes: Resize steps to apply to the label alone. They give test-time augmentation the
            label size of a test pipeline that resizes its labels.
    """

    def __init__(self, *, resizes: Sequence[Any] = ()) -> None:
        self.resizes = [TRANSFORMS.build(step) for step in resizes]

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        path = results["seg_map_path"]
        ids = read_label(path)
        require_same_size(path, ids.shape, results["img_path"], results["ori_shape"])
        label = results["label_coding"].to_indices(ids, path)
        for resize in self.resizes:
            label = resize({"img": label, "label": label, "seg_fields": ["label"]})["label"]
        seg_fields = [*results["seg_fields"], "gt_seg_map"]
        return {**results, "gt_seg_map": label, "seg_fields": seg_fields}
