"""Fixed edge responses."""

import torch
import torch.nn.functional as F
from torch import Tensor

# Under the root, so that flat regions, such as a crop's padding, have small, finite gradients.
_EPSILON = 1e-6


def sobel_magnitude(features: Tensor) -> Tensor:
    """Edge strength of the channel mean: (B, C, H, W) to (B, 1, H, W), in float32 at least."""
    # Slices, not conv2d: autocast would run a convolution in half precision.
    precision = torch.promote_types(features.dtype, torch.float32)
    mean = F.pad(features.mean(1, keepdim=True, dtype=precision), (1, 1, 1, 1))
    across = mean[..., 2:] - mean[..., :-2]
    down = mean[..., 2:, :] - mean[..., :-2, :]
    horizontal = across[..., :-2, :] + 2 * across[..., 1:-1, :] + across[..., 2:, :]
    vertical = down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]
    return (horizontal.square() + vertical.square() + _EPSILON).sqrt()
