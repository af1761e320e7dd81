"""The pipeline settings that a config gives once, by name, as options of the data set."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from ..errors import UserError
from ..files.settings import class_name, nested_dicts

# Each setting's step, and its name in that step.
NAMED_SETTINGS = {"depth_encoding": ("EncodeDepth", "encoding"), "test_size": ("Resize", "scale")}
NAMED_SETTINGS["crop_size"] = "RandomCrop", "crop_size"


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
            named = {name: dataset.pop(name, None) for name in NAMED_SETTINGS}
            dataset["pipeline"] = filled_pipeline(dataset["pipeline"], **named)
    return loader


def lift_setting(cfg: Any, name: str) -> None:
    """Move a named setting out of the steps that state it, so that an option can change it.

    Model files, and configs that spell their pipelines out, hold these settings in their steps.

    Args:
        cfg: The config, which is changed in place.
        name: "depth_encoding", "crop_size" or "test_size".
    """
    (kind, key), is_used = NAMED_SETTINGS[name], False
    for part in [k for k in cfg if k.endswith("_dataloader") or k == "tta_pipeline"]:
        for step in [step for step in nested_dicts(cfg[part]) if class_name(step) == kind]:
            if "scale_factor" not in step and (part, name) != ("train_dataloader", "test_size"):
                own, is_used = step.pop(key, None), True
                if own and name == "depth_encoding" and part != "tta_pipeline":
                    # An option may change just one of its values.
                    cfg[part].dataset[name] = {**(cfg[part].dataset.get(name) or {}), **own}
    if not is_used:
        raise UserError(f"The config's pipelines have no {kind} step, so {name} would do nothing.")
