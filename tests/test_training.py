import json
import shutil
import signal
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from helpers import assert_identical, python, weights
from mmengine.hooks import Hook
from mmseg.registry import HOOKS

from mmseg_rgbd import RGBDRunner, UserError, load_config
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.engine.edits import set_epochs

BY_ITERATION = {
    "train_cfg": {"_delete_": True, "type": "IterBasedTrainLoop", "max_iters": 9},
    "train_dataloader.sampler.type": "InfiniteSampler",
    "default_hooks.checkpoint": {"by_epoch": False, "interval": 2},
    "log_processor.by_epoch": False,
}


@HOOKS.register_module(force=True)
class AtStep(Hook):
    """Interrupts a step, or corrupts its input or the weights that it leaves."""

    def __init__(self, step, action):
        self.step, self.action = step, action

    def before_train_iter(self, runner, batch_idx, data_batch):
        if (runner.iter, self.action) == (self.step, "interrupt"):
            raise KeyboardInterrupt
        if (runner.iter, self.action) == (self.step, "nan input"):
            data_batch["inputs"][0][3, 0, 0] = torch.nan

    def after_train_iter(self, runner, **_):
        if (runner.iter, self.action) == (self.step, "nan weight"):
            runner.model.decode_head.conv_seg.bias.data[0] = torch.nan


def at_step(step, action):
    return {"custom_hooks": [{"type": "AtStep", "step": step, "action": action}]}


def interrupt(tiny, step, options=(), **arguments):
    config = load_config(tiny, {**dict(options), **at_step(step, "interrupt")})
    with pytest.raises(KeyboardInterrupt):
        train(config, work_dir="run", **arguments)


def saved_names(folder="run"):
    return sorted(path.name for path in Path(folder).glob("*.pth"))


def logged(folder):
    paths = sorted(Path(folder).glob("*/vis_data/scalars.json"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


class TestResume:
    @pytest.mark.parametrize(
        "loader",
        [{}, {"num_workers": 2}, {"num_workers": 1, "persistent_workers": True}],
        ids=["no workers", "workers", "persistent workers"],
    )
    def test_ends_bit_identical(self, tiny, checkpoint, loader):
        interrupt(tiny, 4)
        config = load_config(tiny, {"train_dataloader": loader})
        resumed = train(config, work_dir="run", resume=True)
        assert_identical(weights(resumed), weights(checkpoint))

    def test_by_iteration(self, tiny):
        config = load_config(tiny, BY_ITERATION)
        interrupt(tiny, 5, BY_ITERATION)
        resumed, unbroken = train(config, work_dir="run", resume=True), train(config, work_dir="b")
        assert_identical(weights(resumed), weights(unbroken))

    def test_a_moved_run_without_its_pointer_file(self, tiny, checkpoint):
        interrupt(tiny, 7)
        Path("run").rename("moved")
        Path("moved/last_checkpoint").write_text("")
        resumed = train(tiny, work_dir="moved", resume=True)
        assert_identical(weights(resumed), weights(checkpoint))

    def test_before_the_first_checkpoint(self, tiny, checkpoint):
        interrupt(tiny, 1)
        assert_identical(weights(train(tiny, work_dir="run", resume=True)), weights(checkpoint))

    @pytest.mark.slow
    @pytest.mark.upstream
    @pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
    def test_after_a_kill_in_the_middle_of_a_save(self, tiny, checkpoint):
        script = """if True:
            import os, sys, torch
            from mmseg_rgbd import load_config
            from mmseg_rgbd.apis.train import train

            def die_half_way(event, arguments):
                if event == "os.rename" and "epoch_2" in str(arguments[0]):
                    os.truncate(arguments[0], 100_000)
                    os.kill(os.getpid(), 9)

            sys.addaudithook(die_half_way)
            config = load_config(sys.argv[1], {"default_hooks.checkpoint.max_keep_ckpts": 1})
            train(config, work_dir="run")
        """
        python("-c", script, tiny, expect=-signal.SIGKILL)
        assert saved_names() == ["epoch_1.pth"]
        assert_identical(weights(train(tiny, work_dir="run", resume=True)), weights(checkpoint))
        assert not list(Path("run").glob("*.partial"))

    @pytest.mark.parametrize(
        "change", [{"train_cfg.max_epochs": 5}, {"optim_wrapper.optimizer.lr": 0.1}]
    )
    def test_with_another_schedule_is_refused(self, tiny, checkpoint, change):
        shutil.copytree(checkpoint.parent, "run")
        with pytest.raises(UserError, match="Resume with the options that the run began with"):
            train(load_config(tiny, change), work_dir="run", resume=True)

    def test_fetches_no_pretrained_weights(self, tiny, checkpoint):
        interrupt(tiny, 7)
        config = load_config(tiny, {"model.backbone.rgb.pretrained": "gone.pth"})
        assert_identical(weights(train(config, work_dir="run", resume=True)), weights(checkpoint))


def test_another_seed_gives_other_weights(tiny, checkpoint):
    other, key = train(tiny, work_dir="run", seed=1), "decode_head.conv_seg.weight"
    assert not weights(other)[key].equal(weights(checkpoint)[key])


def test_no_epoch_repeats_the_augmentation_of_another(tiny):
    options = {"train_dataloader": {"num_workers": 1, "sampler": {"shuffle": False}}}
    runner = RGBDRunner.from_cfg(load_config(tiny, {**options, "work_dir": "run"}))
    seen = []

    class Record(Hook):
        def before_train_iter(self, runner, batch_idx, data_batch):
            seen.append(torch.stack(data_batch["inputs"]).numpy().tobytes())

    runner.register_hook(Record())
    runner.train()
    assert len(set(seen)) == 9


@pytest.mark.parametrize(
    ("action", "message"), [("nan input", "The loss is nan"), ("nan weight", "bias is not finite")]
)
def test_non_finite_numbers_stop_the_run_and_spare_the_last_checkpoint(tiny, action, message):
    options = {**at_step(5, action), "default_hooks.checkpoint.max_keep_ckpts": 1}
    with pytest.raises(UserError, match=f"{message} at iteration 6.*epoch_1.pth"):
        train(load_config(tiny, options), work_dir="run")
    assert saved_names() == ["epoch_1.pth"]
    assert all(tensor.isfinite().all() for tensor in weights("run/epoch_1.pth").values())


class TestWorkFolder:
    def test_an_old_run_is_left_whole(self, tiny, checkpoint):
        shutil.copytree(checkpoint.parent, "run")
        before = {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}
        with pytest.raises(UserError, match="earlier run.*--resume"):
            train(tiny, work_dir="run", seed=5)
        assert all(path.read_bytes() == content for path, content in before.items())

    def test_a_running_one_is_left_alone(self, tiny, monkeypatch):
        monkeypatch.setattr("mmseg_rgbd.files.atomic._LOCK_WAIT_SECONDS", 0)
        with FileLock("run/.lock"), pytest.raises(UserError, match="Another run"):
            train(tiny, work_dir="run")

    def test_two_runs_in_one_process_keep_their_own_logs(self, tiny):
        config = load_config(tiny, {"visualizer.name": "visualizer"})
        for folder in "first", "second":
            train(config, work_dir=folder, epochs=1)
        assert [sum("mIoU" in row for row in logged(f)) for f in ("first", "second")] == [1, 1]

    def test_logs_each_validation_loss_unsmoothed(self, tiny):
        train(load_config(tiny, {"train_cfg.val_interval": 1}), work_dir="run")
        reports = sorted(Path("run").glob("*/val_scores*.json"))
        expected = [json.loads(path.read_text())["Loss"] for path in reports]
        assert len(expected) == 3
        assert [row["Loss"] for row in logged("run") if "mIoU" in row] == pytest.approx(expected)

    def test_holds_the_config_checkpoints_scores_and_pictures(self, checkpoint):
        folder = checkpoint.parent
        assert saved_names(folder) == ["epoch_2.pth", "epoch_3.pth"]
        assert load_config(folder / "config.py").train_cfg.max_epochs == 3
        (scores,) = folder.glob("*/*scores*.json")
        assert (scores.name, json.loads(scores.read_text())["frames"]) == (
            "val_scores_iter_9.json",
            5,
        )
        assert len(list(folder.glob("*/vis_data/vis_image/val_0006_*.png"))) == 1

    def test_the_log_follows_alpha_and_gamma_from_zero(self, checkpoint):
        for name in "alpha", "gamma":
            key = f"neck.correct.1/{name}_depth"
            values = [row[key] for row in logged(checkpoint.parent) if key in row]
            last = weights(checkpoint)[f"neck.correct.1.to_depth.{name}"]
            assert values[0] == 0 and values[-1] == last != 0


class TestChoosingACheckpoint:
    BEST = {"default_hooks.checkpoint.save_best": "Kappa", "train_cfg.val_interval": 1}

    def test_on_the_test_split_is_refused(self, tiny):
        with pytest.raises(UserError, match="choose a checkpoint on the test split"):
            train(load_config(tiny, self.BEST), work_dir="run")

    def test_on_another_keeps_the_best_through_a_resume(self, tiny):
        options = {**self.BEST, "val_dataloader.dataset.split": "train"}
        interrupt(tiny, 7, options)
        train(load_config(tiny, options), work_dir="run", resume=True)
        kappas = [row["Kappa"] for row in logged("run") if "Kappa" in row]
        best = f"best_Kappa_epoch_{kappas.index(max(kappas)) + 1}.pth"
        assert saved_names() == [best, "epoch_2.pth", "epoch_3.pth"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model.decode_head.num_classes": 8}, "decode_head.num_classes=7"),
        ({"train_dataloader.batch_size": 7}, "smaller than one batch"),
        ({"val_dataloader.dataset.depth_encoding.type": "MetricDepth"}, "in two ways"),
    ],
)
def test_settings_that_disagree_are_refused_before_training(tiny, options, message):
    with pytest.raises(UserError, match=message):
        train(load_config(tiny, options), work_dir="run")


class TestSchedule:
    def rates(self, tiny, epochs, scheduler):
        cfg = load_config(tiny, {"work_dir": "run", "train_cfg.max_epochs": 100})
        cfg.param_scheduler = scheduler
        set_epochs(cfg, epochs)
        runner = RGBDRunner.from_cfg(cfg)
        steps = runner.max_iters
        runner.optim_wrapper = runner.build_optim_wrapper(load_config("spgnet_nyu").optim_wrapper)
        schedulers, rates = runner.build_param_scheduler(cfg.param_scheduler), []
        for _ in range(steps):
            rates.append(runner.optim_wrapper.get_lr()["lr"][0])
            runner.optim_wrapper.optimizer.step()
            for part in schedulers:
                part.step()
        return rates

    def test_is_the_papers(self, tiny):
        rates = self.rates(tiny, 100, load_config("spgnet_nyu").param_scheduler)
        warm_up = [6e-5 * (step + 1) / 15 for step in range(15)]
        decay = [6e-5 * (1 - step / 285) ** 0.9 for step in range(285)]
        assert rates == pytest.approx(warm_up + decay)

    def test_ddnets_changes_every_25_epochs(self, tiny):
        rates = self.rates(tiny, 250, load_config("ddnet_nyu").param_scheduler)
        shares = [(1 - step // 3 // 25 * 25 / 250) ** 0.9 for step in range(750)]
        assert rates == pytest.approx([6e-5 * share for share in shares])

    @pytest.mark.parametrize("epochs", [1, 2, 20, 300])
    def test_fits_any_length(self, tiny, epochs):
        rates = self.rates(tiny, epochs, load_config("spgnet_nyu").param_scheduler)
        peak = rates.index(6e-5)
        assert peak <= 0.05 * len(rates) and min(rates) > 0
        assert all(later <= earlier for earlier, later in pairwise(rates[peak:]))

    def test_stock_schedulers_are_rescaled(self, tiny):
        stock = [
            {"type": "LinearLR", "start_factor": 0.1, "end": 10, "convert_to_iter_based": True},
            {"type": "PolyLR", "begin": 10, "end": 100, "convert_to_iter_based": True},
        ]
        rates = self.rates(tiny, 20, stock)
        assert rates[4] < rates[5] == pytest.approx(6e-5) and rates[-2] < 2e-6
