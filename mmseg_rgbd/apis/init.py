"""Writing a config that fine-tunes the small model on a user's folder."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.palette import distinct_colours
from ..errors import UserError
from ..files.config_text import write_config_text
from ..files.depth import MAX_DEPTH
from ..files.frames import write_list
from .check import Survey, depth_folder

_BATCH = 4
# About so many steps, to tune the head or to train one for pictures, within so many epochs.
_STEPS, _PICTURE_STEPS, _EPOCHS = 150, 600, (8, 50)
_HELD_OUT = 0.2


def default_config_path(root: Path) -> Path:
    # The prefix keeps it from hiding a module. MMEngine allows no dot in the name.
    return Path(f"finetune_{re.sub(r'[^0-9A-Za-z]+', '_', root.resolve().name).strip('_')}.py")


def write_config(survey: Survey, out: Path) -> None:
    """If the folder has no split lists, it also gets train.txt and val.txt."""
    if len(survey.classes) < 2:
        raise UserError(
            "One class leaves nothing to tell apart, as id 0 is ignored. To learn the background "
            "too, list it first in classes.txt and give --ids-from-zero."
        )
    splits = survey.splits or _new_splits(survey)
    if "train" not in splits or len(splits) < 2:
        raise UserError(f"{survey.root} needs train.txt, and val.txt or test.txt. Write them.")
    form, count, frames = survey.form, len(survey.classes), len(splits["train"])
    data: dict[str, Any] = {"data_root": str(survey.root.resolve())}
    if form.units_per_metre:
        data["depth_scale"] = form.units_per_metre
    if form.max_depth != MAX_DEPTH:
        data["max_depth"] = form.max_depth
    if survey.ids_from_zero:
        data["reduce_zero_label"] = False
    if (folder := depth_folder(survey.root, form).name) != "depth":
        data["data_prefix"] = {"depth_path": folder}
    batch = min(_BATCH, frames)
    steps = _PICTURE_STEPS if form.channels else _STEPS
    epochs = int(np.clip(round(steps / (frames // batch)), *_EPOCHS))
    val, test = ("val" if "val" in splits else "test"), ("test" if "test" in splits else "val")
    lines = [
        f'_base_ = "mmseg_rgbd::_base_/own/{"pictures" if form.channels else "depth"}.py"',
        "",
        f"classes = {list(survey.classes)}",
        f"palette = {distinct_colours(count)}",
        f"data = dict({', '.join(f'{key}={value!r}' for key, value in data.items())})",
        "data.update(metainfo=dict(classes=classes, palette=palette))",
        f'train_dataloader = dict(batch_size={batch}, dataset=dict(data, split="train"))',
        f'val_dataloader = dict(dataset=dict(data, split="{val}"))',
        f'test_dataloader = dict(dataset=dict(data, split="{test}"))',
        f"train_cfg = dict(max_epochs={epochs}, val_interval={epochs})",
        f"default_hooks = dict(checkpoint=dict(interval={math.ceil(epochs / _EPOCHS[0])}))",
        *_model_lines(survey),
        "del classes, palette, data",
    ]
    write_config_text(out, "".join(f"{line}\n" for line in lines))


def _model_lines(survey: Survey) -> list[str]:
    head, backbone, encoding = f"num_classes={len(survey.classes)}", "", ""
    if channels := survey.form.channels:
        head += f", in_channels=[24, 256, {3 + channels}]"
        backbone, encoding = (
            f"backbone=dict(depth_in_channels={channels}), ",
            f"channels={channels}",
        )
    elif angles := [f.field_of_view for f in survey.frames.values() if f.field_of_view]:
        encoding = f"field_of_view={np.median(angles):.1f}"  # For frames without intrinsics.
    lines = [f"model = dict({backbone}decode_head=dict({head}))"]
    if encoding:
        lines += [
            f"_base_.{pipeline}[{place}].encoding.update({encoding})"
            for pipeline, place in (
                ("train_dataloader.dataset.pipeline", 1 if channels else 2),
                ("val_dataloader.dataset.pipeline", 1),
                ("test_dataloader.dataset.pipeline", 1),
                ("tta_pipeline", 1),
            )
        ]
    return lines


def _new_splits(survey: Survey) -> dict[str, list[str]]:
    """The last frames are held out, not random ones, as neighbours tend to show the same scene."""
    names = list(survey.frames)
    if len(names) < 2:
        raise UserError(
            f"{survey.root} has one frame. Add more, to train on some and score others."
        )
    cut = len(names) - max(round(_HELD_OUT * len(names)), 1)
    survey.splits = {"train": names[:cut], "val": names[cut:]}
    for split, frames in survey.splits.items():
        write_list(survey.root / f"{split}.txt", frames)
    return survey.splits
