"""check, init, and folders that other projects laid out."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import REPOSITORY, cut_off, pixels, run, save
from mmengine.config import Config
from safetensors.torch import load_file

from mmseg_rgbd import RGBDDataset, UserError, load_config
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.config import build_dataset
from mmseg_rgbd.datasets.classes import ROOMS

TINY = [
    *("model.backbone.rgb." + o for o in ("name=vit_tiny_patch16_224", "depth=3", "embed_dim=24")),
    "model.backbone.rgb.blocks=[1,3]",
    "model.backbone.rgb.pretrained=False",
    "train_dataloader.dataset.indices=4",
    "val_dataloader.dataset.indices=1",
]


def checked(root, *options):
    status = run("check", root, "--json", "found.json", *options)
    found = json.loads(Path("found.json").read_text())
    assert status == bool(found["problems"])
    return found


def test_a_sound_folder_is_counted_and_drawn(rooms):
    found = checked(rooms, "--dataset", "rooms")
    labels = np.array([pixels(rooms / f"label/{frame:04d}.png") for frame in range(6)])
    assert found["pixels"]["train"] == np.bincount(labels.ravel())[1:].tolist()
    assert (found["problems"], found["splits"]) == ([], {"train": 6, "test": 5})
    assert found["sizes"] == {"96x72": 11} and found["hole_share"] == [0, 0, 0]
    assert pixels("work_dirs/check/rooms.png").shape[0] > 6 * 270


def test_every_problem_is_reported_at_once(own_rooms, capsys):
    root = own_rooms
    (root / "depth/0000.png").unlink()
    save(root / "depth/0001.png", pixels(root / "depth/0001.png") * 10)
    save(root / "depth/0002.png", pixels(root / "depth/0002.png")[:50])
    save(root / "label/0002.png", pixels(root / "rgb/0002.png"))
    save(root / "label/0003.png", pixels(root / "label/0003.png") + 100)
    cut_off(root / "rgb/0004.png")
    shutil.copy(root / "rgb/0005.png", root / "rgb/0006.png")
    save(root / "depth/0007.png", np.zeros((72, 96), np.uint16))
    save(root / "label/0008.png", np.zeros((72, 96), np.uint8))
    found = checked(root, "--dataset", "rooms")
    expected = ["Missing", "--depth-scale", "Register", "mode RGB", "label 101", "Cannot read"]
    expected.append("0005 in train and 0006 in test are one frame")
    assert all(w in problem for w, problem in zip(expected, found["problems"], strict=True))
    printed = capsys.readouterr()
    assert all(words in printed.err for words in expected)
    assert "class in 0008" in printed.out and "missing in 0007" in printed.out
    assert run("init", root, "--dataset", "rooms") == 1 and not list(Path().glob("*.py"))


def test_a_background_class_at_id_0_is_not_taken_for_id_1(own_rooms):
    for path in (own_rooms / "label").iterdir():
        save(path, pixels(path) - 1)
    (own_rooms / "classes.txt").write_text("\n".join(["_background_", *ROOMS[1:]]))
    assert "--ids-from-zero" in checked(own_rooms)["problems"][0]
    assert run("init", own_rooms, "--ids-from-zero") == 0
    sample = build_dataset(load_config("finetune_own_rooms.py"), "test")[0]["data_samples"]
    assert np.array_equal(sample.gt_sem_seg.data[0], pixels(own_rooms / "label/0006.png"))


def test_score_takes_ids_from_zero_and_a_list_of_paths():
    save("true/a.png", np.uint8([[0, 0, 1, 255]])), save("found/a.png", np.uint8([[0, 1, 1, 1]]))
    Path("classes.txt").write_text("background\nthing"), Path("split.txt").write_text("rgb/a.jpg")
    options = "--classes", "classes.txt", "--split", "split.txt", "--json", "s.json"
    assert run("score", "found", "true", "--ids-from-zero", *options) == 0
    assert json.loads(Path("s.json").read_text())["confusion_matrix"] == [[1, 1], [0, 1]]


def test_lists_read_as_people_save_them(own_rooms):
    lines = ["\ufeff0003.png ", "", "rgb/0001.png\tlabel/0001.png", r'"C:\my data\rgb\0002.PNG"']
    (own_rooms / "train.txt").write_bytes("\r\n".join([*lines, "./0000", "0004 0004.png"]).encode())
    options = {"data_root": own_rooms, "split": "train", "metainfo": {"classes": ROOMS}}
    dataset = RGBDDataset(**options)
    assert [int(dataset.get_data_info(i)["frame_id"]) for i in range(5)] == [3, 1, 2, 0, 4]
    (own_rooms / "train.txt").write_text("0001\nrgb/0001.png")
    with pytest.raises(UserError, match="0001 more than once"):
        RGBDDataset(**options)


def test_init_fine_tunes_a_model_file_on_awkward_classes(own_rooms, tiny_guided):
    widths = {"backbone.channels": 256, "backbone.guide_channels": 24, "decode_head.num_heads": 4}
    widths["decode_head.in_channels"] = [24, 256, 9]
    start = load_config(tiny_guided, {f"model.{key}": value for key, value in widths.items()})
    assert run("export", train(start, epochs=1).parent, "--out", "start.safetensors") == 0
    classes = ["a \"b'\\", "{{ fileDirname }}", "{{_base_.model}}", "床", *"efg", "never seen"]
    (own_rooms / "classes.txt").write_text("\n".join(classes), encoding="utf-8")
    (own_rooms / "camera.json").write_text('{"fx": 60, "fy": 60, "cx": 48, "cy": 36}')
    save(own_rooms / "label/0001.png", np.zeros((72, 96), np.uint8))
    for split in "train", "test":
        (own_rooms / f"{split}.txt").unlink()

    assert run("init", own_rooms) == 0 and run("init", own_rooms) == 1
    assert (own_rooms / "val.txt").read_text().split() == ["0009", "0010"]
    cfg = load_config("finetune_own_rooms.py")
    assert cfg.load_from == "nyuv2-small"
    assert cfg.test_dataloader.dataset.depth_encoding.field_of_view == 90
    still = ["load_from=start.safetensors", "optim_wrapper.optimizer.lr=1e-9", *TINY]
    still.append("model.decode_head.known_classes=7")
    assert run("train", cfg.filename, "--epochs", 1, "--cfg-options", *still) == 0
    (scores,) = Path("work_dirs/finetune_own_rooms").rglob("val_scores*.json")
    assert "NaN" not in scores.read_text() and json.loads(scores.read_text())["classes"] == classes
    assert run("export", "work_dirs/finetune_own_rooms", "--out", "end.safetensors") == 0
    before, after = load_file("start.safetensors"), load_file("end.safetensors")
    assert after["decode_head.conv_seg.weight"].shape[0] == 8
    kept = after["decode_head.known.classifier.weight"]
    assert kept.allclose(before["decode_head.conv_seg.weight"], atol=1e-6)
    assert (after["decode_head.known.counts"].sum(0) > 7).tolist()[::7] == [True, False]
    key = "decode_head.local.0.scene.weight"
    assert after[key].allclose(before[key], atol=1e-6)


def test_intrinsics_for_another_size_stop_only_what_uses_them(own_rooms, tiny, tiny_guided):
    (own_rooms / "camera.json").write_text('{"fx": 519, "fy": 519, "cx": 320, "cy": 240}')
    assert len(build_dataset(load_config(tiny), "test", data_root=own_rooms)[0]["inputs"]) == 4
    with pytest.raises(UserError, match="do not fit .*0006.png, which is 96x72"):
        build_dataset(load_config(tiny_guided), "test", data_root=own_rooms)[0]


def test_a_fourth_channel_trains_and_predicts(own_rooms):
    for path in (own_rooms / "rgb").iterdir():
        thermal = (pixels(own_rooms / "depth" / path.name) // 16).astype(np.uint8)
        save(path, np.dstack([pixels(path), thermal]))
    shutil.rmtree(own_rooms / "depth")
    assert run("init", own_rooms, "--picture", 1, "--out", "thermal.py") == 0
    assert run("train", "thermal.py", "--epochs", 1, "--cfg-options", *TINY) == 0
    assert run("export", "work_dirs/thermal", "--out", "thermal.safetensors") == 0
    assert run("predict", path, path, "--model", "thermal.safetensors", "--out", "out") == 0
    assert pixels(f"out/labels/{path.name}").shape == (72, 96)


@pytest.mark.parametrize(
    ("base", "files", "line"),
    [
        ("dformer_nyuv2", "RGB/7.jpg Depth/7.png Label/7.png", "RGB/7.jpg\tLabel/7.png"),
        (
            "dformer_sunrgbd",
            "RGB/t_7.jpg Depth/t_7.png labels/t_7.png",
            "RGB/t_7.jpg labels/t_7.png",
        ),
        ("cmx_nyuv2", "RGB/7.jpg HHA/7.jpg Label/7.png", "7"),
        ("sagate_nyuv2", "RGB/7.jpg HHA/7.jpg Label/7.png", "RGB/7.jpg\tLabel/7.png"),
        ("esanet_nyuv2", "test/rgb/7.png test/depth/7.png test/labels_40/7.png", "7"),
        ("nicr_nyuv2", "test/rgb/7.png test/depth/7.png test/semantic_40/7.png", "7"),
        ("nicr_sunrgbd", "test/rgb/a/7.jpg test/depth/a/7.png test/semantic/a/7.png", "a/7"),
    ],
)
def test_other_projects_folders_are_read_in_place(base, files, line):
    rgb, depth, label = files.split()
    stored, expected = {
        "Depth": (np.uint8([51, 51, 51, 255]), [0.2]),
        "HHA": (np.uint8([51, 102, 204]), [0.2, 0.4, 0.8]),
        "test": (np.uint16(16_000 if "sun" in base else 2000), [2]),
    }[depth.split("/")[0]]
    save(depth, np.tile(stored, (48, 64, 1)).squeeze())
    save(rgb, np.zeros((48, 64, 3), np.uint8)), save(label, np.full((48, 64), 5, np.uint8))
    Path("test.txt").write_text(line)
    cfg = Config.fromfile(REPOSITORY / f"configs/_base_/datasets/{base}.py")
    dataset = build_dataset(cfg, "test", data_root=".")
    loaded = dataset.pipeline.transforms[0](dataset.get_data_info(0))["depth"]
    assert np.atleast_1d(loaded[0, 0]) == pytest.approx(expected, abs=0.01)
    sample = dataset[0]
    assert len(sample["inputs"]) == 3 + len(expected)
    assert (sample["data_samples"].gt_sem_seg.data == 4).all()
