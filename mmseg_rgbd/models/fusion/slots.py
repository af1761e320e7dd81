"""Fills a correct or fuse slot with one block for each scale."""

from collections.abc import Mapping, Sequence
from typing import Any

from mmengine.model import ModuleList
from mmseg.registry import MODELS

from ...errors import UserError


def build_blocks(block: Mapping[str, Any], channels: Sequence[int]) -> ModuleList:
    """Build one correct or fuse block for each scale.

    Args:
        block: The block's config, without `channels`. An option given as a list or tuple holds one
            value for each scale.
        channels: The width at each scale.
    """
    by_scale = {key: value for key, value in block.items() if isinstance(value, list | tuple)}
    for key, values in by_scale.items():
        if len(values) != len(channels):
            raise UserError(
                f"{block['type']}'s {key} lists {len(values)} values for {len(channels)} scales. "
                "Give one value for each scale, or a single value for all."
            )
    # MMEngine's ModuleList, unlike torch's, passes init_weights() on to its blocks.
    return ModuleList(
        MODELS.build({**block, **{k: v[scale] for k, v in by_scale.items()}, "channels": width})
        for scale, width in enumerate(channels)
    )
