"""Carries a trained classifier over to new classes."""

import torch
from torch import Tensor, nn

from ...layers.full_precision import full_precision
from ...layers.merging import summed_over_processes


class KnownClasses(nn.Module):
    """(B, C, h, w) in; out, log of the sum over known k of P(k) P(new class | k).

    A few frames are enough to count which new class each known one falls in. They are too few to
    learn from nothing that beds, desks and shelves are all furniture.
    """

    counts: Tensor

    def __init__(self, channels: int, known: int, new: int) -> None:
        super().__init__()
        self.classifier = nn.Conv2d(channels, known, 1)
        self.register_buffer("counts", torch.ones(known, new))

    def forward(self, tokens: Tensor) -> Tensor:
        with full_precision(tokens):
            given = self.counts / self.counts.sum(1, keepdim=True)
            return (self._shares(tokens) @ given).log().movedim(-1, 1)

    @torch.no_grad()
    def count(self, tokens: Tensor, labels: Tensor) -> None:
        """`labels` are (B, h, w). Any that is no class is left out."""
        with full_precision(tokens):
            valid = (labels >= 0) & (labels < self.counts.shape[1])
            seen = torch.zeros_like(self.counts)
            seen.index_add_(1, labels[valid], self._shares(tokens)[valid].T)
            self.counts += summed_over_processes(seen)

    def _shares(self, tokens: Tensor) -> Tensor:
        return self.classifier(tokens.to(self.counts)).movedim(1, -1).softmax(-1)
