"""Smooths class scores over what is likely to be one surface."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...layers.full_precision import full_precision
from ...layers.resize import resize_to
from .nearness import nearness_factors


class SurfaceVoting(nn.Module):
    """Adds to each pixel's logits `weight` times the mean class shares of the pixels like it.

    Likeness is a Gaussian of the distance between `places`, each coordinate multiplied by its entry
    in `scales`. It has no weights.
    """

    scales: Tensor

    def __init__(self, *, scales: Sequence[float], weight: float) -> None:
        super().__init__()
        self.register_buffer("scales", torch.tensor(scales).float(), persistent=False)
        self.weight = weight

    def forward(self, logits: Tensor, places: Tensor) -> Tensor:
        """(B, K, H, W) and (B, P, H, W) in. One pixel in 16 votes, and one in 4 counts."""
        # Squared distances are too large for half precision.
        with full_precision(logits):
            points = places.to(self.scales) * self.scales[:, None, None]
            counters, voters = F.avg_pool2d(points, 2), points[..., 2::4, 2::4]
            shares = logits[..., 2::4, 2::4].to(points).softmax(1)
            query, key = nearness_factors(counters, voters, 1)
            query, key, shares = (maps.flatten(2).mT[:, None] for maps in (query, key, shares))
            votes = F.scaled_dot_product_attention(query, key, shares, scale=1)[:, 0]  # (B, N, K)
            votes = votes.mT.unflatten(2, counters.shape[2:])
        return logits + self.weight * resize_to(votes, logits.shape[2:])
