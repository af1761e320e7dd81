"""The pipeline step that applies a depth encoding."""

from collections.abc import Mapping
from typing import Any

import torch
from mmcv.transforms import BaseTransform
from mmseg.registry import MODELS, TRANSFORMS


@TRANSFORMS.register_module()
class EncodeDepth(BaseTransform):
    """Replaces `depth`, (H, W) metres, with its (H, W, D) encoding."""

    def __init__(self, *, encoding: Mapping[str, Any]) -> None:
        self.encoding = MODELS.build(encoding)

    @torch.no_grad()
    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        encoded = self.encoding(torch.from_numpy(results["depth"])[None, None])
        results["depth"] = encoded[0].permute(1, 2, 0).contiguous().numpy()
        return results
