"""Names tensors by their contents."""

import hashlib
from collections.abc import Iterable

from torch import Tensor


def digest_of(tensors: Iterable[Tensor], about: object = "") -> str:
    """SHA-256 of `about` as text, then of each tensor as float32."""
    digest = hashlib.sha256(str(about).encode())
    for tensor in tensors:
        digest.update(tensor.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()
