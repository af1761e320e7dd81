"""The two-layer perceptron with which several fusion blocks weight their channels."""

from torch import nn


def mlp(in_features: int, hidden: int, out_features: int, *, bias: bool = True) -> nn.Sequential:
    """Return two linear layers with a ReLU between them.

    Args:
        in_features: Width of the input.
        hidden: Width of the hidden layer.
        out_features: Width of the output.
        bias: Whether the linear layers have biases.
    """
    first = nn.Linear(in_features, hidden, bias)
    return nn.Sequential(first, nn.ReLU(), nn.Linear(hidden, out_features, bias))
