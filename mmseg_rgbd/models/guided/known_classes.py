"""Carries a trained classifier over to new classes."""

import torch
from torch import Tensor, nn

from ...layers.full_precision import full_precision
from ...layers.merging import summed_over_processes


class KnownClasses(nn.Module):
    """Turns a trained classifier's predictions into a prior over a new set of classes.

    It takes (B, C, h, w) tokens and returns, for each new class, the log of the sum over known
    classes k of P(k) P(new class | k). The second factor is counted during training. A few frames
    are enough for that, but too few to learn from scratch that beds and desks are both furniture.

    Args:
        channels: Width of the tokens.
        known: Number of classes of the trained classifier.
        new: Number of new classes.
    """

    counts: Tensor

    def __init__(self, channels: int, known: int, new: int) -> None:
        super().__init__()
        self.classifier = nn.Conv2d(channels, known, 1)
        self.register_buffer("counts", torch.ones(known, new))

    def forward(self, tokens: Tensor) -> Tensor:
        with full_precision(tokens):
            new_given_known = self.counts / self.counts.sum(1, keepdim=True)
            return (self._probabilities(tokens) @ new_given_known).log().movedim(-1, 1)

    @torch.no_grad()
    def count(self, tokens: Tensor, labels: Tensor) -> None:
        """Add each token's known-class probabilities to the counts of its label.

        `labels` are (B, h, w). Those that are not a class, such as the ignored label, are skipped.
        """
        with full_precision(tokens):
            valid = (labels >= 0) & (labels < self.counts.shape[1])
            seen = torch.zeros_like(self.counts)
            seen.index_add_(1, labels[valid], self._probabilities(tokens)[valid].T)
            self.counts += summed_over_processes(seen)

    def _probabilities(self, tokens: Tensor) -> Tensor:
        """Return the (B, h, w, known) probabilities of the known classes."""
        return self.classifier(tokens.to(self.counts)).movedim(1, -1).softmax(-1)
