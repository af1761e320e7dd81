"""Renaming another project's weights by a table."""

import re
from collections.abc import Mapping

from torch import Tensor

KeyTable = Mapping[str, str | None]
"""Regular expression -> replacement, each applied in turn. None drops the key, and `{a,b}` in the
result splits the tensor between two keys.
"""


def renamed(
    weights: Mapping[str, Tensor], table: KeyTable, wanted: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """A tensor that finds no place in `wanted` keeps its own name, for the caller to report."""
    # Batch norm's step counters change no output, and old files lack them.
    result = {key: value for key, value in wanted.items() if key.endswith("num_batches_tracked")}
    for key, tensor in weights.items():
        names = _new_names(key, {r"num_batches_tracked$": None, r"^module\.": "", **table})
        if any(name not in wanted for name in names):
            result[key] = tensor
        elif names:
            result.update(zip(names, _fitted(tensor, [wanted[n] for n in names]), strict=True))
    return result


def _new_names(key: str, table: KeyTable) -> list[str]:
    for pattern, replacement in table.items():
        if replacement is not None:
            key = re.sub(pattern, replacement, key)
        elif re.search(pattern, key):
            return []
    if braces := re.fullmatch(r"(.*)\{(.*)\}(.*)", key):
        return [braces[1] + choice + braces[3] for choice in braces[2].split(",")]
    return [key]


def _fitted(tensor: Tensor, places: list[Tensor]) -> list[Tensor]:
    """Split along the axis that differs. A linear layer's matrix fits a 1x1 convolution."""
    pieces = [tensor] * len(places)
    for axis in range(min(tensor.ndim, places[0].ndim) if len(places) > 1 else 0):
        if sum(sizes := [place.shape[axis] for place in places]) == tensor.shape[axis]:
            pieces = list(tensor.split(sizes, axis))
    return [
        piece.reshape(place.shape) if piece.squeeze().shape == place.squeeze().shape else piece
        for piece, place in zip(pieces, places, strict=True)
    ]
