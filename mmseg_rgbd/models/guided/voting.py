"""Smooths class scores over what is likely to be one surface."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...layers.full_precision import full_precision
from ...layers.resize import resize_to
from .nearness import nearness_factors


class SurfaceVoting(nn.Module):
    """Adds to each pixel's logits the mean class probabilities of the pixels that resemble it.

    The mean is weighted by a Gaussian of the distance between the pixels' positions, which may
    include colour and geometry. The layer has no learnt parameters.

    Args:
        scales: A factor for each coordinate of a position, the inverse of the Gaussian's standard
            deviation along it. 0 ignores that coordinate.
        weight: Factor on the mean probabilities.
    """

    scales: Tensor

    def __init__(self, *, scales: Sequence[float], weight: float) -> None:
        super().__init__()
        self.register_buffer("scales", torch.tensor(scales).float(), persistent=False)
        self.weight = weight

    def forward(self, logits: Tensor, positions: Tensor) -> Tensor:
        """Return the smoothed (B, K, H, W) logits, given the pixels' (B, P, H, W) positions.

        Keys are sampled at stride 4, and queries pooled at stride 2.
        """
        # Squared distances are too large for half precision.
        with full_precision(logits):
            points = positions.to(self.scales) * self.scales[:, None, None]
            query_points, key_points = F.avg_pool2d(points, 2), points[..., 2::4, 2::4]
            value = logits[..., 2::4, 2::4].to(points).softmax(1)
            query, key = nearness_factors(query_points, key_points, 1)
            query, key, value = (maps.flatten(2).mT[:, None] for maps in (query, key, value))
            votes = F.scaled_dot_product_attention(query, key, value, scale=1)[:, 0]  # (B, N, K)
            votes = votes.mT.unflatten(2, query_points.shape[2:])
        return logits + self.weight * resize_to(votes, logits.shape[2:])
