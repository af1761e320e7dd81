"""The pipeline step that applies a depth encoding."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmseg.registry import MODELS, TRANSFORMS
from torch import Tensor

from ...files.camera import intrinsics_for
from ...interfaces import Deterministic, UsesIntrinsics


@TRANSFORMS.register_module()
class EncodeDepth(BaseTransform):
    """Replaces `depth`, (H, W) metres, with its (H, W, D) encoding.

    Args:
        encoding: The encoding's config. Leave it out, or leave its `type` out, to take the data
            set's `depth_encoding`.
    """

    def __init__(self, *, encoding: Mapping[str, Any]) -> None:
        self.encoding = built = MODELS.build(encoding)
        self.uses_intrinsics = isinstance(built, UsesIntrinsics) and built.uses_intrinsics
        self.is_deterministic = isinstance(built, Deterministic) and built.is_deterministic

    def encode(
        self, depth: Tensor, intrinsics: Sequence[float] | None, frame: object = "the frame"
    ) -> Tensor:
        """Encode (B, C, H, W) depth. The intrinsics are checked only if the encoding uses them."""
        if intrinsics is not None and self.uses_intrinsics:
            return self.encoding(depth, intrinsics_for(intrinsics, depth.shape[2:], frame))
        return self.encoding(depth)

    @torch.no_grad()
    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        depth = torch.from_numpy(np.atleast_3d(results["depth"])).permute(2, 0, 1)[None]
        encoded = self.encode(depth, results.get("intrinsics"), results.get("img_path"))
        results["depth"] = encoded[0].permute(1, 2, 0).contiguous().numpy()
        return results
