"""Colour, depth and labels each carry a pixel's position, and must still agree afterwards."""

import random

import numpy as np
import pytest
from helpers import save
from mmcv.transforms import BaseTransform
from mmengine.registry import DefaultScope
from mmseg.registry import TRANSFORMS

from mmseg_rgbd import RGBDDataset, UserError

HEIGHT, WIDTH = 50, 70
LOAD = [{"type": "LoadRGBD"}, {"type": "EncodeDepth", "encoding": {"type": "MetricDepth"}}]
LABEL, PACK = {"type": "LoadLabel"}, {"type": "PackRGBDInputs"}
FLIP = {"type": "RandomFlip", "prob": 1.0}
CROP = {"type": "RandomCrop", "crop_size": (31, 40)}
MOVES = [
    {"type": "RandomScale", "factors": [0.5, 0.75, 1, 1.25, 1.75]},
    {"type": "Resize", "scale": (91, 47)},
    {"type": "Resize", "scale": (100, 60), "keep_ratio": True},
    {"type": "RandomResize", "scale": (80, 60), "ratio_range": (0.6, 2.0), "keep_ratio": True},
    {"type": "RandomChoiceResize", "scales": [(50, 40), (111, 77)]},
    {"type": "ResizeShortestEdge", "scale": 61, "max_size": 200},
    {"type": "ResizeToMultiple", "size_divisor": 32},
    CROP,
    {**CROP, "cat_max_ratio": 0.75},
    FLIP,
    {"type": "RandomFlip", "prob": 0.9, "direction": ["horizontal", "vertical", "diagonal"]},
    {"type": "RandomApply", "transforms": [FLIP, CROP], "prob": 0.5},
    {"type": "RandomChoice", "transforms": [[FLIP], [CROP]]},
]
COLOUR_ONLY = [
    {"type": "PhotoMetricDistortion"},
    {"type": "CLAHE"},
    {"type": "AdjustGamma", "gamma": 2.0},
    {"type": "Rerange", "max_value": 100},
    {"type": "RGB2Gray"},
    {"type": "RandomCutOut", "prob": 1.0, "n_holes": 2, "cutout_shape": (9, 9)},
    {"type": "RandomGrayscale", "prob": 1.0, "keep_channels": True},
]


def label_at(rows, columns):
    return (7 * rows + 3 * columns) % 11


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("positions")
    rows, columns = np.indices((HEIGHT, WIDTH))
    holes = np.random.default_rng(0).random(rows.shape) < 0.1
    save(root / "rgb/a.png", np.dstack([3 * rows, 3 * columns, 0 * rows]).astype(np.uint8))
    save(root / "depth/a.png", np.where(holes, 0, 1000 + rows * WIDTH + columns).astype(np.uint16))
    save(root / "label/a.png", np.where(holes, 0, label_at(rows, columns) + 1).astype(np.uint8))
    (root / "train.txt").write_text("a")
    return root


def build(root, pipeline):
    metainfo = {"classes": list("abcdefghijk")}
    return RGBDDataset(data_root=root, split="train", pipeline=pipeline, metainfo=metainfo)


def assert_aligned(sample, slack):
    _, green, red, depth = sample["inputs"].numpy()
    labels = sample["data_samples"].gt_sem_seg.data[0].numpy()
    valid = labels != 255
    assert np.array_equal(depth > 0, valid)  # No hole is blended with a reading.
    rows, columns = np.divmod(np.round(depth[valid] * 10_000) - 1000, WIDTH)
    assert np.array_equal(labels[valid], label_at(rows, columns))
    assert np.abs([red[valid] / 3 - rows, green[valid] / 3 - columns]).max() <= slack


@pytest.mark.parametrize("step", MOVES, ids=lambda step: step["type"])
def test_each_move_keeps_the_three_together(root, step):
    np.random.seed(0)
    frames = build(root, [*LOAD, LABEL, step, PACK])
    for _ in range(8):
        assert_aligned(frames[0], slack=1.7)


@pytest.mark.parametrize("seed", range(40))
def test_any_chain_of_moves_keeps_them_together(root, seed):
    np.random.seed(seed)
    steps = random.Random(seed).choices(MOVES, k=3)
    assert_aligned(build(root, [*LOAD, LABEL, *steps, PACK])[0], slack=4)


@pytest.mark.parametrize("step", COLOUR_ONLY, ids=lambda step: step["type"])
def test_colour_changes_leave_depth_alone(root, step):
    np.random.seed(1)
    before, after = (build(root, [*LOAD, LABEL, *steps, PACK])[0] for steps in ([], [step]))
    assert after["inputs"][3].equal(before["inputs"][3])
    assert not after["inputs"][:3].equal(before["inputs"][:3])


def test_the_default_scope_does_not_change_which_flip_runs(root):
    with DefaultScope.overwrite_default_scope("mmengine"):
        frames = build(root, [*LOAD, LABEL, FLIP, PACK])
    assert_aligned(frames[0], slack=0)


ROTATE = {"type": "RandomRotate", "prob": 1.0, "degree": 10}


@pytest.mark.parametrize(
    "step",
    [
        ROTATE,
        {"type": "RandomApply", "transforms": [ROTATE]},
        {"type": "RandomChoice", "transforms": [[FLIP], [ROTATE]]},
        {"type": "RandomRotFlip"},
        {"type": "RandomMosaic", "prob": 1.0},
        {"type": "Pad", "size": (96, 96)},
        {"type": "CenterCrop", "crop_size": 32},
        {"type": "SegRescale", "scale_factor": 0.5},
        {"type": "mmengine.RandomFlip", "prob": 1.0},
        {"type": "RandomResize", "scale": (80, 60), "resize_type": "mmengine.Resize"},
        {
            "type": "RandomCutOut",
            "prob": 1.0,
            "n_holes": 1,
            "cutout_shape": (9, 9),
            "seg_fill_in": 255,
        },
        {"type": "RandomFlip", "prob": 1.0, "swap_seg_labels": [(0, 1)]},
        {"type": "LoadAnnotations"},
    ],
    ids=lambda step: step["type"],
)
def test_steps_that_would_leave_depth_behind_are_refused(root, step):
    with pytest.raises(UserError, match="would not keep depth aligned"):
        build(root, [*LOAD, LABEL, step, PACK])


@pytest.mark.parametrize(
    "pipeline",
    [
        [LOAD[0], CROP, LOAD[1], LABEL, PACK],
        [LOAD[0], LABEL, PACK],
        [*LOAD, LABEL, LABEL, FLIP, PACK],
        [*LOAD, FLIP, LABEL, PACK],
        [*LOAD, LABEL],
        [*LOAD, LABEL, {"type": "TestTimeAug", "transforms": [[FLIP], [PACK]]}],
    ],
)
def test_steps_in_a_harmful_order_are_refused(root, pipeline):
    with pytest.raises(UserError, match="EncodeDepth before|LoadLabel (before|after)"):
        build(root, pipeline)


def test_a_users_transform_must_say_that_it_moves_depth(root):
    @TRANSFORMS.register_module(force=True)
    class Transpose(BaseTransform):
        def transform(self, results):
            keys = ["img", *results["seg_fields"]]
            return results | {key: results[key].swapaxes(0, 1).copy() for key in keys}

    pipeline = [*LOAD, LABEL, {"type": "Transpose"}, PACK]
    with pytest.raises(UserError, match="keeps_depth_aligned"):
        build(root, pipeline)
    Transpose.keeps_depth_aligned = True
    assert_aligned(build(root, pipeline)[0], slack=0)


def test_factors_given_as_pixels_are_refused(root):
    with pytest.raises(UserError, match="not pixels"):
        build(root, [*LOAD, LABEL, {"type": "RandomScale", "factors": [480]}, PACK])
