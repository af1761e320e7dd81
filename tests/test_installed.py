"""The package as a wheel or a source archive installs it, used from a folder of its own."""

import json
import os
from pathlib import Path

import pytest
from helpers import REPOSITORY, pixels, python, weights

import mmseg_rgbd

pytestmark = pytest.mark.installed


def mim(*arguments):
    return python("-m", "mim", *arguments)


def test_the_checkout_is_out_of_reach():
    assert Path(mmseg_rgbd.__file__).parent != REPOSITORY / "mmseg_rgbd"
    assert "predict" in mim("run", "mmseg_rgbd", "predict", "--", "-h")


def test_mim_finds_the_model_zoo():
    assert "mmseg_rgbd" in mim("list").replace("-", "_")
    found = mim("search", "mmseg_rgbd", "--config", "ddnet_nyu_alpha05", "--json", "zoo.json")
    scores = json.loads(Path("zoo.json").read_text())["nyuv2/published_miou"]
    assert scores == {"ddnet_nyu_alpha05": 26.9}, found


@pytest.mark.real_data
def test_the_papers_config_trains_and_tests_at_full_size():
    Path("data").mkdir(), Path("data/nyuv2").symlink_to(os.environ["NYUV2_ROOT"])
    few = [f"{stage}_dataloader.dataset.indices=2" for stage in ("train", "val", "test")]
    config = ["mmseg_rgbd", "configs/spgnet_nyu.py"]
    mim("train", *config, "--epochs", 1, "--no-pretrained", "--cfg-options", *few)
    last = Path("work_dirs/spgnet_nyu/epoch_1.pth")
    mim(
        "test",
        *config,
        "--checkpoint",
        last,
        "--json",
        "s.json",
        "--out",
        "out",
        "--cfg-options",
        *few,
    )
    last.unlink()
    (validation,) = last.parent.glob("*/val_scores*.json")
    tested, validated = (json.loads(path.read_text()) for path in (Path("s.json"), validation))
    for name in "OA", "Loss":  # Folding may tip a few pixels of an untrained model.
        assert tested[name] == pytest.approx(validated[name], abs=1e-3)
    assert pixels("out/0001.png").shape == (480, 640)


@pytest.mark.real_data
def test_one_command_segments_a_frame_with_the_default_model():
    root = Path(os.environ["NYUV2_ROOT"])
    rgb, depth, label = (next(root.glob(f"{kind}/0003.*")) for kind in ("rgb", "depth", "label"))
    python("-m", "mmseg_rgbd", "predict", rgb, depth, "--out", "out")
    truth = pixels(label)
    assert (pixels("out/labels/0003.png") == truth)[truth > 0].mean() > 0.8


def test_profile_does_not_hide_pythons_module_of_that_name(tiny):
    assert "neck.correct" in mim("run", "mmseg_rgbd", "profile", tiny, "--size", 32, 32)


def test_mims_launcher_runs_two_processes(tiny, rooms):
    two = ["--launcher", "pytorch", "--gpus", 2]
    mim("train", "mmseg_rgbd", tiny, *two, "--epochs", 1)
    last = Path("work_dirs/tiny/epoch_1.pth")
    assert weights(last)["decode_head.refine.norm.num_batches_tracked"] == 1  # Three on one.
    mim("test", "mmseg_rgbd", tiny, *two, "--checkpoint", last, "--json", "s.json", "--out", "out")
    assert json.loads(Path("s.json").read_text())["frames"] == 5
    assert "Frames: 5" in mim(
        "run", "mmseg_rgbd", "score", "out", rooms / "label", "--dataset", "rooms"
    )
