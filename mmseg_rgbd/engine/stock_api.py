"""The two steps of our configs' `test_pipeline`, with which mmseg's `inference_model` works."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from torch import nn

from ..datasets.transforms.loading import load_frame
from ..errors import UserError
from ..files.camera import Cameras
from ..files.frames import FrameFolder
from ..inference.trained import TrainedModel
from ..internals.mmengine_parts import model_being_inferred

_FORMS = "Give inference_model dict(rgb=..., depth=...), or use mmseg_rgbd.RGBDInferencer."


@TRANSFORMS.register_module()
class FindDepth(BaseTransform):
    """Works out the frame that `inference_model` was given.

    That is `dict(rgb=..., depth=...)`, with paths or arrays and optionally `intrinsics`, or the
    path of a colour image in a data set's `rgb` folder.
    """

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if isinstance(given := results["img_path"], Mapping):
            return dict(given)
        rgb = Path(given).absolute()
        if (folder := next((f for f in rgb.parents if f.name == "rgb"), None)) is None:
            return {}
        frame = rgb.relative_to(folder).with_suffix("").as_posix()
        (depth,) = FrameFolder(folder.with_name("depth")).paths([frame], fix=_FORMS)
        return {"rgb": rgb, "depth": depth, "intrinsics": Cameras(folder.parent).of(frame)}


@TRANSFORMS.register_module()
class PrepareLikeTestSet(BaseTransform):
    """Reads that frame, and prepares it with the test data set's own pipeline and settings."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if (model := model_being_inferred()) is None:
            raise UserError("test_pipeline is for inference_model. Give a data set val_pipeline.")
        # Given a bare array, mmseg puts its own loader in the config, where it would stay.
        model.cfg.test_pipeline[0]["type"] = "FindDepth"
        if not {"rgb", "depth"} <= results.keys():
            raise UserError(f"An RGB-D model needs depth too. {_FORMS}")
        trained, depth = TrainedModel(model.cfg, nn.Identity(), "", device="cpu"), results["depth"]
        form = trained.depth_format.for_frame(depth)
        loaded = load_frame(results["rgb"], depth, form, results.get("intrinsics"))
        return trained.unlabelled(loaded)
