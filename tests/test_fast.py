"""The fast paths against stock mmseg and torch. test_configs.py holds every model to them too."""

import pickle
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import as_a_test, assert_identical, load, pixels, randomised, run
from mmengine.dataset import pseudo_collate
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.structures import SegDataSample
from timm.models.pvt_v2 import MlpWithDepthwiseConv
from torch import nn

from mmseg_rgbd import RGBDInferencer, UserError, load_config, optimize_for_inference
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.export import export_model_file
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.config import build_dataset, build_model
from mmseg_rgbd.engine.hooks.frame_cache import cached_frames
from mmseg_rgbd.inference.fast import segmentor as fast
from mmseg_rgbd.inference.fast.folding import fold
from mmseg_rgbd.inference.fast.sliced_mlp import SlicedMLP
from mmseg_rgbd.layers.conv import ConvBNReLU
from mmseg_rgbd.layers.logits import best_class


@pytest.fixture
def model(tiny):
    return randomised(build_model(load_config(tiny)))


def test_the_copy_has_the_same_modes_and_the_original_stays(model, tiny):
    before, quick = deepcopy(model.state_dict()), optimize_for_inference(model)
    assert_identical(model.state_dict(), before)
    assert type(model) is EncoderDecoder and all(p.requires_grad for p in model.parameters())
    assert not any(isinstance(layer, nn.BatchNorm2d) for layer in quick.backbone.modules())
    batch = pseudo_collate([build_dataset(load_config(tiny), "test")[0]])
    data = model.data_preprocessor(batch, True)
    for again in quick, optimize_for_inference(quick), pickle.loads(pickle.dumps(quick)):
        for mode in "tensor", "loss":
            torch.testing.assert_close(again(**data, mode=mode), model(**data, mode=mode))


@pytest.mark.parametrize(
    "about",
    [
        {},
        {"ori_shape": (9, 30), "img_padding_size": (0, 3, 0, 2)},
        {"padding_size": (1, 2, 3, 4), "flip": True, "flip_direction": "horizontal"},
        {"flip": True, "flip_direction": "vertical"},
    ],
)
def test_results_are_mmsegs(model, about):
    logits = torch.randn(2, 7, 12, 16)
    stock, ours = (
        each.postprocess_result(
            logits, [SegDataSample(metainfo={"ori_shape": (12, 16), **about}) for _ in logits]
        )[1]
        for each in (model, optimize_for_inference(model))
    )
    assert ours.seg_logits.data.equal(stock.seg_logits.data)
    assert_identical({"": ours.pred_sem_seg.data}, {"": stock.pred_sem_seg.data})


@pytest.mark.parametrize("classes", [2, 40, 255, 300])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_best_class_is_torchs_argmax_ties_included(classes, dtype):
    logits = torch.randint(50, (70, 90, classes)).to(dtype).movedim(-1, 0)
    logits[:, 3, 4] = torch.nan
    for layout in logits, logits.contiguous():
        assert best_class(layout).equal(logits.argmax(0))


def test_a_heads_losses_are_mmsegs(model, tiny):
    samples = [build_dataset(load_config(tiny), "test")[n]["data_samples"] for n in range(2)]
    samples[0].gt_sem_seg.data[:, :9] = 255
    logits, head = torch.randn(2, 7, 11, 13), model.decode_head
    stock = {k: v.squeeze() for k, v in BaseDecodeHead.loss_by_feat(head, logits, samples).items()}
    torch.testing.assert_close(head.loss_by_feat(logits, samples), stock)


def test_the_sliced_mlp_is_timms(monkeypatch):
    monkeypatch.setattr("mmseg_rgbd.inference.fast.sliced_mlp._VALUES_AT_ONCE", 1)
    mlp, tokens = MlpWithDepthwiseConv(8, 160, extra_relu=True), torch.randn(2, 15, 8)
    torch.testing.assert_close(SlicedMLP(mlp)(tokens, (3, 5)), mlp(tokens, (3, 5)))


def test_a_users_block_that_reaches_into_its_layers_is_left_whole():
    class Mine(nn.Module):
        def __init__(self):
            super().__init__()
            self.block = ConvBNReLU(2, 2)

        def forward(self, maps):
            return self.block.norm(F.conv2d(maps, self.block.conv.weight))

    outer, maps = randomised(nn.Sequential(Mine())).eval(), torch.randn(1, 2, 3, 3)
    expected = outer(maps)
    fold(outer)
    assert outer(maps).equal(expected)


def test_a_subclass_keeps_its_own_methods(model):
    class Mine(EncoderDecoder):
        def postprocess_result(self, logits, samples=None):
            return logits.shape

    model.__class__ = Mine
    assert optimize_for_inference(model)(torch.randn(1, 4, 32, 40), mode="predict") == (
        1,
        7,
        32,
        40,
    )


def test_averaged_weights_are_tested_as_they_were_validated(tiny):
    config = load_config(tiny, {"custom_hooks": [{"type": "EMAHook", "momentum": 0.5}]})
    last = train(config, epochs=1)
    (validation,) = last.parent.glob("*/val_scores*.json")
    assert evaluate(config, last) == as_a_test(validation)


def test_an_optimised_model_is_not_saved(tiny, checkpoint):
    (trained := load(tiny, checkpoint)).optimise()
    with pytest.raises(UserError, match="Load it again"):
        export_model_file(trained, Path("model.safetensors"))


def test_half_precision_keeps_nearly_all_labels(tiny, checkpoint, rooms):
    frame = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    full, half = (
        RGBDInferencer(config=tiny, checkpoint=checkpoint, half=half)(*frame, confidence=True)
        for half in (False, True)
    )
    assert 0 < abs(full.confidence - half.confidence).max() < 0.03
    assert (full.labels == half.labels).mean() > 0.97


@pytest.mark.slow
def test_spgnet_compiles_as_one_graph(monkeypatch):
    narrow = {
        "model.backbone.rgb.depths": (1, 1, 1, 1),
        "model.backbone.depth.name": "resnet10t",
        "model.neck.out_channels": [16] * 4,
        "model.decode_head.in_channels": [16] * 4,
    }
    model, inputs = (
        randomised(build_model(load_config("spgnet_nyu", narrow))),
        torch.randn(1, 4, 64, 96),
    )
    whole = torch.compile(fast._forward, fullgraph=True, backend="eager")
    monkeypatch.setattr(fast, "_compiled", lambda: whole)
    with torch.inference_mode():
        plain, compiled = (
            each(inputs, mode="predict")[0].seg_logits.data
            for each in (model, optimize_for_inference(model, compile=True))
        )
    torch.testing.assert_close(compiled, plain)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model.decode_head.align_corners": True},
        {"model.data_preprocessor.test_cfg": {"size_divisor": 50}},
        {"model.test_cfg": {"mode": "slide", "crop_size": (32, 32), "stride": (20, 20)}},
    ],
    ids=["whole", "aligned corners", "padded", "sliding"],
)
def test_a_frame_in_bands_gives_mmsegs_logits(tiny, checkpoint, rooms, monkeypatch, options):
    pipeline = load_config(tiny).test_dataloader.dataset.pipeline
    steps = [*pipeline[:2], {"type": "Resize", "scale_factor": 0.6}, *pipeline[-2:]]
    options = {**options, "test_dataloader.dataset.pipeline": steps}
    segment = RGBDInferencer(config=tiny, checkpoint=checkpoint, options=options)
    frame = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    stock = load(load_config(tiny, options), checkpoint)
    (whole,) = stock.predict([segment.read(*frame).prepared])
    monkeypatch.setattr("mmseg_rgbd.inference.postprocess._PIXELS_A_BAND", 500)
    banded = segment(*frame, confidence=True)
    assert (banded.indices == whole.pred_sem_seg.data[0].cpu().numpy()).mean() > 0.999
    shares = whole.seg_logits.data.softmax(0).amax(0).cpu()
    np.testing.assert_allclose(banded.confidence, shares, atol=1e-6)


def test_frames_in_workers_keep_their_names(tiny, checkpoint, rooms):
    command = [
        "predict",
        rooms / "rgb",
        rooms / "depth",
        "--config",
        tiny,
        "--checkpoint",
        checkpoint,
    ]
    assert run(*command, "--out", "one") == 0
    torch.set_num_threads(3)
    try:
        assert run(*command, "--out", "three") == 0 and torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(1)
    assert len(labels := list(Path("one/labels").iterdir())) == 11
    assert all((pixels(path) == pixels(f"three/labels/{path.name}")).all() for path in labels)


class TestFrameCache:
    @staticmethod
    def epoch(frames):
        np.random.seed(0)
        samples = [frames[index] for index in range(len(frames))]
        return [(s["inputs"], s["data_samples"].gt_sem_seg.data) for s in samples]

    @pytest.mark.parametrize("encoding", ["MinMaxDepth", "MetricDepth", "HHADepth"])
    def test_later_epochs_are_the_same_without_the_files(self, tiny, own_rooms, encoding):
        cfg = load_config(tiny, {"dataset.depth_encoding.type": encoding})
        frames = build_dataset(cfg, "train", data_root=own_rooms)
        expected = self.epoch(frames)
        Path(".frame_cache_killed").mkdir()
        with cached_frames(frames, ".", 1):
            torch.testing.assert_close(self.epoch(frames), expected, rtol=0, atol=0)
            own_rooms.rename("away")
            torch.testing.assert_close(self.epoch(frames), expected, rtol=0, atol=0)
        assert not list(Path().glob(".frame_cache*"))

    def test_it_keeps_to_its_limit(self, tiny):
        frames = build_dataset(load_config(tiny), "train")
        frame_bytes = 5 * pixels(frames.get_data_info(0)["seg_map_path"]).size
        with cached_frames(frames, ".", 3.2 * frame_bytes / 1e9):
            self.epoch(frames)
            assert len(list(Path().glob(".frame_cache*/*"))) == 3

    def test_a_simulated_sensor_stays_random(self, tiny_guided):
        frames = build_dataset(load_config(tiny_guided), "train")
        with cached_frames(frames, ".", 1):
            assert len({frames[0]["inputs"][3:].sum().item() for _ in range(8)}) > 2


class UsersBlock(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.own = nn.Conv2d(4, 4, 1), nn.BatchNorm2d(4), UsersLayer()

    def forward(self, maps):
        return self.own(self.norm(self.conv(maps)).relu())


class UsersLayer(nn.Module):
    def forward(self, maps):
        return maps.relu()

    def folded(self):
        return nn.ReLU()


def test_a_users_block_is_folded_as_ours_are():
    block, maps = randomised(UsersBlock()).eval(), torch.randn(1, 4, 5, 6)
    wanted = block(maps)
    fold(nn.Sequential(block))
    assert [type(block.norm), type(block.own)] == [nn.Identity, nn.ReLU]
    torch.testing.assert_close(block(maps), wanted)
