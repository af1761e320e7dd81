"""Squared distance as a dot product, so that attention needs no (N, M) bias for it."""

import torch
from torch import Tensor


def nearness_factors(queries: Tensor, keys: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """Return queries and keys whose dot product acts as minus half their squared distance.

    Each gains one entry along `dim`. For points p and q the product is p.q - |q|^2 / 2. It differs
    from -|p - q|^2 / 2 by a term in p alone, which a softmax over the keys ignores.

    Args:
        queries: The points p.
        keys: The points q.
        dim: The axis of the coordinates.
    """
    ones = torch.ones_like(queries.narrow(dim, 0, 1))
    offsets = -keys.square().sum(dim, keepdim=True) / 2
    return torch.cat([queries, ones], dim), torch.cat([keys, offsets], dim)
