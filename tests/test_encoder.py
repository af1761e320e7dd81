import pytest
import timm
import torch
from helpers import assert_identical
from mmseg.registry import MODELS
from safetensors.torch import save_file

from mmseg_rgbd import FusionNeck, ParallelEncoder, PyramidPair, TimmPyramid, UserError


def from_timm(name, pretrained=False):
    return {"type": "TimmPyramid", "name": name, "pretrained": pretrained}


RESNET = {"type": "ResNet", "depth": 18, "stem_channels": 8, "base_channels": 8}
MIT = {"type": "MixVisionTransformer", "embed_dims": 8, "num_layers": [1, 1, 1, 1]}
SWIN = {"type": "SwinTransformer", "embed_dims": 12, "depths": (1, 1, 1, 1)}
CONVNEXT = {
    "type": "mmpretrain.ConvNeXt",
    "arch": {"depths": [1, 1, 1, 1], "channels": [8, 16, 24, 32]},
    "out_indices": (0, 1, 2, 3),
    "gap_before_final_norm": False,
}
BACKBONES = {
    "timm-resnet": (from_timm("resnet10t"), [64, 128, 256, 512]),
    "timm-pvt": (from_timm("pvt_v2_b0"), [32, 64, 160, 256]),
    "timm-convnext": (from_timm("convnext_atto"), [40, 80, 160, 320]),
    "timm-channels-last": (from_timm("mambaout_femto"), [48, 96, 192, 288]),
    "mmseg-resnet": (RESNET, [8, 16, 32, 64]),
    "mmseg-mit": (MIT, [8, 16, 32, 64]),
    "mmseg-swin": (SWIN, [12, 24, 48, 96]),
    "mmpretrain-convnext": (CONVNEXT, [8, 16, 24, 32]),
}


def skip_if_absent(backbone):
    if backbone["type"].startswith("mmpretrain"):
        pytest.importorskip("mmpretrain.models")


def neck(rgb_channels, depth_channels, **options):
    blocks = {"correct": {"type": "CCM", "pool_ratio": 8}, "fuse": {"type": "DEF"}, **options}
    return FusionNeck(
        rgb_channels=rgb_channels, depth_channels=depth_channels, out_channels=[8] * 4, **blocks
    )


@pytest.mark.parametrize("side", ["rgb", "depth"])
@pytest.mark.parametrize("name", BACKBONES)
def test_any_backbone_on_either_side_at_an_odd_size(name, side):
    skip_if_absent(BACKBONES[name][0])
    pair = {"rgb": BACKBONES["mmseg-resnet"], "depth": BACKBONES["mmseg-resnet"]}
    pair[side] = BACKBONES[name]
    encoder = ParallelEncoder(rgb=pair["rgb"][0], depth=pair["depth"][0])
    encoder.init_weights()
    pyramids = encoder(torch.randn(2, 4, 53, 75))
    fused = neck(pair["rgb"][1], pair["depth"][1])(pyramids)
    assert [f.shape for f in fused] == [(2, 8, *level.shape[2:]) for level in pyramids.rgb]
    sum(f.sum() for f in fused).backward()
    assert all(p.grad is not None for p in encoder.parameters())  # Or DDP would stop.


def test_each_backbone_reads_its_own_modality():
    encoder, inputs = ParallelEncoder(rgb=RESNET, depth=RESNET).eval(), torch.randn(1, 4, 32, 32)
    expected = encoder.rgb(inputs[:, :3]), encoder.depth(inputs[:, [3, 3, 3]])
    torch.testing.assert_close(tuple(encoder(inputs)), expected)


def test_input_without_depth_is_refused():
    with pytest.raises(UserError, match="PackRGBDInputs"):
        ParallelEncoder(rgb=RESNET, depth=RESNET)(torch.randn(1, 3, 32, 32))


def test_wrong_widths_are_answered_with_the_right_ones():
    pyramid = tuple(torch.zeros(2, width, 4, 4) for width in (1, 2, 3, 4))
    with pytest.raises(UserError, match=r"rgb_channels=\[1, 2, 3, 4\]"):
        neck([8] * 4, [8] * 4)(PyramidPair(pyramid, pyramid))
    with pytest.raises(UserError, match="num_heads lists 2 values for 4 scales"):
        neck([8] * 4, [8] * 4, fuse={"type": "DEF", "num_heads": [1, 2]})


def test_ablations_are_settings():
    plain = neck([8] * 4, [8] * 4, correct=None, fuse={"type": "ConcatFusion"}).eval()
    rgb, depth = (tuple(torch.randn(1, 8, 4, 4) for _ in range(4)) for _ in range(2))
    expected = plain.fuse[2].reduce(torch.cat([rgb[2], plain.project_depth[2](depth[2])], 1))
    assert torch.equal(plain(PyramidPair(rgb, depth))[2], expected)


class TestPretrainedWeights:
    @pytest.mark.parametrize("name", ["resnet10t", "pvt_v2_b0", "convnext_atto"])
    @pytest.mark.parametrize("file", ["weights.safetensors", "weights.pth"])
    def test_timm_weights_equal_their_source_under_a_parents_init_cfg(self, name, file):
        source = timm.create_model(name).eval()
        for parameter in source.parameters():
            parameter.data += 0.01 * torch.randn_like(parameter)
        (save_file if "safetensors" in file else torch.save)(source.state_dict(), file)
        model = MODELS.build(
            {
                "type": "EncoderDecoder",
                "backbone": {
                    "type": "ParallelEncoder",
                    "rgb": from_timm(name, file),
                    "depth": RESNET,
                },
                "decode_head": {"type": "SPGNetHead", "in_channels": [8], "num_classes": 3},
                "init_cfg": {"type": "Kaiming", "layer": "Conv2d"},
            }
        )
        model.init_weights()
        image = torch.randn(1, 3, 64, 64)
        assert torch.equal(model.eval().backbone.rgb(image)[-1], source.forward_features(image))

    def test_a_failed_download_says_how_to_give_a_file(self):
        backbone = TimmPyramid(name="resnet10t.c3_in1k", pretrained=True)  # Fetches nothing yet.
        with pytest.raises(UserError, match="(?s)model hub.*local copy.*--no-pretrained"):
            backbone.init_weights()

    def test_a_file_with_part_of_the_model_is_refused(self):
        source = timm.create_model("resnet10t").state_dict()
        save_file({key: source[key] for key in source if "layer3" not in key}, "part.safetensors")
        with pytest.raises(UserError, match="part.safetensors"):
            TimmPyramid(name="resnet10t", pretrained="part.safetensors").init_weights()

    @pytest.mark.parametrize("backbone", [RESNET, MIT, SWIN, CONVNEXT], ids=lambda b: b["type"])
    def test_openmmlab_weights_equal_their_source(self, backbone):
        skip_if_absent(backbone)
        source = MODELS.build(backbone).state_dict()
        torch.save({"state_dict": {f"backbone.{k}": v for k, v in source.items()}}, "weights.pth")
        init_cfg = {"type": "Pretrained", "checkpoint": "weights.pth", "prefix": "backbone."}
        encoder = ParallelEncoder(rgb=RESNET, depth={**backbone, "init_cfg": init_cfg})
        encoder.init_weights()
        assert_identical(encoder.depth.state_dict(), source)

    @pytest.mark.parametrize("change", [{"in_channels": 1}, {"depth": 34}])
    def test_openmmlab_weights_of_another_model_are_refused(self, change):
        torch.save(MODELS.build(RESNET).state_dict(), "weights.pth")
        init_cfg = {"type": "Pretrained", "checkpoint": "weights.pth"}
        encoder = ParallelEncoder(rgb=RESNET, depth={**RESNET, **change, "init_cfg": init_cfg})
        with pytest.raises(UserError, match="weights.pth did not supply"):
            encoder.init_weights()
