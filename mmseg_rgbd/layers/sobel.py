"""Fixed edge responses."""

import torch
import torch.nn.functional as F
from torch import Tensor

# Added under the square root, so that flat regions, such as padding, have finite gradients.
_EPSILON = 1e-6


def sobel_magnitude(features: Tensor) -> Tensor:
    """Return the Sobel gradient magnitude of the mean over channels (SPGNet's equation 8).

    The result is (B, 1, H, W), in float32 or a wider type.

    Args:
        features: The (B, C, H, W) maps. Their border is padded with zeros.
    """
    # The kernels are applied with slices, because autocast would run conv2d in half precision.
    precision = torch.promote_types(features.dtype, torch.float32)
    mean = F.pad(features.mean(1, keepdim=True, dtype=precision), (1, 1, 1, 1))
    across = mean[..., 2:] - mean[..., :-2]
    down = mean[..., 2:, :] - mean[..., :-2, :]
    horizontal = across[..., :-2, :] + 2 * across[..., 1:-1, :] + across[..., 2:, :]
    vertical = down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]
    return (horizontal.square() + vertical.square() + _EPSILON).sqrt()
