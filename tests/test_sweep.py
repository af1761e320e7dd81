"""`sweep`, and the record of a run that it and `report` rely on."""

import json
import shutil
import threading
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from helpers import assert_identical, pixels, run, save, weights

from mmseg_rgbd import load_config
from mmseg_rgbd.apis import sweep as sweep_module
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.reporting.report import Report

RUN = Path("work_dirs/sweep/tiny/seed_0")


def record(checkpoint):
    return torch.load(checkpoint, weights_only=True)["meta"]["mmseg_rgbd"]["run"]


def files(folder="work_dirs"):
    return {p: p.stat().st_mtime_ns for p in Path(folder).rglob("*.*") if p.suffix != ".lock"}


@pytest.fixture
def unfinished(checkpoint):
    """A sweep's run that was killed in its last epoch."""
    RUN.mkdir(parents=True)
    return shutil.copy(checkpoint.with_name("epoch_2.pth"), RUN)


def test_a_sweep_trains_each_pair_once_and_report_joins_the_seeds(tiny):
    Path("plain.py").write_text(f"_base_ = {str(tiny)!r}\nmodel = dict(neck=dict(correct=None))")
    command = ["sweep", tiny, "plain.py", "--epochs", 1, "--seeds", 1, 2, 1]
    assert run(*command) == 0
    done = files()
    assert run(*command) == 0 and files() == done
    assert not list(Path().rglob("scores.json"))  # The last validation was the test.
    rows = Report(["work_dirs"]).as_json()
    seeds = [(row["method"], sorted(row["seeds"])) for row in rows]
    assert seeds == [("plain", [1, 2]), ("tiny", [1, 2])]
    alone = train(tiny, seed=2, epochs=1, work_dir="alone")
    assert_identical(weights(alone), weights("work_dirs/sweep/tiny/seed_2/epoch_1.pth"))


def test_it_goes_on_where_it_stopped_and_tests_again_for_new_scores(tiny, checkpoint, unfinished):
    assert run("sweep", tiny, "--seeds", 0) == 0
    assert_identical(weights(RUN / "epoch_3.pth"), weights(checkpoint))
    assert record(RUN / "epoch_3.pth") == record(checkpoint)
    trained = files()[RUN / "epoch_3.pth"]
    assert run("sweep", tiny, "--seeds", 0, "--cfg-options", "test_evaluator.extras=sizes") == 0
    assert files()[RUN / "epoch_3.pth"] == trained
    assert "mRecall_large" in Report([RUN]).as_json()[0]


def test_a_changed_experiment_is_refused_and_the_other_runs_finish(tiny, unfinished, capsys):
    assert run("sweep", tiny, "--seeds", 0, 1, "--epochs", 1) == 1
    message = capsys.readouterr().err
    assert "1 of 2 runs failed" in message and "train_cfg.max_epochs" in message
    assert list(files(RUN)) == [Path(unfinished)]
    assert (RUN.with_name("seed_1") / "epoch_1.pth").exists()


def test_data_may_move_but_not_change(tiny, own_rooms, unfinished, capsys):
    assert run("sweep", tiny, "--seeds", 0, "--data-root", own_rooms) == 0
    save(own_rooms / "depth/0001.png", pixels(own_rooms / "depth/0001.png") + 1)
    assert run("sweep", tiny, "--seeds", 0, "--data-root", own_rooms) == 1
    assert "other frames" in capsys.readouterr().err


def test_a_run_that_another_sweep_holds_is_left_for_last(tiny, monkeypatch):
    RUN.mkdir(parents=True)
    lock, order = FileLock(RUN / ".sweep.lock", thread_local=False), []
    elsewhere = threading.Thread(target=lock.acquire)
    elsewhere.start(), elsewhere.join()

    def finish(job):
        order.append(job.seed)
        threading.Timer(0.1, lock.release).start()

    monkeypatch.setattr(sweep_module, "_finish", finish)
    assert run("sweep", tiny, "--seeds", 0, 1) == 0 and order == [1, 0]


@pytest.mark.parametrize("last", ["gone.py", "spgnet_nyu", None])
def test_a_mistake_in_the_last_config_stops_the_sweep_before_it_trains(tiny, last):
    assert run("sweep", tiny, last or tiny) == 1 and not files()


def test_an_epochs_loss_is_the_mean_of_its_steps(tiny):
    every_step = {"default_hooks.logger.interval": 1, "log_processor.window_size": 1}
    last = train(load_config(tiny, every_step), epochs=2, work_dir="run")
    (log,) = Path("run").glob("*/vis_data/scalars.json")
    steps = [row["loss"] for row in map(json.loads, log.read_text().splitlines()) if "loss" in row]
    assert record(last)["epoch_loss"] == pytest.approx([sum(steps[:3]) / 3, sum(steps[3:]) / 3])


def test_a_run_resumed_with_other_settings_is_not_taken_for_a_seed(tiny, checkpoint, unfinished):
    changed = load_config(tiny, {"model.decode_head.dropout_ratio": 0.5})
    assert (
        record(train(changed, work_dir=RUN, resume=True))["settings"]["changed_at_iteration"] == 6
    )


def test_a_run_resumed_from_its_own_config_copy_is_the_same_run(checkpoint, unfinished):
    last = train(checkpoint.with_name("config.py"), work_dir=RUN, resume=True)
    assert record(last) == record(checkpoint)


def test_fine_tuning_starts_its_own_record(tiny, checkpoint):
    tuned = record(train(load_config(tiny, {"load_from": str(checkpoint)}), epochs=1))
    assert len(tuned["epoch_loss"]) == 1 and tuned["settings"]["load_from"] == str(checkpoint)


def test_a_checkpoint_without_a_run_record_is_tested_and_resumed(tiny, checkpoint, unfinished):
    content = torch.load(unfinished, weights_only=True)
    del content["meta"]["mmseg_rgbd"]["run"]
    torch.save(content, unfinished)
    assert evaluate(tiny, unfinished)["run"] is None
    last = train(tiny, work_dir=RUN, resume=True)
    assert record(last)["epoch_loss"] == [None, None, record(checkpoint)["epoch_loss"][2]]
    assert [c.is_ranked for c in Report(["work_dirs"]).comparisons] == [True, False]
