"""Standardising features that never change, such as a frozen encoder's."""

import torch
from torch import Tensor, nn

from ...layers.merging import summed_over_processes


class Standardise(nn.Module):
    """Standardises each channel of (B, C, h, w) maps with statistics from the start of training.

    Batch norm would remove what the frames of a small batch have in common, such as their kind of
    room.

    Args:
        channels: Width of the maps.
        frames: Number of training frames after which the mean and the variance stay fixed.
    """

    count: Tensor
    mean: Tensor
    square: Tensor

    def __init__(self, channels: int, *, frames: int = 200) -> None:
        super().__init__()
        self.frames = frames
        self.register_buffer("count", torch.tensor(0))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("square", torch.ones(channels))

    def forward(self, maps: Tensor) -> Tensor:
        if self.training and self.count < self.frames:
            values, frames = maps.detach().to(self.mean), self.count.new_tensor(len(maps))
            self.count += summed_over_processes(frames)
            for running, own in (self.mean, values), (self.square, values.square()):
                batch = summed_over_processes(own.mean((0, 2, 3)) * (len(maps) / frames))
                running.lerp_(batch, frames / self.count)
        scale = (self.square - self.mean.square()).clamp_min(1e-4).rsqrt()[:, None, None]
        return torch.addcmul(-self.mean[:, None, None] * scale, maps, scale)
