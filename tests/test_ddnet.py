import numpy as np
import pytest
import timm
import torch
import torch.nn.functional as F
from helpers import pixels, randomised
from literal_spgnet import cbr, conv, up
from mmseg.registry import MODELS
from torch import nn

from mmseg_rgbd import (
    DDNetHead,
    InterleavedEncoder,
    ProductFusion,
    RGBDRunner,
    SingleEncoder,
    StagedResNet,
    StagedVGG,
    UserError,
    WeightedSum,
    load_config,
)
from mmseg_rgbd.checkpoints.loader import load_weights
from mmseg_rgbd.checkpoints.record import input_settings, module_settings
from mmseg_rgbd.engine.edits import drop_pretrained

RESNET = {"type": "StagedResNet", "name": "resnet10t", "pretrained": False}


def build(name, options=None):
    cfg = load_config(name, options)
    drop_pretrained(cfg)
    return MODELS.build(cfg.model)


def convolutions(blocks, count, maps):
    assert len(blocks) == count
    for block in blocks:
        maps = cbr(block, maps, 3)
    return maps


def literal(model, rgb, depth, main, alpha, beta, drop):
    """Section 3.2 as it is written, with the encoder's own pooling indices."""
    encoder, head, memory = model.backbone, model.decode_head, []
    for stage, count in enumerate((2, 2, 3, 3, 3)):
        maps = {
            "rgb": convolutions(encoder.rgb.stages[stage], count, rgb),
            "depth": convolutions(encoder.depth.stages[stage], count, depth),
        }
        maps[main] = alpha * maps["rgb"] + beta * maps["depth"]  # Equation 1.
        pooled = {key: F.max_pool2d(x, 2, return_indices=True) for key, x in maps.items()}
        memory.append((pooled[main][1], maps[main].shape[2:]))
        maps = {key: drop(x) if stage >= 2 else x for key, (x, _) in pooled.items()}
        rgb, depth = maps["rgb"], maps["depth"]
    x = maps[main]
    for stage, count in reversed(list(enumerate((1, 2, 3, 3, 3)))):
        indices, size = memory[stage]
        x = convolutions(head.stages[stage], count, F.max_unpool2d(x, indices, 2, output_size=size))
        x = drop(x) if stage >= 2 else x
    return conv(head.conv_seg, x, 3)


@pytest.mark.parametrize(
    ("name", "main", "alpha", "beta"),
    [
        ("ddnet_nyu", "depth", 0.5, 1),
        ("ddnet_nyu_beta03", "depth", 1, 0.3),
        ("fusenet_nyu", "rgb", 1, 1),
    ],
)
@torch.no_grad()
def test_follows_the_paper_at_an_odd_size(name, main, alpha, beta, monkeypatch):
    def drop(maps):  # Not random, so that it shows where dropout is.
        return maps.square()

    monkeypatch.setattr(nn.Dropout, "forward", lambda self, x: drop(x) if self.p == 0.5 else x)
    model, inputs = randomised(build(name)).double().eval(), torch.randn(1, 4, 37, 45).double()
    expected = literal(model, inputs[:, :3], inputs[:, 3:], main, alpha, beta, drop)
    torch.testing.assert_close(model(inputs), expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trained", "tested"),
    [
        ("fusenet_nyu", "ddnet_nyu_unweighted"),
        ("ddnet_nyu_alpha03", "ddnet_nyu"),
        ("ddnet_nyu_product", "ddnet_nyu"),
        ("depth_only_nyu", "rgb_only_nyu"),
    ],
)
def test_configs_with_the_same_tensors_refuse_each_others_checkpoints(trained, tested):
    model, cfg = build(trained), load_config(trained)
    record = {"inputs": input_settings(cfg), "modules": module_settings(model)}
    checkpoint = {"meta": {"mmseg_rgbd": record}, "state_dict": model.state_dict()}
    load_weights(model, checkpoint, "a.pth", cfg, [])
    with pytest.raises(UserError, match="a.pth has backbone.*but the config has"):
        load_weights(build(tested), checkpoint, "a.pth", load_config(tested), [])


def test_fusenet_has_its_published_size():
    model = build("fusenet_nyu", {"model.decode_head.num_classes": 41})
    assert sum(parameter.numel() for parameter in model.parameters()) == 44_188_649


def test_pyramid_pooling_is_section_3_2():
    head = DDNetHead(in_channels=[4, 4, 4, 4, 16], pool_scales=[1, 2, 3, 6], num_classes=3)
    module, maps = randomised(head.context).eval(), torch.randn(1, 16, 7, 10)
    parts = [maps]
    for bins, (_, block) in zip((1, 2, 3, 6), module.pools, strict=True):
        reduced = block.bn(conv(block.conv, F.adaptive_avg_pool2d(maps, bins), 1)).relu()
        assert reduced.shape[1] == 4
        parts.append(up(reduced, (7, 10)))
    torch.testing.assert_close(module(maps), cbr(module.merge, torch.cat(parts, 1), 3))


def test_elementwise_blocks():
    rgb, depth = torch.tensor([2.0]), torch.tensor([5.0])
    assert WeightedSum(1, rgb_weight=0.25, depth_weight=2)(rgb, depth) == 10.5
    assert ProductFusion(1)(rgb, depth) == 10


@torch.no_grad()
def test_a_strided_resnet_in_stages_is_timms():
    backbone, maps = StagedResNet(pretrained=False, pooled=False).eval(), torch.randn(1, 3, 45, 67)
    for index, expected in enumerate(backbone.model(maps)):
        maps = backbone.stage(index, maps)
        torch.testing.assert_close(maps, expected)


@pytest.mark.parametrize(
    ("pooled", "heights"), [(True, [75, 37, 18, 9, 4]), (False, [38, 19, 10, 5, 3])]
)
def test_resnet_strides(pooled, heights):
    branch = {**RESNET, "pooled": pooled}
    encoder = InterleavedEncoder(rgb=RESNET, depth=branch, fuse={"type": "WeightedSum"})
    pyramid = encoder(torch.randn(2, 4, 75, 40))
    assert [level.shape[2] for level in pyramid] == heights
    upsample = "unpool" if pooled else "deconv"
    head = DDNetHead(in_channels=encoder.out_channels, upsample=upsample, num_classes=3)
    assert head(pyramid).shape[2] == (75 if pooled else 76)


@pytest.mark.slow
def test_pretrained_vgg_and_the_depth_stem():
    source = timm.create_model("vgg16", num_classes=0)
    for parameter in source.features.parameters():
        nn.init.normal_(parameter)
    torch.save({k: v.half() for k, v in source.state_dict().items()}, "vgg.pth")
    depth = StagedVGG(pretrained="vgg.pth", in_channels=1)
    depth.init_weights()
    first, last = source.features[0].half().float(), source.features[28].half().float()
    torch.testing.assert_close(depth.stages[0][0].conv.weight[:, 0], first.weight.mean(1))
    assert depth.stages[4][2].conv.weight.equal(last.weight)
    assert depth.stages[4][2].conv.bias.equal(last.bias)


@pytest.mark.parametrize(
    ("reads", "used"), [("rgb", [0, 1, 2]), ("depth", [3]), ("both", [0, 1, 2, 3])]
)
def test_controls_read_what_they_say(reads, used):
    backbone = {"type": "TimmPyramid", "name": "resnet10t", "pretrained": False}
    encoder = SingleEncoder(backbone={**backbone, "in_chans": max(len(used), 3)}, reads=reads)
    inputs = torch.randn(2, 4, 32, 32, requires_grad=True)
    encoder(inputs)[0].sum().backward()
    assert inputs.grad.abs().sum((0, 2, 3)).nonzero().ravel().tolist() == used


def test_parts_that_do_not_fit_name_the_fix():
    with pytest.raises(UserError, match="StagedVGG"):
        InterleavedEncoder(rgb={"type": "ResNet", "depth": 18}, depth=RESNET, fuse={"type": "DEF"})
    with pytest.raises(UserError, match=r"in_channels=\[1, 1, 1, 1, 1\]"):
        DDNetHead(in_channels=[2] * 5, num_classes=3)([torch.zeros(1, 1, 4, 4)] * 5)


def test_median_frequency_weights(tiny, rooms):
    options = {"custom_hooks": [{"type": "MedianFrequencyHook"}], "work_dir": "run"}
    runner = RGBDRunner.from_cfg(load_config(tiny, {**options, "train_cfg.max_epochs": 1}))
    runner.train()
    labels = [pixels(rooms / f"label/000{frame}.png") for frame in range(6)]
    frequency = [np.mean([(x == c).mean() for x in labels if c in x]) for c in range(1, 8)]
    weights = runner.model.decode_head.loss_decode.class_weight
    assert weights.tolist() == pytest.approx(np.median(frequency) / frequency)
