"""Only a work folder resumes, and only with the seed and the frames that it began with."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from helpers import pixels, run, save

from mmseg_rgbd import UserError, load_config
from mmseg_rgbd.apis.sweep import sweep
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.engine.runner import RGBDRunner


@pytest.fixture
def work(checkpoint):
    return shutil.copytree(checkpoint.parent, Path("work"))


def record(checkpoint):
    return torch.load(checkpoint, weights_only=True)["meta"]["mmseg_rgbd"]["run"]


def test_load_from_gives_weights_and_never_its_run(tiny, checkpoint):
    Path("child.py").write_text(
        f"_base_ = {str(tiny)!r}\nload_from = {str(checkpoint.with_name('epoch_2.pth'))!r}"
    )
    resumed = record(train("child.py", resume=True, seed=5, epochs=1))
    (folder,) = sweep(["child.py"], [5], epochs=1)
    for found in resumed, record(folder / "epoch_1.pth"):
        assert (found["name"], found["seed"], found["iteration"]) == ("child", 5, 3)
        assert len(found["epoch_loss"]) == 1


def test_a_sweep_tests_with_tta_if_the_config_says_so(tiny):
    options = {"tta": True, "test_dataloader.dataset.indices": 1}
    (folder,) = sweep([tiny], [0], options=options, epochs=1)
    (scores,) = (json.loads(path.read_text()) for path in folder.glob("*/scores*.json"))
    assert scores["scoring"]["tta"] and scores["frames"] == 1


def test_a_path_to_resume_from_is_refused(tiny, checkpoint):
    with pytest.raises(UserError, match="only a work folder resumes"):
        train(tiny, resume=str(checkpoint))


def test_another_seed_or_other_labels_cannot_resume(tiny, work, own_rooms, capsys):
    (work / "epoch_3.pth").unlink()
    before = (work / "config.py").read_bytes()
    resume = ["train", tiny, "--work-dir", work, "--resume", "--data-root", own_rooms]
    assert run(*resume, "--seed", 1) == 1
    assert "Resume with --seed 0" in capsys.readouterr().err

    label = own_rooms / "label/0000.png"
    original = label.read_bytes()
    save(label, pixels(label)[::-1])
    assert run(*resume) == 1
    assert "other frames or labels" in capsys.readouterr().err
    assert (work / "config.py").read_bytes() == before

    label.write_bytes(original)  # The same frames in another folder do resume.
    assert run(*resume) == 0
    assert "metainfo" not in capsys.readouterr().out.partition("Loaded")[2]
    assert record(work / "epoch_3.pth")["iteration"] == 9


def test_a_run_that_was_killed_in_its_last_validation_is_scored(tiny, work):
    (scores,) = work.glob("*/val_scores*.json")
    wanted = json.loads(scores.read_text())
    scores.unlink()
    for _ in range(2):  # The second resume owes nothing.
        train(tiny, work_dir=work, resume=True)
    (scores,) = work.glob("*/val_scores*.json")
    assert json.loads(scores.read_text()) == wanted


def test_two_runners_in_one_process_keep_to_their_own_folders(tiny, checkpoint):
    first, _ = (
        RGBDRunner.from_cfg(load_config(tiny, {"work_dir": name, "load_from": str(checkpoint)}))
        for name in ("first", "second")
    )
    first.test()
    assert len(list(Path("first").glob("*/scores*.json"))) == 1
    assert list(Path("first").rglob("test_*.png"))
    assert not [*Path("second").rglob("*scores*"), *Path("second").rglob("*.png")]
    assert "mIoU" not in next(Path("second").glob("*/*.log")).read_text()
