"""Low-rank tuning of frozen linear layers (Hu et al., LoRA, ICLR 2022)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class LowRankLinear(nn.Module):
    """`linear`, under its own key names, plus a learnt product `up @ down` that starts at 0."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.down = nn.Parameter(torch.randn(rank, linear.in_features))
        self.down.data *= (3 * linear.in_features) ** -0.5
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        # Not one merged matrix, whose gradient would cost as much as tuning it whole.
        rows = inputs.flatten(0, -2)
        frozen = F.linear(rows, self.weight, self.bias)
        return frozen.addmm(F.linear(rows, self.down), self.up.T).unflatten(0, inputs.shape[:-1])

    def folded(self) -> nn.Linear:
        plain = nn.Linear(self.weight.shape[1], len(self.weight), device="meta")
        plain.weight, plain.bias = nn.Parameter(self.weight.addmm(self.up, self.down)), self.bias
        return plain


def add_low_rank(module: nn.Module, rank: int) -> None:
    """Replace each linear layer inside `module`."""
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, LowRankLinear(layer, rank))
