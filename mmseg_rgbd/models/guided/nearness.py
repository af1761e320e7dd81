"""Squared distance as a dot product, so that attention needs no (N, M) bias for it."""

import torch
from torch import Tensor


def nearness_factors(queries: Tensor, keys: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """Points p and q, each with one more entry along `dim`. Their product is p.q - |q|^2 / 2,
    which is -|p - q|^2 / 2 but for a term that softmax ignores.
    """
    ones = torch.ones_like(queries.narrow(dim, 0, 1))
    offsets = -keys.square().sum(dim, keepdim=True) / 2
    return torch.cat([queries, ones], dim), torch.cat([keys, offsets], dim)
