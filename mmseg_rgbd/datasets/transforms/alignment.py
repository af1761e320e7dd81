"""Checks that a pipeline keeps colour, depth and labels aligned."""

from collections.abc import Iterator, Sequence
from typing import Any

from mmcv import transforms as mmcv
from mmseg.datasets import transforms as mmseg

from ...errors import UserError
from ...interfaces import KeepsDepthAligned
from ..encodings.simple import AlreadyEncoded
from .encode import EncodeDepth
from .loading import LoadLabel, LoadRGBD
from .pack import PackRGBDInputs
from .scale import RandomScale
from .sensor import SimulateSensor

# Geometric transforms move pixels. These ones move depth and labels together with colour.
_FIXED_RESIZES = {mmseg.Resize, mmseg.ResizeShortestEdge, mmseg.ResizeToMultiple}
_RANDOM_RESIZES = {RandomScale, mmcv.RandomResize, mmcv.RandomChoiceResize}
_RANDOM_GEOMETRIC = _RANDOM_RESIZES | {mmseg.RandomCrop, mmseg.RandomFlip}
_GEOMETRIC = _FIXED_RESIZES | _RANDOM_GEOMETRIC
# These transforms leave every pixel where it is.
_PHOTOMETRIC = {mmseg.PhotoMetricDistortion, mmseg.CLAHE, mmseg.AdjustGamma, mmseg.Rerange}
_GRAYSCALE = {mmseg.RGB2Gray, mmcv.RandomGrayscale}
_NON_GEOMETRIC = _PHOTOMETRIC | _GRAYSCALE | {mmseg.RandomCutOut, mmseg.GenerateEdge}
_RGBD_STEPS = {LoadRGBD, EncodeDepth, LoadLabel, PackRGBDInputs, SimulateSensor}
_FIXES = {
    "Pad": "The data preprocessor pads: set its size, or test_cfg=dict(size_divisor=32).",
    "CenterCrop": "Use RandomCrop or Resize.",
    "Normalize": "The data preprocessor normalises: set its mean and std.",
    "LoadAnnotations": "Use LoadLabel, which also checks sizes and ids.",
    "LoadImageFromFile": "LoadRGBD reads the colour image too.",
    "PackSegInputs": "Use PackRGBDInputs.",
    "MultiScaleFlipAug": "Use TestTimeAug.",
}
_GENERAL_FIX = (
    "Remove it. A transform of your own that moves every array named in results['seg_fields'] "
    "with the image can say so with the class attribute keeps_depth_aligned = True."
)


def check_pipeline(transforms: Sequence[Any]) -> None:
    """Refuse a pipeline whose steps, or their order, could misalign colour, depth and labels.

    Args:
        transforms: The pipeline's built transforms. A pipeline without depth is always accepted.
    """
    steps = list(_flatten(transforms))
    kinds = [type(step) for step in steps]
    if not {LoadRGBD, EncodeDepth, PackRGBDInputs} & set(kinds):
        return
    for step in steps:
        if not _keeps_alignment(step):
            name = type(step).__name__
            raise UserError(
                f"{name}, as it is set up, would not keep depth aligned with colour and labels. "
                + _FIXES.get(name, _GENERAL_FIX)
            )
    if (
        kinds[0] is not LoadRGBD
        or kinds[-1] is not PackRGBDInputs
        or EncodeDepth not in kinds
        or any(kinds.count(kind) > 1 for kind in _RGBD_STEPS)
        or _GEOMETRIC & set(kinds[: kinds.index(EncodeDepth)])
    ):
        raise UserError(
            "An RGB-D pipeline starts with LoadRGBD, has EncodeDepth before any resize, crop or "
            "flip, and ends with PackRGBDInputs. Give each of them once."
        )
    if SimulateSensor in kinds[kinds.index(EncodeDepth) :]:
        raise UserError("SimulateSensor works on metres. Put it before EncodeDepth.")
    if SimulateSensor in kinds and picture_channels(transforms):
        raise UserError("SimulateSensor works on metres, which AlreadyEncoded lacks. Remove it.")
    if LoadLabel in kinds:
        _check_label_position(steps, any(type(step) is mmcv.TestTimeAug for step in transforms))


def picture_channels(transforms: Sequence[Any]) -> int | None:
    """Return the number of channels of a pipeline's `AlreadyEncoded` depth, or None if it has none.

    Args:
        transforms: The pipeline's built transforms.
    """
    encodings = [step.encoding for step in _flatten(transforms) if type(step) is EncodeDepth]
    return next((each.channels for each in encodings if isinstance(each, AlreadyEncoded)), None)


def _check_label_position(steps: list[Any], is_tta: bool) -> None:
    position = [type(step) for step in steps].index(LoadLabel)
    moves = [step for step in steps if type(step) in _GEOMETRIC]
    if is_tta:
        # Each view's prediction is moved back onto the frame, so the label must stay where it is.
        if any(step in moves for step in steps[position:]):
            raise UserError("In a TestTimeAug pipeline, put LoadLabel after the resize and flip.")
    elif any(type(step) in _RANDOM_GEOMETRIC for step in steps[:position]):
        raise UserError("Put LoadLabel before any random resize, crop or flip, to move with them.")


def _keeps_alignment(step: Any) -> bool:
    """Return True if a step, with its settings, is known to keep depth aligned and intact."""
    kind = type(step)
    if kind is mmseg.Resize:
        return step.backend == "cv2"  # Pillow cannot resize floats.
    if kind is mmseg.RandomFlip:
        return step.swap_seg_labels is None  # It would swap equal depth values too.
    if kind is mmseg.RandomCutOut:
        return step.seg_fill_in is None  # It would write the label's fill into depth.
    if kind in (mmcv.RandomResize, mmcv.RandomChoiceResize, mmseg.ResizeShortestEdge):
        return _keeps_alignment(step.resize)
    is_declared = isinstance(step, KeepsDepthAligned) and step.keeps_depth_aligned
    return is_declared or kind in _GEOMETRIC | _NON_GEOMETRIC | _RGBD_STEPS


def _flatten(transforms: Sequence[Any]) -> Iterator[Any]:
    """Yield every transform that could run, in order, from inside mmcv's wrappers too."""
    for step in transforms:
        if type(step) is mmcv.TestTimeAug:
            # The views share their transforms; zip gives the alternatives at each position.
            for choices in zip(*(view.transforms for view in step.subroutines), strict=True):
                yield from _flatten(list(dict.fromkeys(choices)))
        elif type(step) in (mmcv.Compose, mmcv.RandomApply, mmcv.RandomChoice):
            yield from _flatten(list(step))
        else:
            yield step
