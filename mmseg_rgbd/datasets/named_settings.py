"""The pipeline settings that a config gives once, by name, as options of the data set."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from ..files.settings import class_name, nested_dicts

NAMED_SETTINGS = ("depth_encoding", "crop_size", "test_size")


def filled_pipeline(
    pipeline: Sequence[Any],
    depth_encoding: Mapping[str, Any] | None,
    crop_size: Sequence[int] | None,
    test_size: Sequence[int] | None,
) -> list[Any]:
    """Return a copy of a pipeline in which the steps that left these settings out have them.

    Args:
        pipeline: The steps' configs. A step that states its own value keeps it.
        depth_encoding: The encoding for EncodeDepth. None means MinMaxDepth.
        crop_size: The height and width for RandomCrop.
        test_size: The height and width for a Resize that has no scale.
    """
    steps = deepcopy(list(pipeline))
    for step in nested_dicts(steps):
        kind = class_name(step)
        if kind == "EncodeDepth" and "type" not in (own := step.get("encoding", {})):
            step["encoding"] = {"type": "MinMaxDepth", **(depth_encoding or {}), **own}
        elif kind == "RandomCrop" and crop_size:
            step.setdefault("crop_size", tuple(crop_size))
        elif kind == "Resize" and test_size and "scale_factor" not in step:
            # mmseg's Resize takes the width first.
            step.setdefault("scale", tuple(test_size)[::-1])
    return steps


def spelled_out(loader: Any) -> Any:
    """Return a copy of a loader's config with the named settings written into its pipelines.

    Checkpoints, model files and scores files hold this form, so two configs that give the same
    pipeline in different ways count as one experiment.

    Args:
        loader: The config of a loader or of a data set, or None.
    """
    loader = deepcopy(loader)
    for dataset in nested_dicts(loader):
        if "pipeline" in dataset:
            named = (dataset.pop(name, None) for name in NAMED_SETTINGS)
            dataset["pipeline"] = filled_pipeline(dataset["pipeline"], *named)
    return loader
