"""Renaming another project's weights by a table."""

import re
from collections.abc import Mapping

from torch import Tensor

KeyTable = Mapping[str, str | None]
"""Maps regular expressions to replacements, which are applied to a key in order. A replacement of
None drops the key, and `{a,b}` in the result splits the tensor between two keys.
"""


def renamed(
    weights: Mapping[str, Tensor], table: KeyTable, wanted: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """Return another project's weights under our names, split and reshaped to fit our model.

    A tensor whose new name is not in `wanted` keeps its old name, so that the caller can report it.

    Args:
        weights: The other project's state dict. A `module.` prefix on its keys is removed.
        table: The renaming rules, as regular expressions and their replacements.
        wanted: The state dict of our model, which gives the valid names and their shapes.
    """
    # Batch norm's step counters change no output, and old files lack them.
    result = {key: value for key, value in wanted.items() if key.endswith("num_batches_tracked")}
    for key, tensor in weights.items():
        names = _new_names(key, {r"num_batches_tracked$": None, r"^module\.": "", **table})
        if any(name not in wanted for name in names):
            result[key] = tensor
        elif names:
            result.update(zip(names, _fit_shapes(tensor, [wanted[n] for n in names]), strict=True))
    return result


def _new_names(key: str, table: KeyTable) -> list[str]:
    """Return a key's new names: none if the table drops it, and several if it splits it."""
    for pattern, replacement in table.items():
        if replacement is not None:
            key = re.sub(pattern, replacement, key)
        elif re.search(pattern, key):
            return []
    if braces := re.fullmatch(r"(.*)\{(.*)\}(.*)", key):
        return [braces[1] + choice + braces[3] for choice in braces[2].split(",")]
    return [key]


def _fit_shapes(tensor: Tensor, targets: list[Tensor]) -> list[Tensor]:
    """Return one tensor for each target, splitting along the axis on which their sizes add up.

    Axes of length 1 are added or removed, so a linear layer's matrix fits a 1x1 convolution.
    """
    pieces = [tensor] * len(targets)
    if len(targets) > 1:
        for axis in range(min(tensor.ndim, targets[0].ndim)):
            if sum(sizes := [target.shape[axis] for target in targets]) == tensor.shape[axis]:
                pieces = list(tensor.split(sizes, axis))
    return [
        piece.reshape(target.shape) if piece.squeeze().shape == target.squeeze().shape else piece
        for piece, target in zip(pieces, targets, strict=True)
    ]
