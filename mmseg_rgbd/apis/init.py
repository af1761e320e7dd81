"""The `init` command."""

import math
import re
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.palette import distinct_colours
from ..datasets.survey import Survey, depth_folder, survey_folder
from ..errors import UserError
from ..files.atomic import write_config_text
from ..files.depth import MAX_DEPTH
from ..files.frames import write_list
from ..reporting.survey import require_sound, shortened

_BATCH = 4
# About so many steps, to tune the head or to train one for pictures, within so many epochs.
_STEPS, _PICTURE_STEPS, _EPOCHS = 150, 600, (8, 50)
_HELD_OUT = 0.2


def init(root: Path, out: Path | None = None, **reading: Any) -> None:
    """Check a folder, and write a config that fine-tunes the small model on it.

    If the folder has no split lists, it also gets `train.txt` and `val.txt`.

    Args:
        root: The data set's folder.
        out: The new config file. The default is `finetune_ROOT.py`.
        **reading: How to read the files, as for `survey_folder`.
    """
    # The prefix keeps it from hiding a module. MMEngine allows no dot in the name.
    name = re.sub(r"[^0-9A-Za-z]+", "_", root.resolve().name).strip("_")
    out = out or Path(f"finetune_{name}.py")
    if out.exists():
        raise UserError(f"{out} exists. Delete it, or give another --out.")
    if out.suffix != ".py" or "." in out.stem:
        raise UserError(f"A config cannot be named {out.name}. Give NAME.py, with no other dot.")
    survey = survey_folder(root, **reading)
    for warning in shortened(survey.warnings):
        print(f"warning: {warning}")
    require_sound(survey)
    _write_config(survey, out)
    print(f"Wrote {out}. Now run: python -m mmseg_rgbd train {shlex.quote(str(out))}")


def _write_config(survey: Survey, out: Path) -> None:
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
    model = f"decode_head=dict(num_classes={count})"
    if channels := form.channels:
        data["depth_encoding"] = {"channels": channels}
        head = f"num_classes={count}, in_channels=[24, 256, {3 + channels}]"
        model = f"backbone=dict(depth_in_channels={channels}), decode_head=dict({head})"
    elif angles := [f.field_of_view for f in survey.frames.values() if f.field_of_view]:
        # For frames that come without intrinsics.
        data["depth_encoding"] = {"field_of_view": round(float(np.median(angles)), 1)}
    base = f"_base_/own/{'pictures' if channels else 'depth'}.py"
    batch = min(_BATCH, frames)
    steps = _PICTURE_STEPS if form.channels else _STEPS
    epochs = int(np.clip(round(steps / (frames // batch)), *_EPOCHS))
    val, test = ("val" if "val" in splits else "test"), ("test" if "test" in splits else "val")
    lines = [
        f'_base_ = __import__("mmseg_rgbd").config_path("{base}")',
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
        f"model = dict({model})",
        "del classes, palette, data",
    ]
    write_config_text(out, "".join(f"{line}\n" for line in lines))


def _new_splits(survey: Survey) -> dict[str, list[str]]:
    """The last frames are held out, not random ones, as neighbours tend to show the same scene."""
    names = list(survey.frames)
    if len(names) < 2:
        raise UserError(f"{survey.root} has one frame. Add more, to train on and to score.")
    cut = len(names) - max(round(_HELD_OUT * len(names)), 1)
    survey.splits = {"train": names[:cut], "val": names[cut:]}
    for split, frames in survey.splits.items():
        write_list(survey.root / f"{split}.txt", frames)
    print(f"Wrote train.txt and val.txt in {survey.root}. The last fifth of the frames is val.")
    return survey.splits
