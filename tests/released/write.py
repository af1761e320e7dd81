"""Has a release write one small file of each kind, and records what it makes of them.

    PYTHONPATH=tests python tests/released/write.py /tmp/user tests/released/COMMIT

Neither folder may exist. The commands run in the first, and some files hold its path. Run this
once at a release's commit, with the model hub in reach, and never edit what it wrote.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import probes
import torch
from helpers import write_rooms
from PIL import Image

from mmseg_rgbd import RGBDInferencer, load_config, register_all_modules
from mmseg_rgbd.cli.main import main
from mmseg_rgbd.datasets.room_generator import render_room

NARROW = """\
_base_ = "mmseg_rgbd::spgnet/spgnet_rooms.py"
widths = [4, 8]
backbone = dict(channels=[4, 8, 8, 8], stem_type="deep", stem_width=4, out_indices=[1, 2])
model = dict(
    backbone=dict(rgb=backbone, depth=backbone),
    neck=dict(
        rgb_channels=widths,
        depth_channels=widths,
        correct=dict(num_heads=[1, 1], pool_ratio=[4, 2]),
        fuse=dict(_delete_=True, type=["WeightedSum", "DEF"]),
    ),
    decode_head=dict(in_channels=widths, channels=12, dropout_ratio=0.0),
)
train_dataloader = dict(batch_size=2, dataset=dict(data_root="rooms"))
val_dataloader = dict(dataset=dict(data_root="rooms"))
test_dataloader = dict(dataset=dict(data_root="rooms"))
optim_wrapper = dict(optimizer=dict(lr=3e-2))
train_cfg = dict(max_epochs=16, val_interval=16)
default_hooks = dict(checkpoint=dict(interval=14))
"""
WORK = "runs/narrow/seed_0"
MODEL = "narrow.py", f"{WORK}/epoch_16.pth"
KEPT = ["narrow.*", "finetune_*.py", "*.json", "expected/*"]
KEPT += [f"{folder}/**/*.*" for folder in ("rooms", "kinect", "thermal", "scannet")]
KEPT += [f"{WORK}/{name}" for name in ("config.py", "*.pth", "last_checkpoint", "*/*scores*.json")]


def run(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def save(path, array):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(path)


def expect(name, arrays):
    np.savez_compressed(f"expected/{name}.npz", **arrays)


def write_run():
    write_rooms(Path("rooms"), {"train": 8, "test": 2})
    Path("narrow.py").write_text(NARROW)
    run("train", "narrow.py", "--work-dir", WORK)
    run("export", WORK, "--out", "narrow.safetensors")
    run("test", *MODEL, "--work-dir", "tested", "--json", "scores.json")
    run("test", *MODEL, "--work-dir", "tested", "--tta", "--json", "tta_scores.json")
    run("profile", "narrow.py", "--size", 72, 96, "--json", "profile.json")
    run("robustness", WORK, "--json", "robustness.json")
    expect("narrow", probes.segmentation(RGBDInferencer(config=MODEL[0], checkpoint=MODEL[1])))
    expect("rooms", probes.config_samples(load_config("narrow.py")))


def write_prepared():
    nyu_ids = np.array([0, 1, 2, 22, 39, 14, 40, 36], np.uint8)
    for seed, scene in enumerate(["scene0000_00", "scene0011_00"], 20):
        rgb, millimetres, ids = render_room(seed, (36, 48))
        folder = Path("source/scannet_frames_25k", scene)
        save(folder / "color/000000.jpg", rgb)
        save(folder / "depth/000000.png", millimetres)
        save(folder / "label/000000.png", nyu_ids[ids])
        (folder / "intrinsics_depth.txt").write_text(f"{seed + 10} 0 24\n0 31 18\n0 0 1\n")
    counts = {"train scenes": 1, "val scenes": 1}
    with patch.dict("mmseg_rgbd.datasets.prepare.scannet._COUNTS", counts):
        run("prepare", "scannet", "source", "scannet")
    expect("scannet", probes.prepared_samples())


def write_own_configs():
    rooms = probes.build(probes.DATASETS, load_config("narrow.py").test_dataloader.dataset)
    for folder in probes.OWN_CONFIGS:
        for seed in range(30, 33):
            rgb, millimetres, ids = render_room(seed, (36, 48))
            second = 4 * millimetres if folder == "kinect" else (millimetres // 16).astype(np.uint8)
            for kind, image in ("rgb", rgb), ("depth", second), ("label", ids):
                save(f"{folder}/{kind}/{seed}.png", image)
        Path(folder, "classes.txt").write_text("\n".join(rooms.metainfo["classes"]) + "\n")
    # The lens is far from the default one, so that the config's field of view matters.
    Path("kinect/camera.json").write_text(json.dumps({"fx": 26, "fy": 27, "cx": 23, "cy": 19}))
    run("init", "kinect", "--depth-scale", 4000, "--max-depth", 3.5)
    run("init", "thermal", "--picture", 1)

    for folder in probes.OWN_CONFIGS:
        expect(folder, probes.config_samples(probes.own_config(folder)))
    Path("kinect/camera.json").rename("camera")
    expect("kinect_without_camera", probes.config_samples(probes.own_config("kinect")))
    for folder in probes.OWN_CONFIGS:
        expect(f"{folder}_tta", probes.first_tta_input(folder))
    Path("camera").rename("kinect/camera.json")


def write_all():
    Path("expected").mkdir()
    write_run()
    write_prepared()
    write_own_configs()
    configs = "narrow.py", f"{WORK}/config.py", *probes.OWN_CONFIGS.values()
    settings = {config: probes.settings(config) for config in configs}
    Path("expected/settings.json").write_text(json.dumps(settings, indent=1) + "\n")
    for name in probes.SHIPPED:
        expect(f"{name}_head", probes.head_logits(name))
        expect(name, probes.shipped_segmentation(name))


if __name__ == "__main__":
    scratch, target = (Path(argument).absolute() for argument in sys.argv[1:])
    scratch.mkdir(), target.mkdir()
    os.chdir(scratch)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    torch.set_num_threads(1)
    register_all_modules()
    write_all()
    for path in {path for pattern in KEPT for path in Path().glob(pattern)}:
        if path.is_file() and not path.name.startswith("."):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / path)
