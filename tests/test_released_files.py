"""Files that release 82a57d1 wrote must open, and give what they gave then.

`released/write.py` made them. If a test here fails, mend the code and leave the files as they are.
The tolerances allow for another CPU's rounding, which can flip a label where two classes tie.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import pixels, run, weights
from released import probes

from mmseg_rgbd import RGBDInferencer, load_config
from mmseg_rgbd.apis.train import train

RELEASED = Path(__file__).parent / "released/82a57d1"
WORK = Path("runs/narrow/seed_0")
MIDDLE, LAST = WORK / "epoch_14.pth", WORK / "epoch_16.pth"
CONFIGS = ["narrow.py", f"{WORK}/config.py"]
MODELS = {
    "user's config": {"config": CONFIGS[0], "checkpoint": LAST},
    "work folder's config": {"config": CONFIGS[1], "checkpoint": LAST},
    "model file": {"model": "narrow.safetensors"},
}


@pytest.fixture(autouse=True)
def _among_the_files(_isolated, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


def read(path):
    return json.loads(Path(path).read_text())


def expected(name):
    with np.load(RELEASED / f"expected/{name}.npz") as arrays:
        return dict(arrays)


def assert_segments_as(name, found, *, tolerance=1e-3):
    then = expected(name)
    assert (found["labels"] != then["labels"]).mean() < 0.002
    np.testing.assert_allclose(found["confidence"], then["confidence"], rtol=0, atol=tolerance)


def assert_samples_are(name, found):
    then = expected(name)
    assert found.keys() == then.keys()
    for key in then:
        if not key.endswith("inputs"):
            np.testing.assert_array_equal(found[key], then[key], err_msg=key)
            continue
        # OpenCV's resize and JPEG decoders may round a colour to the next level.
        np.testing.assert_allclose(found[key][:3], then[key][:3], rtol=0, atol=1, err_msg=key)
        np.testing.assert_allclose(found[key][3:], then[key][3:], rtol=0, atol=2e-3, err_msg=key)


def assert_scores_as(stored, found):
    then, now = (np.array(scores["confusion_matrix"]) for scores in (read(stored), found))
    np.testing.assert_array_equal(now.sum(1), then.sum(1))
    assert np.abs(now - then).sum() <= 10
    assert found["mIoU"] == pytest.approx(read(stored)["mIoU"], abs=0.1)


def run_of(checkpoint):
    return torch.load(checkpoint, weights_only=True)["meta"]["mmseg_rgbd"]["run"]


def distance(first, second):
    first, second = weights(first), weights(second)
    learnt = [key for key in second if key.endswith(("weight", "alpha", "gamma"))]
    return torch.cat([(first[key] - second[key]).flatten() for key in learnt]).norm().item()


class TestTrainedModel:
    @pytest.mark.parametrize("source", MODELS)
    def test_the_inferencer_segments_alike(self, source):
        assert_segments_as("narrow", probes.segmentation(RGBDInferencer(**MODELS[source])))

    @pytest.mark.parametrize("source", ["work folder's config", "model file"])
    def test_predict_writes_the_same_labels(self, source):
        flags = [word for key, value in MODELS[source].items() for word in (f"--{key}", value)]
        assert run("predict", *probes.FRAME, *flags, "--out", "out") == 0
        assert (pixels("out/labels/0009.png") != expected("narrow")["labels"]).mean() < 0.002

    def test_the_work_folder_exports_the_same_model(self):
        assert run("export", WORK, "--out", "again.safetensors") == 0
        assert_segments_as("narrow", probes.segmentation(RGBDInferencer(model="again.safetensors")))

    @pytest.mark.parametrize("config", CONFIGS)
    @pytest.mark.parametrize(
        ("stored", "flags"), [("scores.json", []), ("tta_scores.json", ["--tta"])]
    )
    def test_it_scores_alike(self, config, stored, flags):
        assert run("test", config, LAST, "--work-dir", "new", "--json", "new.json", *flags) == 0
        assert_scores_as(stored, read("new.json"))

    def test_the_model_file_is_as_robust(self):
        model = "--model", "narrow.safetensors", "--data-root", "rooms"
        assert run("robustness", *model, "--out", "new", "--json", "new.json") == 0
        then, now = (
            {(row["perturbation"], row["level"]): row["mIoU"] for row in read(path)}
            for path in ("robustness.json", "new.json")
        )
        assert {key: now[key] for key in then} == pytest.approx(then, abs=0.1)


class TestRun:
    @pytest.mark.parametrize("config", CONFIGS)
    def test_resuming_is_no_change_and_ends_alike(self, config):
        LAST.unlink()
        assert train(config, work_dir=WORK, resume=True).name == LAST.name
        now, then = run_of(LAST), run_of(RELEASED / LAST)
        assert "changed_at_iteration" not in now["settings"]
        assert (now["name"], now["seed"], now["iteration"]) == ("narrow", 0, 64)
        assert now["epoch_loss"] == pytest.approx(then["epoch_loss"], rel=2e-3)
        assert distance(LAST, RELEASED / LAST) < 0.05 * distance(MIDDLE, RELEASED / LAST)

    def test_resuming_with_other_settings_is_still_a_change(self):
        LAST.unlink()
        cfg = load_config("narrow.py", {"model.decode_head.dropout_ratio": 0.1})
        settings = run_of(train(cfg, work_dir=WORK, resume=True))["settings"]
        assert settings["changed_at_iteration"] == 56

    def test_sweep_finds_the_run_done(self):
        def contents():
            files = (path for path in WORK.rglob("[!.]*") if path.is_file())
            return {path: path.stat().st_mtime_ns for path in files}

        before = contents()
        assert run("sweep", "narrow.py", "--seeds", 0, "--work-dir", "runs") == 0
        assert contents() == before

    def test_a_new_seed_joins_the_stored_one_in_one_row(self):
        train("narrow.py", work_dir="runs/narrow/seed_1", seed=1)
        assert run("report", "runs", "--out", "report", "--json", "report.json") == 0
        (row,) = read("report.json")
        assert (row["method"], sorted(row["seeds"])) == ("narrow", [0, 1])
        assert row["by_seed"]["mIoU"][row["seeds"].index(0)] == read("scores.json")["mIoU"]

    def test_report_reads_scores_profile_and_robustness(self, capsys):
        files = "scores.json", "tta_scores.json", "profile.json", "robustness.json"
        assert run("report", *files, "--out", "report", "--json", "report.json") == 0
        assert {row["data"]: row["mIoU"] for row in read("report.json")} == {
            "Rooms test": read("scores.json")["mIoU"],
            "Rooms test, with TTA": read("tta_scores.json")["mIoU"],
        }
        printed = capsys.readouterr().out
        (blind,) = (row for row in read("robustness.json") if row["perturbation"] == "no depth")
        assert f"{blind['mIoU']:.2f}" in printed
        assert f"{read('profile.json')[0]['fps']:.1f}" in printed


class TestConfigsAndData:
    @pytest.mark.parametrize("config", [*CONFIGS, *probes.OWN_CONFIGS.values()])
    def test_the_model_and_schedule_are_the_same(self, config):
        assert probes.settings(config) == read("expected/settings.json")[config]

    @pytest.mark.parametrize("config", CONFIGS)
    def test_the_runs_configs_give_the_same_samples(self, config):
        assert_samples_are("rooms", probes.config_samples(load_config(config)))

    @pytest.mark.parametrize("folder", probes.OWN_CONFIGS)
    def test_the_configs_of_init_give_the_same_samples(self, folder):
        assert_samples_are(folder, probes.config_samples(probes.own_config(folder)))

    def test_frames_without_a_camera_get_the_configs_field_of_view(self):
        Path("kinect/camera.json").unlink()
        found = probes.config_samples(probes.own_config("kinect"))
        assert_samples_are("kinect_without_camera", found)

    @pytest.mark.parametrize("folder", probes.OWN_CONFIGS)
    def test_the_configs_of_init_encode_alike_with_tta(self, folder):
        Path("kinect/camera.json").unlink()
        assert_samples_are(f"{folder}_tta", probes.first_tta_input(folder))

    def test_the_prepared_folder_gives_the_same_samples(self):
        assert_samples_are("scannet", probes.prepared_samples())


@pytest.mark.parametrize("name", probes.SHIPPED)
class TestShippedModels:
    def test_the_head_gives_the_same_logits(self, name):
        found, then = probes.head_logits(name), expected(f"{name}_head")
        np.testing.assert_array_equal(found["shape"], then["shape"])
        np.testing.assert_allclose(found["logits"], then["logits"], rtol=0, atol=2e-3)

    @pytest.mark.real_data
    def test_the_whole_model_segments_alike(self, name):
        assert_segments_as(name, probes.shipped_segmentation(name), tolerance=5e-3)
