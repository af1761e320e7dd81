import json
import shutil
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from helpers import REPOSITORY, cut_off, pixels, python, run, save

import mmseg_rgbd
from mmseg_rgbd import UserError
from mmseg_rgbd.cli.commands import COMMANDS
from mmseg_rgbd.families import require_one_family


def test_train_then_test_with_the_default_folder(tiny, rooms):
    assert run("train", tiny, "--epochs", 1, "--seed", 3, "--data-root", rooms) == 0
    assert run("test", tiny, "--json", "a.json") == 0
    assert run("test", tiny, "--checkpoint", "work_dirs/tiny/epoch_1.pth", "--json", "b.json") == 0
    report = json.loads(Path("a.json").read_text())
    assert report | {"made_by": ANY} == json.loads(Path("b.json").read_text())
    assert {"mIoU", "mF1", "mPrecision", "mRecall", "OA", "Kappa", "Loss"} < set(report)


def test_no_pretrained_skips_a_download_that_fails(tiny, capsys):
    options = ["--epochs", 1, "--cfg-options", "model.backbone.depth.pretrained=True"]
    assert run("train", tiny, *options) == 1
    assert "--no-pretrained" in capsys.readouterr().err
    assert run("train", tiny, "--no-pretrained", *options) == 0


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (shutil.rmtree, ["own rooms", "--data-root"]),
        (lambda root: (root / "depth/0009.png").unlink(), ["0009", "add the file"]),
        (lambda root: cut_off(root / "depth/0001.png"), ["0001.png", "Replace it"]),
        (
            lambda root: save(root / "depth/0001.png", np.full((9, 9), 2000, "u2")),
            ["0001.png", "Register"],
        ),
        (
            lambda root: save(root / "label/0001.png", np.full((72, 96), 9, "u1")),
            ["0001.png", "1 to 7"],
        ),
    ],
)
def test_a_mistake_gets_one_line_even_from_a_loader_worker(tiny, own_rooms, capsys, damage, words):
    damage(own_rooms)
    options = ["--data-root", own_rooms, "--cfg-options", "train_dataloader.num_workers=1"]
    assert run("train", tiny, *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and all(word in line for word in words)


@pytest.mark.parametrize(
    ("option", "word"), [("model.neck.type=Nek", "Nek"), ("model.neck.fuse.heads=2", "heads")]
)
def test_a_misspelt_setting_gets_one_line(tiny, capsys, option, word):
    assert run("train", tiny, "--cfg-options", option) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert word in line


@pytest.mark.slow
def test_the_demo_writes_scores_and_a_picture_and_can_be_run_again(monkeypatch, capsys):
    monkeypatch.setattr("mmseg_rgbd.apis.demo._SPLITS", {"train": 8, "test": 4})
    for name in "first.json", "again.json":
        assert run("demo", "--out", "demo", "--json", name) == 0
    report = json.loads(Path("first.json").read_text())
    assert report == json.loads(Path("again.json").read_text())
    assert report["confusion_matrix"] != report["rgb_only"]["confusion_matrix"]
    assert f"{report['mIoU']:.1f}" in capsys.readouterr().out
    assert pixels("demo/demo.png").shape[1] > 5 * 192


@pytest.mark.parametrize("command", COMMANDS)
def test_help_loads_no_torch(command):
    (script,) = (REPOSITORY / "tools").rglob(f"{command}.py")
    printed = python("-X", "importtime", script, "--help")
    assert f"usage: python -m mmseg_rgbd {command}" in printed
    assert "| torch" not in printed.replace("  ", "")
    assert "--gpus" not in printed  # Or mim would pass it.


@pytest.mark.slow
@pytest.mark.upstream
@pytest.mark.parametrize(
    "start",
    [
        "import mmseg_rgbd; from mmseg.registry import MODELS",
        "from mmseg.registry import MODELS; MODELS.get('FCNHead'); import mmseg_rgbd",
    ],
)
def test_importing_the_package_registers_it_in_either_order(start):
    python("-c", f"{start}; assert MODELS.get('CCM').__module__.startswith('mmseg_rgbd')")


def test_registered_classes_are_exported_and_reachable_by_dotted_name():
    from mmseg import registry

    registries = [getattr(registry, name) for name in registry.__all__]
    ours = {
        name: kind
        for table in registries
        for name, kind in table.module_dict.items()
        if kind.__module__.startswith("mmseg_rgbd.")
    }
    assert ours == {name: getattr(mmseg_rgbd, name) for name in mmseg_rgbd.__all__ if name in ours}
    assert len(ours) > 70 and {*ours, "load_config"} < set(mmseg_rgbd.__all__)
    assert registry.MODELS.get("mmseg_rgbd.DEF") is mmseg_rgbd.DEF


def test_both_openmmlab_families_at_once_are_refused(tmp_path, monkeypatch):
    for name in "mmsegmentation", "onedl_mmsegmentation":
        (tmp_path / f"{name}-1.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match="pip uninstall .*mmsegmentation onedl-mmsegmentation"):
        require_one_family()
