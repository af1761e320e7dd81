"""Random scaling by listed factors, which mmcv's RandomChoiceResize cannot express."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.datasets.transforms import Resize
from mmseg.registry import TRANSFORMS

from ...errors import UserError

_MAX_FACTOR = 8


@TRANSFORMS.register_module()
class RandomScale(BaseTransform):
    """Scales a frame by a random factor: colour bilinearly, depth and labels by nearest neighbour.

    Args:
        factors: The factors to choose from with equal probability, each above 0 and at most 8.
    """

    def __init__(self, *, factors: Sequence[float]) -> None:
        if not factors or not all(0 < factor <= _MAX_FACTOR for factor in factors):
            raise UserError(
                f"RandomScale got factors={factors}. Give ratios up to {_MAX_FACTOR}, not pixels."
            )
        self.resizes = [Resize(scale_factor=float(factor)) for factor in factors]

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        return self.resizes[np.random.randint(len(self.resizes))](results)
