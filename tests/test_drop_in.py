"""Trains the configs that docs/drop-in.md prints."""

import json
import re
from pathlib import Path

import mmseg
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import REPOSITORY, assert_identical, pixels, python, randomised, save, weights
from mmengine.config import ConfigDict
from mmseg.registry import MODELS

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.datasets.transforms.loading import load_frame
from mmseg_rgbd.engine.edits import drop_pretrained
from mmseg_rgbd.files.depth import DepthFormat

MANUAL = (REPOSITORY / "docs/drop-in.md").read_text(encoding="utf-8")
PRINTED = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", MANUAL, re.DOTALL))
STOCK = "upernet/upernet_r18_4xb4-80k_ade20k-512x512.py"
SMALL_STOCK_RUN = {
    "train_cfg.max_iters": 2,
    "train_cfg.val_interval": 2,
    "train_dataloader.batch_size": 2,
    "train_dataloader.dataset.pipeline.2.scale": (96, 72),
    "train_dataloader.dataset.pipeline.3.crop_size": (64, 64),
    "model.data_preprocessor.size": (64, 64),
    "model.decode_head.channels": 16,
    **{
        f"{stage}_dataloader.{key}": False
        for stage in ("train", "val", "test")
        for key in ("num_workers", "persistent_workers")
    },
}


def printed(name):
    Path(name).write_text(PRINTED[name])
    return name


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["mine.py", "backbones.py", "upernet.py", "segformer.py", "fpn.py", "sliding.py"]
)
def test_configs_that_inherit_ours(name, rooms):
    if "mmpretrain" in PRINTED[name]:
        pytest.importorskip("mmpretrain.models")
    small = {
        "model.neck.out_channels": [16] * 4,
        "model.decode_head.in_channels": [16] * 4,
        "train_dataloader.dataset.indices": 2,
        "dataset.crop_size": (64, 64),
        "train_dataloader.num_workers": 0,
        "val_dataloader.dataset.indices": 1,
        "dataset.test_size": (90, 360) if "slid" not in name else (270, 360),
        "default_hooks.checkpoint.save_optimizer": False,
    }
    cfg = load_config(printed(name), small)
    last = train(cfg, data_root=rooms, epochs=1, pretrained=False)
    (scores,) = last.parent.glob("*/val_scores*.json")
    report = json.loads(scores.read_text())
    assert np.sum(report["confusion_matrix"]) == 72 * 96 and 0 < report["Loss"] < 20
    last.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ddnet_with_ccm.py", "spgnet_with_sum.py"])
def test_the_papers_blocks_mix(name):
    model = randomised(MODELS.build(load_config(printed(name)).model))
    model(torch.randn(2, 4, 65, 35)).square().mean().backward()
    assert all(p.grad.isfinite().all() for p in model.parameters())
    gammas = [p.grad for key, p in model.named_parameters() if key.endswith("gamma")]
    assert len(gammas) >= 8 and all(gammas)


@pytest.mark.slow
def test_our_head_and_metric_in_a_stock_rgb_config(rooms):
    for frame in range(2):
        for split in "training", "validation":
            save(f"ade/images/{split}/{frame}.jpg", pixels(rooms / f"rgb/000{frame}.png"))
            save(f"ade/annotations/{split}/{frame}.png", pixels(rooms / f"label/000{frame}.png"))
    sizes = {f"{stage}_dataloader.dataset.pipeline.1.scale": (96, 72) for stage in ("val", "test")}
    cfg = load_config(printed("rgb_only.py"), {**SMALL_STOCK_RUN, **sizes})
    cfg.train_dataloader.dataset.pipeline[2:4] = []
    last = train(cfg, data_root="ade", pretrained=False)
    ours = evaluate(cfg, last, data_root="ade")
    cfg.test_evaluator = {"type": "IoUMetric"}
    stock = evaluate(cfg, last, data_root="ade")
    assert [ours["mIoU"], ours["OA"]] == pytest.approx([stock["mIoU"], stock["aAcc"]], abs=0.006)


@pytest.mark.slow
@pytest.mark.upstream
def test_a_stock_config_turned_rgbd_under_mmsegs_own_tool(own_rooms):
    Path("base.py").write_text(f"_base_ = 'mmseg::{STOCK}'")
    stock = load_config("base.py", SMALL_STOCK_RUN)
    stock.train_pipeline = stock.train_dataloader.dataset.pipeline
    drop_pretrained(stock)
    stock.dump("stock.py")
    Path("data").mkdir(), own_rooms.rename("data/nyuv2")

    python(Path(mmseg.__file__).parent / ".mim/tools/train.py", printed("stock_rgbd.py"))
    last = Path("work_dirs/stock_rgbd/iter_2.pth")
    assert any(key.startswith("backbone.depth.") for key in weights(last))
    assert evaluate("stock_rgbd.py", last)["frames"] == 5
    with pytest.raises(UserError, match="tta_pipeline is for colour alone"):
        evaluate("stock_rgbd.py", last, tta=True)


def test_a_stock_configs_pretrained_weights_reach_both_branches():
    backbone = {"type": "ResNet", "depth": 18, "stem_channels": 4, "base_channels": 4}
    published = MODELS.build(backbone).state_dict()
    torch.save(published, "resnet.pth")
    model = MODELS.build(
        {
            "type": "EncoderDecoder",
            "pretrained": "resnet.pth",
            "backbone": ConfigDict(type="ParallelEncoder", rgb=backbone, depth=backbone),
            "decode_head": {"type": "FCNHead", "in_channels": 4, "channels": 4, "num_classes": 3},
        }
    )
    model.init_weights()
    for branch in model.backbone.rgb, model.backbone.depth:
        assert_identical(branch.state_dict(), published)


@pytest.fixture
def frame(tiny, checkpoint, rooms):
    """The model, and the first test frame as the model reads it."""
    segment = RGBDInferencer(config=tiny, checkpoint=checkpoint, device="cpu")
    loaded = load_frame(rooms / "rgb/0006.png", rooms / "depth/0006.png", DepthFormat(), None)
    batch = {"inputs": [segment.pipeline(loaded)["inputs"]]}
    return segment.model, segment.model.data_preprocessor(batch)["inputs"]


def logits(model, inputs):
    return F.interpolate(model(inputs), inputs.shape[2:], mode="bilinear")[0]


def agreement(expected):
    assert expected.argmax(0).unique().numel() > 1
    return np.mean(pixels("out/0006.png") - 1 == expected.argmax(0).numpy())


def test_sliding_windows_cut_depth_with_colour(tiny, checkpoint, frame):
    window = {"mode": "slide", "crop_size": (72, 48), "stride": (72, 48)}
    evaluate(load_config(tiny, {"model.test_cfg": window}), checkpoint, out="out")
    model, inputs = frame
    assert agreement(torch.cat([logits(model, half) for half in inputs.chunk(2, 3)], 2)) > 0.999


def test_flip_tta_mirrors_depth_with_colour(tiny, checkpoint, frame):
    cfg = load_config(tiny)
    assert "Loss" not in evaluate(cfg, checkpoint, tta=True)
    cfg.tta_pipeline[-1].transforms.pop(0)
    evaluate(cfg, checkpoint, tta=True, out="out")
    model, inputs = frame
    views = logits(model, inputs), logits(model, inputs.flip(3)).flip(2)
    assert agreement(sum(view.softmax(0) for view in views)) > 0.999
