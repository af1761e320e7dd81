import errno
import hashlib
import json
import os
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import official_files
import pytest
from helpers import cut_off, pixels, run

from mmseg_rgbd import (
    NYUv2Dataset,
    NYUv2Dataset13,
    ScanNetDataset,
    SUNRGBDDataset,
    UserError,
    load_config,
)
from mmseg_rgbd.datasets.named_settings import spelled_out
from mmseg_rgbd.datasets.prepare import nyuv2, scannet, sunrgbd
from mmseg_rgbd.datasets.room_generator import render_room


def listed(split):
    return Path(f"data/{split}.txt").read_text().split()


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def nyu_frame(number):
    random = np.random.default_rng(number)
    metres = random.uniform(0.7, 10, (3, 4)).astype(np.float32)
    ids = np.array([[0, 1, 2, 3], [4, 5, 6, 7], [8, 0, 0, 0]])
    return random.integers(256, size=(3, 4, 3)), metres, metres * (ids % 2), ids


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    source = tmp_path_factory.mktemp("official")
    official_files.write_nyuv2(source, map(nyu_frame, range(1, 1450)))
    return source


class TestNYUv2:
    @pytest.fixture(autouse=True)
    def _small_and_quick(self, monkeypatch):
        monkeypatch.setattr(nyuv2, "_STORED_SIZE", (4, 3))
        monkeypatch.setattr(os, "fsync", lambda _: None)

    def test_frames_splits_and_classes(self, official):
        assert run("prepare", "nyuv2", official, "data") == 0
        assert listed("test")[:5] == ["0001", "0002", "0009", "0014", "0015"]
        sizes = [len(NYUv2Dataset(data_root="data", split=s)) for s in ("train", "test", "val")]
        assert sizes == [795, 654, 129]
        for number in 1, 700, 1449:
            rgb, metres, _, _ = nyu_frame(number)
            assert np.array_equal(pixels(f"data/rgb/{number:04d}.png"), rgb)
            assert np.abs(pixels(f"data/depth/{number:04d}.png") - 1000 * metres).max() < 0.501
        assert pixels("data/label/0001.png").ravel()[:9].tolist() == [
            0,
            40,
            40,
            3,
            22,
            5,
            40,
            12,
            38,
        ]
        record = json.loads(Path("data/prepared.json").read_text())
        assert (record["format"], list(record["sources"])) == (1, ["nyu_depth_v2_labeled.mat"])

    def test_thirteen_classes_and_raw_depth(self, official, capsys):
        assert run("prepare", "nyuv2", official, "data", "--classes", 13, "--raw-depth") == 0
        classes = NYUv2Dataset13(data_root="data", split="val").metainfo["classes"]
        names = [classes[index - 1] for index in pixels("data/label/0001.png").ravel()[2:6]]
        assert names == ["objects", "furniture", "ceiling", "chair"]
        assert np.array_equal(pixels("data/depth/0001.png") == 0, nyu_frame(1)[2] == 0)
        with pytest.raises(UserError, match="prepared with 13 classes"):
            NYUv2Dataset(data_root="data", split="train")
        assert run("prepare", "nyuv2", official, "data") == 1
        assert "Give another target" in capsys.readouterr().err

    def test_download_is_checked(self, official, monkeypatch, capsys):
        name = "nyu_depth_v2_labeled.mat"
        handler = partial(SimpleHTTPRequestHandler, directory=official)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with HTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            monkeypatch.setattr(nyuv2, "URL", f"http://127.0.0.1:{server.server_port}/{name}")
            try:
                assert run("prepare", "nyuv2", "source", "data", "--download") == 1
                assert "invalid hash" in capsys.readouterr().err and not contents("source")
                checksum = hashlib.sha256((official / name).read_bytes()).hexdigest()
                monkeypatch.setattr(nyuv2, "SHA256", checksum)
                assert run("prepare", "nyuv2", "source", "data", "--download") == 0
            finally:
                server.shutdown()
        assert len(listed("train")) == 795

    def test_a_wrong_or_cut_source_writes_nothing(self, official, monkeypatch, capsys):
        assert run("prepare", "nyuv2", "nowhere", "data") == 1
        assert "--download" in capsys.readouterr().err
        cut_off(shutil.copytree(official, Path("source")) / "nyu_depth_v2_labeled.mat")
        assert run("prepare", "nyuv2", "source", "data") == 1
        assert "cut off" in capsys.readouterr().err
        monkeypatch.setattr(nyuv2, "_STORED_SIZE", (640, 480))
        assert run("prepare", "nyuv2", official, "data") == 1
        assert "not 1449 frames of 640x480" in capsys.readouterr().err
        assert not Path("data").exists()


SUN_FOLDERS = ["kv1/NYUdata/NYU0003", "kv2/a/1.5-resize", "realsense/lg/2", "xtion/s/b/c/3"]
SUN_FOLDERS += ["kv1/b3dodata/img_4", "kv2/a/5"]


@pytest.fixture
def sun(monkeypatch):
    monkeypatch.setattr(sunrgbd, "_COUNTS", {"train frames": 4, "test frames": 2})
    frames = {name: render_room(i, (30 + i, 40 + i)) for i, name in enumerate(SUN_FOLDERS)}
    stored = {name: (rgb, 8 * mm, 8 * np.triu(mm), ids) for name, (rgb, mm, ids) in frames.items()}
    parts = {"train": slice(4), "test": slice(4, 6), "fit": slice(2), "val": slice(2, 4)}
    official_files.write_sunrgbd("source", stored, {k: SUN_FOLDERS[v] for k, v in parts.items()})
    return frames


class TestSUNRGBD:
    @pytest.mark.parametrize("raw", [False, True])
    @pytest.mark.parametrize("zipped", [False, True])
    def test_frames_of_four_cameras(self, sun, zipped, raw):
        jpeg = Path("source/SUNRGBD/kv2/a/5/image/c.jpg").read_bytes()
        if zipped:
            official_files.zip_folders("source")
        assert run("prepare", "sunrgbd", "source", "data", *["--raw-depth"] * raw) == 0
        assert (listed("train"), listed("val")) == (SUN_FOLDERS[:4], SUN_FOLDERS[2:4])
        for name, (_, millimetres, ids) in sun.items():
            expected = np.triu(millimetres) if raw else millimetres
            assert np.array_equal(pixels(f"data/depth/{name}.png"), expected)
            assert np.array_equal(pixels(f"data/label/{name}.png"), ids)
        assert Path("data/rgb/kv2/a/5.jpg").read_bytes() == jpeg
        camera = json.loads(Path("data/camera.json").read_text())
        assert camera["kv2/a/5"] == {"fx": 505, "fy": 510, "cx": 30, "cy": 20}
        assert len(SUNRGBDDataset(data_root="data", split="test")) == 2

    def test_depth_is_rotated_not_shifted(self):
        stored = np.array([0, 8 * 1234, 8 * 8100, 1])  # The last is 8192 mm.
        assert sunrgbd.unpack_depth(stored).tolist() == [0, 1234, 8000, 8000]

    def test_the_papers_config_scores_every_camera_at_one_size(self, sun):
        run("prepare", "sunrgbd", "source", "data")
        pipeline = spelled_out(load_config("spgnet_sun").test_dataloader.dataset).pipeline
        inputs, sample = map(
            SUNRGBDDataset(data_root="data", split="test", pipeline=pipeline)[0].get,
            ("inputs", "data_samples"),
        )
        assert inputs.shape[1:] == sample.gt_sem_seg.shape == sample.ori_shape == (480, 640)

    def test_counts_are_checked(self, sun, monkeypatch, capsys):
        monkeypatch.setattr(sunrgbd, "_COUNTS", {"train frames": 5285})
        assert run("prepare", "sunrgbd", "source", "data") == 1
        assert "has 4 train frames, but the official data has 5285" in capsys.readouterr().err


class TestStopping:
    @pytest.fixture
    def whole(self, sun):
        run("prepare", "sunrgbd", "source", "whole")
        return contents("whole")

    def assert_unusable_then_finished(self, whole, mend):
        assert not Path("data/train.txt").exists()
        with pytest.raises(UserError, match="only partly prepared"):
            SUNRGBDDataset(data_root="data", split="train")
        done = {path: path.stat().st_ino for path in Path("data/depth").rglob("*.png")}
        mend()
        assert run("prepare", "sunrgbd", "source", "data") == 0
        assert contents("data") == whole
        assert done and all(path.stat().st_ino == inode for path, inode in done.items())

    def test_a_full_disk(self, whole, monkeypatch, capsys):
        room = [17]  # Of 19 files: at least one frame is whole, however the threads take turns.

        def fsync(_):
            room[0] -= 1
            if room[0] < 0:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        assert run("prepare", "sunrgbd", "source", "data") == 1
        assert "No space left on device. Make room and run it again" in capsys.readouterr().err
        self.assert_unusable_then_finished(whole, lambda: room.insert(0, 100))

    def test_a_damaged_frame(self, whole, capsys):
        path = Path("source/SUNRGBD/kv2/a/5/depth_bfx/d.png")
        original = path.read_bytes()
        cut_off(path)
        assert run("prepare", "sunrgbd", "source", "data") == 1
        assert str(path) in capsys.readouterr().err
        self.assert_unusable_then_finished(whole, lambda: path.write_bytes(original))

    @pytest.mark.parametrize("name", ["SUNRGBD.zip", "SUNRGBDtoolbox.zip"])
    def test_a_cut_or_missing_archive(self, sun, name, capsys):
        official_files.zip_folders("source")
        cut_off(Path("source", name))
        assert run("prepare", "sunrgbd", "source", "data") == 1
        assert f"{name} (File is not a zip file)" in capsys.readouterr().err
        Path("source", name).unlink()
        assert run("prepare", "sunrgbd", "source", "data") == 1
        assert f"neither {name}" in capsys.readouterr().err

    def test_a_target_with_other_files_is_left_alone(self, sun, own_rooms, capsys):
        before = contents(own_rooms)
        assert run("prepare", "sunrgbd", "source", own_rooms) == 1
        assert "holds other files" in capsys.readouterr().err and contents(own_rooms) == before


class TestScanNet:
    NAMES = ["scene0000_00/000000", "scene0000_00/000100", "scene0000_01/000000"]
    NAMES += ["scene0011_00/000000", "scene0707_00/000000", "scene0707_00/000200"]
    # For void and the rooms' seven ids: NYUv2's id, and the benchmark's class by its position.
    NYU_IDS = np.array([0, 1, 2, 22, 39, 14, 40, 36], np.uint8)
    OUR_IDS = np.array([0, 1, 2, 0, 20, 13, 0, 19])

    @pytest.fixture
    def frames(self, monkeypatch):
        monkeypatch.setattr(
            scannet, "_COUNTS", {"train scenes": 2, "val scenes": 1, "test scenes": 1}
        )
        frames = {name: render_room(i, (72, 96)) for i, name in enumerate(self.NAMES)}
        stored = {}
        for name, (rgb, millimetres, ids) in frames.items():
            rgb, ids = (image.repeat(2, 0).repeat(2, 1) for image in (rgb, self.NYU_IDS[ids]))
            stored[name] = rgb, millimetres, None if "0707" in name else ids
        official_files.write_scannet("source", stored)
        return frames

    @pytest.mark.parametrize("zipped", [False, True])
    def test_frames_come_to_the_depth_size_with_twenty_classes(self, frames, zipped):
        if zipped:
            official_files.zip_folders("source")
        assert run("prepare", "scannet", "source", "data") == 0
        splits = [listed(split) for split in ("train", "val", "test")]
        assert splits == [self.NAMES[:3], self.NAMES[3:4], self.NAMES[4:]]
        for name in self.NAMES[:4]:
            rgb, millimetres, ids = frames[name]
            assert np.median(np.abs(pixels(f"data/rgb/{name}.jpg") - rgb.astype(int))) < 8
            assert np.array_equal(pixels(f"data/depth/{name}.png"), millimetres)
            assert np.array_equal(pixels(f"data/label/{name}.png"), self.OUR_IDS[ids])
        classes = ScanNetDataset(data_root="data", split="val").metainfo["classes"]
        assert [classes[i - 1] for i in (13, 19, 20)] == ["desk", "bathtub", "otherfurniture"]

    def test_a_missing_scene_is_noticed(self, frames, capsys):
        shutil.rmtree("source/scannet_frames_25k/scene0000_01")
        assert run("prepare", "scannet", "source", "data") == 1
        assert "has 1 train scenes, but the official data has 2" in capsys.readouterr().err

    @pytest.mark.slow
    def test_from_the_download_to_the_submission(self, frames):
        Path("source/scannet_frames_test").rename("later")
        assert run("prepare", "scannet", "source", "data/scannet") == 0
        small = ["dataset.test_size=(48,64)"]
        options = ["--cfg-options", *small, "train_dataloader.batch_size=3"]
        assert run("train", "ddnet_scannet", "--epochs", 1, "--no-pretrained", *options) == 0
        last = Path("work_dirs/ddnet_scannet/epoch_1.pth")
        submit = ["submit", "ddnet_scannet", last, "--out", "s.zip", *options]
        assert run(*submit) == 1 and not Path("s.zip").exists()

        Path("later").rename("source/scannet_frames_test")
        assert run("prepare", "scannet", "source", "data/scannet") == 0
        assert run(*submit) == 0
        last.unlink()
        with zipfile.ZipFile("s.zip") as archive:
            assert archive.namelist() == ["scene0707_00_000000.png", "scene0707_00_000200.png"]
            ids = pixels(archive.open("scene0707_00_000200.png"))
        assert ids.shape == (480, 640)
        assert set(np.unique(ids)) <= {*range(1, 13), 14, 16, 24, 28, 33, 34, 36, 39}
