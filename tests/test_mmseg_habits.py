"""Follows docs/coming-from-mmseg.md, on generated rooms."""

import json
import re
import runpy
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import mmseg
import numpy as np
import pytest
import torch
from helpers import REPOSITORY, assert_identical, load, pixels, run, save, weights
from mmengine.config import Config
from mmengine.structures import PixelData
from mmseg.apis import MMSegInferencer, inference_model, init_model
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample

import mmseg_rgbd
from mmseg_rgbd import RGBDInferencer, UserError, config_path, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.config import build_model
from mmseg_rgbd.engine.runner import RGBDRunner
from mmseg_rgbd.families import installed

PAGE = (REPOSITORY / "docs/coming-from-mmseg.md").read_text(encoding="utf-8")
PRINTED = dict(re.findall(r"```python\n# (\w+)\.py\n(.*?)```", PAGE, re.DOTALL))
TOOLS = Path(mmseg.__file__).parent / ".mim/tools"
HAS_TENSORBOARD = find_spec("tensorboard") is not None
ONE_TEST_FRAME = {f"{stage}_dataloader.dataset.indices": 1 for stage in ("val", "test")}


def printed(base, *names, folder=Path()):
    """Write the page's configs, each as a child of the one before, and return the last."""
    for name in names:
        text = re.sub("(?m)^_base_ = .*", f"_base_ = {Path(base).as_posix()!r}", PRINTED[name])
        (base := folder.absolute() / f"{name}.py").write_text(text)
    return base


def first_frame(rooms):
    return rooms / "rgb/0006.png", rooms / "depth/0006.png"


def stock_indices(model, frame):
    rgb, depth = frame
    return inference_model(model, dict(rgb=rgb, depth=depth)).pred_sem_seg.data[0].numpy()


@pytest.fixture
def stock_tool(monkeypatch):
    def run_tool(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        monkeypatch.setenv("LOCAL_RANK", "0")  # Otherwise the tool sets it for good.
        runpy.run_path(str(TOOLS / name), run_name="__main__")

    return run_tool


def test_sub_packages_export_their_registered_classes():
    from mmseg_rgbd.datasets import RGBDDataset
    from mmseg_rgbd.engine import SafeCheckpointHook
    from mmseg_rgbd.evaluation import ConfusionMetric
    from mmseg_rgbd.models import CCM

    assert CCM is MODELS.get("CCM")
    for kind in CCM, RGBDDataset, SafeCheckpointHook, ConfusionMetric:
        assert getattr(mmseg_rgbd, kind.__name__) is kind


@pytest.mark.parametrize("page", ["coming-from-mmseg", "drop-in", "data", "baselines", "new-block"])
def test_the_manuals_configs_load_in_stock_mmengine(page):
    stock = config_path("mmseg::upernet_r18_4xb4-80k_ade20k-512x512")
    Path("stock.py").write_text(f"_base_ = {stock!r}")
    text = (REPOSITORY / f"docs/{page}.md").read_text(encoding="utf-8")
    configs = re.findall(r"```python\n((?:#[^\n]*\n)?_base_ = .*?)```", text, re.DOTALL)
    assert configs
    for config in configs:
        Path("child.py").write_text(config, encoding="utf-8")
        assert Config.fromfile("child.py", import_custom_modules=False).model.decode_head.type


@pytest.fixture(scope="module")
def habits(tiny, checkpoint, tmp_path_factory):
    """One config with several of the page's habits. It starts from trained weights."""
    names = ["ema", "iterations", "best", "layer_decay", "ohem"]
    if HAS_TENSORBOARD:
        names.append("with_tensorboard")
    options = {
        "load_from": str(checkpoint),
        "train_cfg.max_iters": 4,
        "train_cfg.val_interval": 2,
        "custom_hooks.0.momentum": 0.2,
        "val_dataloader.dataset.split": "train",
        **ONE_TEST_FRAME,
    }
    return load_config(printed(tiny, *names, folder=tmp_path_factory.mktemp("habits")), options)


@pytest.fixture(scope="module")
def last(habits, tmp_path_factory):
    """The last checkpoint of its run."""
    return train(habits, work_dir=tmp_path_factory.mktemp("run"))


def test_every_command_uses_the_averaged_weights(last, rooms):
    saved, frame = torch.load(last, weights_only=True), first_frame(rooms)
    raw = {k.removeprefix("module."): v for k, v in saved["ema_state_dict"].items()}
    # MMEngine's hook saves the average as `state_dict`. The raw weights are what Adam stepped.
    averaged, classifier = saved["state_dict"], "decode_head.conv_seg.weight"
    assert not averaged[classifier].equal(raw[classifier])
    model = init_model(last.with_name("config.py"), str(last), device="cpu")
    expected = stock_indices(model, frame) + 1
    model.load_state_dict({key: raw[key] for key in averaged})
    assert np.mean(stock_indices(model, frame) + 1 == expected) < 0.98

    assert run("test", last.parent, "--work-dir", "tested", "--out", "tested/labels") == 0
    assert run("predict", *frame, "--model", last.parent, "--out", "predicted") == 0
    for folder in "tested", "predicted":
        assert np.mean(pixels(f"{folder}/labels/0006.png") == expected) > 0.999
    assert run("export", last.parent, "--out", "averaged.safetensors") == 0
    assert_identical(load("averaged.safetensors").model.state_dict(), averaged)


@pytest.mark.skipif(not HAS_TENSORBOARD, reason="TensorBoard is not installed")
def test_tensorboard_gets_the_scores(last):
    (events,) = last.parent.glob("*/vis_data/events.out.tfevents.*")
    assert b"mIoU" in events.read_bytes()


def test_an_iteration_schedule_saves_on_the_way_and_resumes(habits, last):
    assert sorted(p.name for p in last.parent.glob("iter_*")) == ["iter_2.pth", "iter_4.pth"]
    shutil.copytree(last.parent, "stopped", ignore=shutil.ignore_patterns("*iter_4*"))
    resumed = train(habits, work_dir="stopped", resume=True)
    assert_identical(weights(resumed), weights(last))
    assert len(list(Path("stopped").glob("*/*val_scores_iter_2.json"))) == 1  # Not afresh.
    with pytest.raises(UserError, match="counts iterations"):
        train(habits, epochs=1)


def test_save_best_keeps_the_checkpoint_with_the_best_score(last):
    scores = {
        path.stem.rpartition("_")[2]: json.loads(path.read_text())["mIoU"]
        for path in sorted(last.parent.glob("*/val_scores_iter_*.json"))
    }
    assert len(set(scores.values())) == 2
    step, (best,) = max(scores, key=scores.get), last.parent.glob("best_*.pth")
    assert best.name == f"best_mIoU_iter_{step}.pth"
    chosen = load(last.with_name("config.py"), best).model.state_dict()
    assert_identical(chosen, weights(last.with_name(f"iter_{step}.pth")))


def test_layer_decay_gives_earlier_stages_smaller_rates(last):
    names = [name for name, _ in load(last.parent).model.named_parameters()]
    groups = torch.load(last, weights_only=True)["optimizer"]["param_groups"]
    shares = {n: group["initial_lr"] / 8e-3 for n, group in zip(names, groups, strict=False)}
    for branch in "rgb", "depth":
        # The three stages are spread over four layers.
        for stage, layer in {"conv1": 0, "layer1": 2, "layer2": 3, "layer3": 4}.items():
            prefix = f"backbone.{branch}.model.{stage}."
            (share,) = {share for name, share in shares.items() if name.startswith(prefix)}
            assert share == pytest.approx(0.8 ** (5 - layer))
    assert {share for name, share in shares.items() if not name.startswith("backbone")} == {1}
    assert "LayerDecayConstructor" in last.with_name("config.py").read_text()


def test_save_best_is_refused_on_the_test_split(tiny):
    with pytest.raises(UserError, match="would choose a checkpoint on the test split"):
        train(printed(tiny, "best"))


def test_layer_decay_follows_a_transformers_blocks(tiny_guided):
    options = {
        "optim_wrapper.paramwise_cfg.decay_type": "layer_wise",
        "optim_wrapper.paramwise_cfg.num_layers": 3,
        "model.backbone.rgb.tuned_blocks": 2,
        "work_dir": "run",
    }
    runner = RGBDRunner.from_cfg(load_config(printed(tiny_guided, "layer_decay"), options))
    groups = runner.build_optim_wrapper(runner.cfg.optim_wrapper).optimizer.param_groups
    rates = {id(weight): group["lr"] for group in groups for weight in group["params"]}
    frozen, *tuned = runner.model.backbone.rgb.model.blocks
    assert not any(id(weight) in rates for weight in frozen.parameters())
    for block, share in zip([*tuned, runner.model.decode_head], [0.64, 0.8, 1], strict=True):
        (rate,) = {rates[id(weight)] for weight in block.parameters() if weight.requires_grad}
        assert rate == pytest.approx(2e-3 * share)


def test_ohem_keeps_only_the_hardest_pixels(tiny):
    cfg = load_config(printed(tiny, "ohem"), {"model.decode_head.sampler.min_kept": 10})
    logits, labels = torch.randn(1, 7, 8, 8, requires_grad=True), torch.randint(7, (1, 8, 8))
    sample = SegDataSample(gt_sem_seg=PixelData(data=labels))
    build_model(cfg).decode_head.loss_by_feat(logits, [sample])["loss_ce"].backward()
    losses = torch.nn.functional.cross_entropy(logits, labels, reduction="none").flatten()
    assert logits.grad.any(1).flatten().equal(losses >= losses.topk(10).values[-1])


def test_partial_loading_is_asked_for_and_lists_what_it_left_out(tiny, checkpoint):
    options = {
        "load_from": str(checkpoint.parent),
        "model.neck.correct": None,
        "optim_wrapper.optimizer.lr": 0.0,
        "train_dataloader.dataset.indices": 2,
        **ONE_TEST_FRAME,
    }
    with pytest.raises(UserError, match="does not fit.*--partial-load"):
        train(tiny, options=options, epochs=1, work_dir="strict")
    last = train(tiny, options=options, epochs=1, partial_load=True)
    parent, child = weights(checkpoint), weights(last)
    assert all(w.equal(parent[key]) for key, w in child.items() if key.endswith("weight"))
    (log,) = (path.read_text() for path in last.parent.glob("*/*.log"))
    assert (left_out := parent.keys() - child.keys()) and all(key in log for key in left_out)


def test_a_one_logit_head_is_thresholded_as_in_mmseg(tiny, own_rooms):
    for path in (own_rooms / "label").iterdir():
        save(path, np.minimum(pixels(path), 2))
    options = {
        "dataset.type": "RGBDDataset",
        "dataset.data_root": str(own_rooms),
        "dataset.metainfo": {"classes": ["first", "others"], "palette": [[0, 0, 0], [255, 0, 0]]},
        **ONE_TEST_FRAME,
    }
    cfg, frame = load_config(printed(tiny, "one_logit"), options), first_frame(own_rooms)
    last = train(cfg, epochs=1)
    stock = init_model(last.with_name("config.py"), str(last), device="cpu")
    given = dict(zip(["rgb", "depth"], frame, strict=True))
    probability = inference_model(stock, given).seg_logits.data[0].numpy()
    # A threshold that divides this frame, as three steps of training may not reach the page's.
    cfg.model.decode_head.threshold = float(np.quantile(probability, 0.3))
    stock.decode_head.threshold = cfg.model.decode_head.threshold
    expected = stock_indices(stock, frame)
    assert 0.6 < expected.mean() < 0.8

    assert "Loss" not in evaluate(cfg, last, out="out")
    result = RGBDInferencer(config=cfg, checkpoint=last)(*frame, confidence=True)
    for indices in pixels("out/0006.png") - 1, result.indices:
        assert np.mean(indices == expected) > 0.995
    chosen = np.where(result.indices, probability, 1 - probability)
    np.testing.assert_allclose(result.confidence, chosen, atol=1e-4)
    assert len(np.unique((255 * result.confidence).round())) > 3
    with pytest.raises(UserError, match="Test without --tta"):
        evaluate(cfg, last, tta=True)


def test_inference_model_gives_what_our_inferencer_gives(tiny, checkpoint, rooms):
    rgb, depth = first_frame(rooms)
    expected = RGBDInferencer(model=checkpoint.parent)(rgb, depth).indices
    assert len(np.unique(expected)) > 1
    model = init_model(tiny, str(checkpoint), device="cpu")
    with pytest.raises(UserError, match="needs depth too.*RGBDInferencer"):
        inference_model(model, pixels(rgb))
    for given in dict(rgb=rgb, depth=depth), dict(rgb=pixels(rgb), depth=pixels(depth)), str(rgb):
        indices = inference_model(model, given).pred_sem_seg.data[0].numpy()
        assert np.mean(indices == expected) > 0.999


def test_mmsegs_train_tool_uses_our_runner(stock_tool, tiny):
    quick = [f"{key}={value}" for key, value in ONE_TEST_FRAME.items()]
    stock_tool("train.py", tiny, "--cfg-options", "train_cfg.max_epochs=1", *quick)
    assert load("work_dirs/tiny").run["iteration"] == 3


def test_mmsegs_test_tool_scores_and_refuses_another_depth_encoding(stock_tool, tiny, checkpoint):
    stock_tool("test.py", tiny, checkpoint)
    (stock,) = Path("work_dirs/tiny").glob("*/scores.json")
    (ours,) = checkpoint.parent.glob("*/val_scores_iter_9.json")
    stock_score, our_score = (json.loads(path.read_text())["mIoU"] for path in (stock, ours))
    assert stock_score == pytest.approx(our_score, abs=0.01)

    stages = "train", "val", "test"
    metric = [f"{stage}_dataloader.dataset.depth_encoding.type=MetricDepth" for stage in stages]
    with pytest.raises(UserError, match="has depth_encoding.*MinMaxDepth.*config has.*MetricDepth"):
        stock_tool("test.py", tiny, checkpoint, "--cfg-options", *metric)


def test_print_config_prints_a_config_of_ours(stock_tool, capsys):
    stock_tool("misc/print_config.py", config_path("ddnet_nyu"))
    assert "DDNetHead" in capsys.readouterr().out
    assert Config.fromfile("example.py").test_dataloader.dataset.test_size == (240, 320)


@pytest.mark.skipif(
    bool(installed(["mmsegmentation"], sys.path)),
    reason="upstream's tool hands OpenCV an array that it refuses, with any config",
)
@pytest.mark.parametrize("folder", ["analysis_tools", "misc"])
def test_browse_dataset_draws_the_training_frames(stock_tool, tiny, folder):
    # MMEngine keeps a visualiser, with its folder, for the rest of the process under its name.
    options = "train_dataloader.dataset.indices=2", f"visualizer.name={folder}"
    tool = f"{folder}/browse_dataset.py"
    stock_tool(tool, tiny, "--not-show", "--output-dir", "seen", "--cfg-options", *options)
    pictures = [pixels(path) for path in Path("seen").rglob("*.png")]
    assert [picture.shape for picture in pictures] == [(72, 96, 3)] * 2
    assert all(picture.std() > 10 for picture in pictures)


def test_get_flops_names_our_tool_in_one_line(stock_tool, tiny):
    with pytest.raises(UserError, match=r"\A.*get_flops.*python -m mmseg_rgbd profile.*\Z"):
        stock_tool("analysis_tools/get_flops.py", tiny, "--shape", 32)


def test_mmsegs_inferencer_names_ours_in_one_line(tiny, checkpoint, rooms):
    with pytest.raises(ValueError, match=r"\A.*RGBDInferencer.*\Z"):
        MMSegInferencer(str(tiny), str(checkpoint), device="cpu")(str(first_frame(rooms)[0]))
