"""Holds each config's settings to its paper."""

from functools import reduce

import pytest

from mmseg_rgbd import load_config
from mmseg_rgbd.datasets.named_settings import spelled_out

SETTINGS = {
    "data": "train_dataloader.dataset.type",
    "scored on": "test_dataloader.dataset.split",
    "batch": "train_dataloader.batch_size",
    "epochs": "train_cfg.max_epochs",
    "optimiser": "optim_wrapper.optimizer",
    "power": "param_scheduler.power",
    "correct": "model.neck.correct.type",
    "fuse": "model.neck.fuse.type",
    "main": "model.backbone.main",
    "sum": "model.backbone.fuse",
    "rgb": "model.backbone.rgb.type",
    "depth": "model.backbone.depth.type",
    "pretrained rgb": "model.backbone.rgb.pretrained",
    "pretrained depth": "model.backbone.depth.pretrained",
    "bins": "model.decode_head.pool_scales",
    "hooks": "custom_hooks",
}


def weights(alpha, beta):
    return {"sum": {"type": "WeightedSum", "rgb_weight": alpha, "depth_weight": beta}}


NYU = {"data": "NYUv2Dataset", "scored on": "test", "power": 0.9, "hooks": None}
ADAMW = {"type": "AdamW", "lr": 6e-5, "weight_decay": 0.01}
SGD = {"type": "SGD", "lr": 0.005, "momentum": 0.9, "weight_decay": 5e-4}
SPGNET_NYU = NYU | {"batch": 2, "epochs": 100, "optimiser": ADAMW}
SPGNET_SUN = SPGNET_NYU | {"data": "SUNRGBDDataset", "batch": 4}
ABLATIONS = {
    "": {"correct": "CCM", "fuse": "DEF"},
    "_baseline": {"correct": None, "fuse": "ConcatFusion"},
    "_ccm": {"correct": "CCM", "fuse": "ConcatFusion"},
    "_def": {"correct": None, "fuse": "DEF"},
}
SGD_NYU = NYU | {"batch": 8, "epochs": 250, "optimiser": SGD}
ON_SCANNET = {"data": "ScanNetDataset", "scored on": "val", "epochs": 100}
ON_SCANNET |= {"hooks": [{"type": "MedianFrequencyHook"}]}
DDN = SGD_NYU | weights(1, 1) | {"main": "depth", "rgb": "StagedVGG", "depth": "StagedVGG"}
DDN |= {"pretrained rgb": True, "pretrained depth": True, "bins": None}
SCRATCH = DDN | {"pretrained rgb": False, "pretrained depth": False}
TABLE_2 = SCRATCH | {"epochs": 100}
PPM = {"bins": [1, 2, 3, 6]}

PAPERS = {
    **{f"spgnet_nyu{name}": SPGNET_NYU | blocks for name, blocks in ABLATIONS.items()},
    **{f"spgnet_sun{name}": SPGNET_SUN | blocks for name, blocks in ABLATIONS.items()},
    **{f"{name}_nyu": SPGNET_NYU for name in ("rgb_only", "depth_only", "fourth_channel")},
    "ddnet_nyu": DDN | weights(0.5, 1),
    "ddnet_nyu_unweighted": DDN,
    "ddnet_nyu_ppm": DDN | weights(0.5, 1) | PPM,
    "fusenet_nyu": DDN | {"main": "rgb"},
    "fcn_nyu": SGD_NYU,
    "ddnet_nyu_scratch": TABLE_2,
    **{f"ddnet_nyu_alpha0{i}": TABLE_2 | weights(i / 10, 1) for i in range(1, 10)},
    **{f"ddnet_nyu_beta0{i}": TABLE_2 | weights(1, i / 10) for i in range(1, 10)},
    "ddnet_nyu_vgg_vgg": SCRATCH,
    "ddnet_nyu_vgg_vgg_ppm": SCRATCH | PPM,
    "ddnet_nyu_vgg_resnet": SCRATCH | {"rgb": "StagedResNet"},
    "ddnet_nyu_resnet_vgg": SCRATCH | {"depth": "StagedResNet"},
    "ddnet_nyu_resnet_resnet": SCRATCH | {"rgb": "StagedResNet", "depth": "StagedResNet"},
    "ddnet_nyu_product": DDN | {"sum": {"type": "ProductFusion"}},
    "ddnet_nyu_concat": DDN | {"sum": {"type": "ConcatFusion"}},
    "ddnet_scannet": DDN | ON_SCANNET | weights(0.5, 1) | PPM,
    "ddnet_scannet_weighted": DDN | ON_SCANNET | weights(0.5, 1),
    "ddnet_scannet_unweighted": DDN | ON_SCANNET,
    "fusenet_scannet": DDN | ON_SCANNET | {"main": "rgb"},
    "pspnet_scannet": SGD_NYU | ON_SCANNET,
}


@pytest.mark.parametrize("name", PAPERS)
def test_settings(name):
    cfg, expected = load_config(name), PAPERS[name]
    found = {
        key: reduce(lambda part, step: part and part.get(step), SETTINGS[key].split("."), cfg)
        for key in expected
    }
    assert found == expected
    assert cfg.train_cfg.val_interval == cfg.train_cfg.max_epochs
    if expected["optimiser"] == SGD:
        assert expected["epochs"] / cfg.param_scheduler.stairs == 25
        for loader in cfg.train_dataloader, cfg.test_dataloader:
            assert spelled_out(loader.dataset).pipeline[2:-1] == [
                {"type": "LoadLabel"},
                {"type": "Resize", "scale": (320, 240)},
            ]
