"""Makes clean depth look like a real sensor's, for training."""

from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ..corruptions import with_holes, with_noise, with_shadows


@TRANSFORMS.register_module()
class SimulateSensor(BaseTransform):
    """Corrupts clean depth as a real sensor would. It works on metres, so it precedes EncodeDepth.

    Args:
        holes: The probability of removing up to half of the depth, in large patches.
        raw: The probability of adding a structured-light sensor's shadows, noise and scale error.
        dropped: The probability of removing all of the depth.
    """

    def __init__(self, *, holes: float = 0.3, raw: float = 0.4, dropped: float = 0.1) -> None:
        self.holes = holes
        self.raw = raw
        self.dropped = dropped

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        random, metres = np.random.default_rng(np.random.randint(2**31)), results["depth"]
        if random.random() < self.dropped:
            return {**results, "depth": np.zeros_like(metres)}
        if random.random() < self.raw:
            metres = with_shadows(metres, round(random.uniform(0, 0.015) * metres.shape[1]))
            metres = with_noise(metres, random.uniform(0, 0.003), random) * random.uniform(0.9, 1.1)
        if random.random() < self.holes:
            metres = with_holes(metres, random.uniform(0, 0.5), random)
        return {**results, "depth": metres}
