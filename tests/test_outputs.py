"""Every output is whole or absent, and never replaces what other work made."""

import json
import os
import resource
import shutil
import signal
import sys
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path

import filelock
import pytest
from helpers import run
from PIL import Image

from mmseg_rgbd import UserError
from mmseg_rgbd.cli import main
from mmseg_rgbd.files.atomic import sole_writer_in
from mmseg_rgbd.files.results import ResultsFolder


@pytest.fixture
def predict(tiny, rooms, checkpoint):
    def predict(*options, epoch=3, inputs=(rooms / "rgb", rooms / "depth")):
        model = ["--config", tiny, "--checkpoint", checkpoint.with_name(f"epoch_{epoch}.pth")]
        return run("predict", *inputs, "--out", "out", *model, *options)

    return predict


def contents(folder="."):
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path: path.read_bytes() for path in files if "work_dirs" not in path.parts}


@contextmanager
def files_no_larger_than(size):
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_folder_records_its_model_and_never_mixes_two(predict, capsys):
    assert predict("--areas") == 0
    assert json.loads(Path("out/made_by.json").read_text())["predict"]["model"].endswith("_3.pth")
    first = contents("out")
    for options in [], ["--skip-done"], ["--areas"]:
        assert predict(*options, epoch=2) == 1
        assert "another model or other settings" in capsys.readouterr().err
    assert predict("--max-depth", 3) == 1
    assert contents("out") == first

    assert predict("--skip-done") == 0 and "Segmented 0 of 11" in capsys.readouterr().out
    Path("out/notes.txt").write_text("The user's own.")
    assert predict("--overwrite", epoch=2) == 0
    assert not list(Path("out/areas").iterdir()) and Path("out/notes.txt").exists()


def test_two_models_cannot_fill_one_folder_at_once():
    first, second = (ResultsFolder("out", "predict", model, False) for model in "AB")
    with first, second:
        first.claim({"labels/1.png": ""})
        with pytest.raises(UserError, match="another model"):
            second.claim({"labels/2.png": ""})


def test_a_frame_does_not_replace_another_of_the_same_name(predict, rooms):
    scenes = {}
    for scene, frame in ("s1", "0000.png"), ("s2", "0001.png"):
        Path(scene).mkdir()
        scenes[scene] = [
            shutil.copy(rooms / k / frame, f"{scene}/{k}.png") for k in ("rgb", "depth")
        ]
    assert predict(inputs=scenes["s1"]) == predict(inputs=scenes["s1"]) == 0
    first = contents("out")
    assert predict(inputs=scenes["s2"]) == 1 and contents("out") == first


def test_no_command_replaces_a_file_that_other_work_made(tiny, checkpoint, own_rooms, capsys):
    weights = shutil.copy(checkpoint, "m.pth")
    assert run("export", tiny, weights, "--out", "m.safetensors") == 0
    (own_rooms / "classes.txt").write_text("\n".join("abcdefg"))
    Path("page").mkdir(), Path("page/report.html").write_text("The user's own.")
    before = contents()
    for command in [
        ["test", tiny, weights, "--json", weights],
        ["check", own_rooms, "--json", own_rooms / "classes.txt"],
        ["test", tiny, weights, "--out", own_rooms / "label"],
        ["export", tiny, checkpoint.with_name("epoch_2.pth"), "--out", "m.safetensors"],
        ["report", checkpoint.parent, "--out", "page"],
    ]:
        assert run(*command) == 1 and "--overwrite" in capsys.readouterr().err
        assert contents() == before


def test_the_same_work_may_replace_its_own_results(tiny, checkpoint):
    for _ in range(2):
        assert run("export", tiny, checkpoint, "--out", "m.safetensors") == 0
        assert run("test", tiny, checkpoint, "--out", "labels", "--json", "scores.json") == 0
    other = checkpoint.with_name("epoch_2.pth")
    first = Path("scores.json").read_text()
    assert run("test", tiny, other, "--json", "scores.json", "--overwrite") == 0
    assert Path("scores.json").read_text() != first


def test_a_file_that_does_not_fit_on_the_disk_is_absent(predict, rooms, capsys):
    inputs = rooms / "rgb/0000.png", rooms / "depth/0000.png"
    assert predict(inputs=inputs) == 0
    size = Path("out/overlays/0000.jpg").stat().st_size
    shutil.rmtree("out")
    with files_no_larger_than(size - 100):
        assert predict(inputs=inputs) == 1
    assert "0000.jpg: File too large" in capsys.readouterr().err
    assert not list(Path("out/overlays").iterdir())
    assert predict("--skip-done", inputs=inputs) == 0
    Image.open("out/overlays/0000.jpg").load()


def test_training_on_a_full_disk_ends_with_a_short_message(tiny, capsys):
    with files_no_larger_than(200_000):
        assert run("train", tiny, "--epochs", 1) == 1
    assert "epoch_1.pth: File too large. Make room" in capsys.readouterr().err
    assert not list(Path("work_dirs/tiny").glob("*epoch*"))


def test_a_lock_that_outlives_its_run_is_named(monkeypatch):
    monkeypatch.setattr(filelock, "FileLock", filelock.SoftFileLock)  # As without flock.
    monkeypatch.setattr("mmseg_rgbd.files.atomic._LOCK_WAIT_SECONDS", 0)
    Path("run").mkdir(), Path("run/.lock").write_text("")
    with pytest.raises(UserError, match=r"delete run/\.lock"), sole_writer_in("run"):
        pass


def test_a_console_that_lacks_a_classs_letters_still_prints(rooms, monkeypatch):
    monkeypatch.setattr(sys, "stdout", TextIOWrapper(console := BytesIO(), "cp1252"))
    monkeypatch.setattr("logging.raiseExceptions", True)  # So that it is put back.
    main._set_up_process(with_torch=False)
    Path("classes.txt").write_text("\n".join("床壁机皿丼箱球"), encoding="utf-8")
    assert run("score", rooms / "label", rooms / "label", "--classes", "classes.txt") == 0
    sys.stdout.flush()
    assert rb"\u5e8a" in console.getvalue()


def test_a_pipe_is_neither_read_nor_replaced(rooms, capsys):
    os.mkfifo("pipe")
    assert run("check", rooms, "--json", "pipe", "--overwrite") == 1
    assert "not a plain file" in capsys.readouterr().err and Path("pipe").is_fifo()
