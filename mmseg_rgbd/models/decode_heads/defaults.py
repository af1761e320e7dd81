"""What our heads share."""

from collections.abc import Mapping, Sequence
from typing import Any


def plain_head_options(in_channels: Sequence[int], options: Mapping[str, Any]) -> dict[str, Any]:
    """BaseDecodeHead's options for reading a whole pyramid, without its dropout, its loss over
    ignored pixels and its own initialisation, none of which the papers have.
    """
    return {
        "input_transform": "multiple_select",
        "in_index": list(range(len(in_channels))),
        "dropout_ratio": 0,
        "loss_decode": {"type": "ValidPixelCrossEntropy"},
        "init_cfg": None,
        **options,
    }
