"""Makes clean depth look like a real sensor's, for training."""

from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ..corruptions import with_holes, with_noise, with_shadows


@TRANSFORMS.register_module()
class SimulateSensor(BaseTransform):
    """Spoils `depth`, in metres, so it goes before EncodeDepth. Each option is a probability.

    `holes` blanks up to half the frame in large patches; `raw` adds a structured-light camera's
    shadows, noise and error of scale; `dropped` blanks all of it.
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
