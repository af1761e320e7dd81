"""Low-rank tuning of frozen linear layers (Hu et al., LoRA, ICLR 2022)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class LowRankLinear(nn.Module):
    """A linear layer with a learnt low-rank update (LoRA), `up @ down`, that starts at zero.

    Args:
        linear: The layer to adapt. Its weight and bias are shared, and keep their state-dict keys.
        rank: Rank of the update, the paper's r.
    """

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.down = nn.Parameter(torch.randn(rank, linear.in_features))
        self.down.data *= (3 * linear.in_features) ** -0.5
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        # The matrices stay apart: a merged one's gradient would cost as much as full fine-tuning.
        rows = inputs.flatten(0, -2)
        frozen = F.linear(rows, self.weight, self.bias)
        return frozen.addmm(F.linear(rows, self.down), self.up.T).unflatten(0, inputs.shape[:-1])

    def folded(self) -> nn.Linear:
        """Return a plain linear layer whose weight includes the update."""
        plain = nn.Linear(self.weight.shape[1], len(self.weight), device="meta")
        plain.weight, plain.bias = nn.Parameter(self.weight.addmm(self.up, self.down)), self.bias
        return plain


def add_low_rank(module: nn.Module, rank: int) -> None:
    """Replace every linear layer inside a module with a LowRankLinear, in place.

    Args:
        module: The module to adapt.
        rank: Rank of each layer's update.
    """
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, LowRankLinear(layer, rank))
