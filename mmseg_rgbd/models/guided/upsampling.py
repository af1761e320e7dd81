"""Upsampling that follows the edges of a finer map."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_KEY_WIDTH = 16


class GuidedUpsampling(nn.Module):
    """Upsamples the tokens' values by attention from each guide pixel to the 3x3 tokens around it.

    A token's weight rises with the match between its key and the pixel's query, and falls with its
    squared distance from the pixel.

    Args:
        guide_channels: Width of the guide, G.
        token_channels: Width of the tokens, C.
    """

    def __init__(self, guide_channels: int, token_channels: int) -> None:
        super().__init__()
        self.query = nn.Conv2d(guide_channels, _KEY_WIDTH, 1)
        self.key = nn.Conv2d(guide_channels + token_channels, _KEY_WIDTH, 1)
        self.sharpness = nn.Parameter(torch.tensor(2.0))

    def forward(self, values: Tensor, tokens: Tensor, guide: Tensor) -> Tensor:
        """Upsample (B, K, h, w) values to (B, K, sh, sw).

        The tokens are (B, C, h, w), and the guide is (B, G, sh, sw) for a whole number s.
        """
        batch, _, rows, columns = values.shape
        scale = guide.shape[2] // rows
        keys = self.key(torch.cat([F.avg_pool2d(guide, scale), tokens], 1))
        queries = self.query(guide).reshape(batch, -1, rows, scale, columns, scale)
        queries = queries.permute(0, 2, 4, 3, 5, 1).flatten(3, 4)  # (B, h, w, s*s, width)
        match = queries @ _neighbours(keys).mT * _KEY_WIDTH**-0.5  # (B, h, w, s*s, 9)

        # Squared distances, in tokens, from each of a token's pixels to the nine tokens' centres.
        within = (torch.arange(scale, device=values.device) + 0.5) / scale - 0.5
        apart = (within[:, None] - torch.arange(-1, 2, device=values.device)).square()  # (s, 3)
        distances = (apart[:, None, :, None] + apart[None, :, None, :]).reshape(-1, 9)
        mixed = (match - self.sharpness * distances).softmax(-1) @ _neighbours(values)
        mixed = mixed.unflatten(3, (scale, scale)).transpose(2, 3)  # (B, h, s, w, s, K)
        return mixed.reshape(batch, rows * scale, columns * scale, -1).permute(0, 3, 1, 2)


def _neighbours(maps: Tensor) -> Tensor:
    """Gather each pixel's 3x3 neighbourhood, from (B, C, h, w) to (B, h, w, 9, C)."""
    rows, columns = maps.shape[2:]
    padded = F.pad(maps, (1, 1, 1, 1), mode="replicate").permute(0, 2, 3, 1)
    views = [padded[:, y : y + rows, x : x + columns] for y in range(3) for x in range(3)]
    return torch.stack(views, 3)
