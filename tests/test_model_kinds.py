"""Every command takes every kind of model, and says clearly when it is given none."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import pixels, run, weights
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.checkpoints.resolver import resolve_model
from mmseg_rgbd.config import build_dataset
from mmseg_rgbd.engine.edits import use_tta
from mmseg_rgbd.inference.devices import device_name

AUXILIARY = {"type": "FCNHead", "in_channels": 32, "channels": 4, "num_classes": 7, "in_index": 1}
UNTRAINED = {"optim_wrapper.optimizer.lr": 0, "val_cfg": None}
UNTRAINED |= {"val_dataloader": None, "val_evaluator": None}


@pytest.fixture(scope="module")
def model_file(checkpoint, tmp_path_factory):
    path = tmp_path_factory.mktemp("exported") / "model.safetensors"
    assert run("export", checkpoint.parent, "--out", path) == 0
    return path


@pytest.fixture
def work(checkpoint):
    return shutil.copytree(checkpoint.parent, Path("work"))


def test_every_kind_of_model_gives_the_same_labels_and_scores(tiny, rooms, work, model_file):
    pair = ["--config", tiny, "--checkpoint", work / "epoch_3.pth"]
    frame = next((rooms / "rgb").iterdir()).name
    labels, scores = [], []
    for place, kind in enumerate([pair, ["--model", work], ["--model", model_file]]):
        inputs = rooms / "rgb" / frame, rooms / "depth" / frame
        assert run("predict", *inputs, "--out", place, *kind) == 0
        labels.append(pixels(f"{place}/labels/{frame}"))
        named = pair[1::2] if kind is pair else kind
        assert run("test", *named, "--data-root", rooms, "--json", f"{place}.json") == 0
        scores.append(json.loads(Path(f"{place}.json").read_text())["confusion_matrix"])
    assert len(np.unique(labels[0])) > 1 and all(np.array_equal(labels[0], each) for each in labels)
    assert scores[0] == scores[1] == scores[2]


def test_the_other_commands_take_a_work_folder_and_a_model_file(rooms, work, model_file, capsys):
    both = ["--model", work, model_file]
    assert run("explain", *both, "--data-root", rooms, "--worst", 0, "--frames", "0006") == 0
    assert run("profile", *both, "--size", 32, 32, "--passes", 1, "--json", "costs.json") == 0
    first, second = json.loads(Path("costs.json").read_text())
    assert first["multiply_adds"] == second["multiply_adds"] > 0


def test_a_config_keeps_its_name_beside_a_folder_of_that_name(checkpoint):
    Path("spgnet_rooms").mkdir()
    assert resolve_model("spgnet_rooms", checkpoint).config == "spgnet_rooms"


@pytest.mark.parametrize(
    ("command", "name", "nearest"),
    [("train", "esanet", "esanet_nyu"), ("profile", "cmx_b2", "cmx_nyu_b2")]
    + [("train", "spgnet", "spgnet_nyu"), ("test", "spgnet_nyv", "spgnet_nyu")],
)
def test_half_a_name_gets_the_nearest_whole_ones(command, name, nearest, capsys):
    assert run(command, name) == 1
    assert nearest in capsys.readouterr().err.partition("nearest names")[2]


def test_a_work_folder_gives_its_own_last_checkpoint_and_says_if_it_is_unfinished(work, capsys):
    shutil.copy(work / "epoch_2.pth", work / "backup_2026.pth")
    key = "decode_head.conv_seg.weight"
    assert run("export", work, "--out", "last.safetensors") == 0
    assert load_file("last.safetensors")[key].equal(weights(work / "epoch_3.pth")[key])
    assert "unfinished" not in capsys.readouterr().out

    (work / "epoch_3.pth").unlink()
    with pytest.warns(UserWarning, match="unfinished: epoch_2.pth is from iteration 6 of 9"):
        RGBDInferencer(model=work)


def test_a_model_with_an_auxiliary_head_is_fine_tuned_from_its_model_file(tiny, model_file):
    options = {"model.auxiliary_head": AUXILIARY, "load_from": str(model_file), **UNTRAINED}
    tuned = weights(train(tiny, options=options, epochs=1))
    key = "decode_head.conv_seg.weight"
    assert tuned[key].equal(load_file(model_file)[key]) and "auxiliary_head.conv_seg.bias" in tuned


def test_an_ablation_starts_from_its_parent_only_when_asked_and_lists_the_rest(
    tiny, checkpoint, capsys
):
    options = {"model.neck.fuse": {"_delete_": True, "type": "ConcatFusion"}, **UNTRAINED}
    options["load_from"] = str(checkpoint.parent)
    with pytest.raises(UserError, match="--partial-load"):
        train(tiny, options=options, epochs=1)
    ablated = weights(train(tiny, options=options, epochs=1, partial_load=True))
    parent, log = weights(checkpoint), capsys.readouterr().out
    assert ablated["backbone.rgb.model.conv1.weight"].equal(
        parent["backbone.rgb.model.conv1.weight"]
    )
    assert (left_out := parent.keys() ^ ablated.keys()) and all(key in log for key in left_out)


@pytest.mark.parametrize(
    "key", ["bach_size", "train_dataloader.bach_size", "model.test_cfg.mod", "dataset.splt"]
)
def test_an_unknown_option_is_refused(tiny, checkpoint, key, capsys):
    assert run("test", tiny, checkpoint, "--cfg-options", f"{key}=1") == 1
    assert key.rpartition(".")[2] in capsys.readouterr().err


def test_the_inferencer_refuses_an_unknown_option_too(model_file):
    with pytest.raises(UserError, match="no setting named 'modle'. Did you mean model"):
        RGBDInferencer(model=model_file, options={"modle.test_cfg.mode": "slide"})


def test_one_data_root_does_not_replace_two(tiny, rooms, own_rooms):
    cfg = load_config(tiny)
    first = cfg.train_dataloader.dataset
    both = [first, {**first, "data_root": str(own_rooms)}]
    cfg.train_dataloader.dataset = {"type": "ConcatDataset", "datasets": both}
    with pytest.raises(UserError, match="names one folder, but the config reads .*own rooms"):
        train(cfg, data_root=rooms)


@pytest.mark.parametrize("name", ["ddnet_nyu", "spgnet_sun", "spgnet_nyu"])
def test_tta_scores_labels_of_the_same_size(name, rooms):
    cfg = load_config(name, {"dataset.type": "RoomsDataset", "dataset.data_root": str(rooms)})
    plain = build_dataset(cfg, "test")[0]["data_samples"]
    use_tta(cfg)
    views = build_dataset(cfg, "test")[0]["data_samples"]
    assert len(views) == 10
    assert all(view.gt_sem_seg.data.equal(plain.gt_sem_seg.data) for view in views)


def test_a_model_file_is_tested_with_tta_as_its_config_is(tiny, rooms, checkpoint, model_file):
    few = {"dataset.indices": 2}
    wanted = evaluate(tiny, checkpoint, tta=True, options=few)["confusion_matrix"]
    found = evaluate(model=model_file, data_root=rooms, tta=True, options=few)
    assert found["confusion_matrix"] == wanted
    assert evaluate(tiny, checkpoint, options=few)["confusion_matrix"] != wanted


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"channels": 32', '"channels": 100000', "far larger model than it holds"),
        ('"provenance": ', '"provenance": ' + "[" * 100_000, "not a whole model file"),
    ],
    ids=["wide", "deep"],
)
def test_a_model_file_cannot_ask_for_unbounded_work(model_file, old, new, message):
    with safe_open(model_file, "pt") as file:
        about = file.metadata()["mmseg_rgbd"]
    assert old in about
    save_file(load_file(model_file), "odd.safetensors", {"mmseg_rgbd": about.replace(old, new)})
    with pytest.raises(UserError, match=message):
        RGBDInferencer(model="odd.safetensors")


def test_apple_silicon_runs_on_the_cpu_unless_asked(tiny, monkeypatch):
    for module in "mmseg_rgbd.inference.devices", "mmengine.runner.runner":
        monkeypatch.setattr(f"{module}.get_device", lambda: "mps")
    assert device_name("mps") == "mps"
    assert run("train", tiny, "--epochs", 1) == 0  # This torch could not run on MPS.
    if not torch.backends.mps.is_available():
        assert run("test", tiny, "--device", "mps") == 1


def test_named_settings_change_a_model_file_too(model_file):
    options = {"dataset.test_size": (36, 48), "dataset.depth_encoding.type": "MinMaxDepth"}
    frame = np.zeros((72, 96, 3), np.uint8), np.ones((72, 96), np.float32)
    read = RGBDInferencer(model=model_file, options=options).read(*frame)
    assert read.prepared["inputs"].shape == (4, 36, 48)
    with pytest.raises(UserError, match="has depth_encoding"):
        RGBDInferencer(model=model_file, options={"dataset.depth_encoding.type": "MetricDepth"})
    with pytest.raises(UserError, match="no RandomCrop step"):
        RGBDInferencer(model=model_file, options={"dataset.crop_size": (8, 8)})
