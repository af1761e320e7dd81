"""Each baseline's blocks against its paper's equations. benchmarks/parity.py runs their code."""

import pytest
import timm
import torch
import torch.nn.functional as F
from helpers import assert_identical, randomised
from mmseg.registry import MODELS
from torch import nn

import mmseg_rgbd as ours
from mmseg_rgbd import UserError, load_config
from mmseg_rgbd.config import build_model
from mmseg_rgbd.evaluation.costs import count_parameters
from mmseg_rgbd.inference.fast.folding import fold
from mmseg_rgbd.models.encoders.geometry_attention import GeometryAttention, stage_geometry

# Of the authors' code. ShapeConv's also counts 3,190,902 values of constant identity matrices.
SIZES = {
    "acnet_nyu": 116_628_168,
    "sagate_nyu": 110_875_160,
    "asymformer_nyu": 33_059_576,
    "cmx_nyu_b2": 66_581_424,
    "primkd_nyu_b4": 140_260_272,
    "shapeconv_nyu": 109_982_619 - 3_190_902,
    "esanet_nyu": 46_955_840,
    "sgacnet_nyu": 30_663_365,
    "sgacnet_nyu_wide": 35_660_081,
    "dformerv2_nyu_s": 26_686_018,
    "dformerv2_sun_b": 54_203_623,
}
RESNET = {"type": "TimmPyramid", "name": "resnet10t", "zero_init_last": False}


@pytest.fixture
def pair():
    return torch.randn(2, 2, 32, 5, 7, dtype=torch.float64).unbind()


def ready(module):
    return randomised(module).double().eval()


def tokens(maps):
    return maps.flatten(2).mT


@pytest.mark.parametrize("name", SIZES)
def test_sizes(name):
    with torch.device("meta"):
        assert count_parameters(build_model(load_config(name))) == SIZES[name]


def test_sagate_blends_by_the_recalibrated_maps(pair):
    gate, (rgb, depth) = ready(ours.SAGate(32)), pair

    def recalibrated(mlp, guide, main):
        return main + mlp(torch.cat([guide, main], 1).mean((2, 3)))[..., None, None] * guide

    both = [recalibrated(gate.pass_depth, depth, rgb), recalibrated(gate.pass_rgb, rgb, depth)]
    both = torch.cat(both, 1).movedim(1, -1)
    shares = torch.stack([gate.score_rgb(both), gate.score_depth(both)]).softmax(0).movedim(-1, 2)
    torch.testing.assert_close(gate(rgb, depth), shares[0] * rgb + shares[1] * depth)


def test_cmx_rectifies_by_channel_and_by_pixel(pair):
    block, (rgb, depth) = ready(ours.FeatureRectification(32)), pair
    pooled = [pool(x, 1) for pool in (F.adaptive_avg_pool2d, F.adaptive_max_pool2d) for x in pair]
    channel = block.by_channel(torch.cat(pooled, 1).flatten(1)).view(2, 2, 32, 1, 1)
    pixel = block.by_pixel(torch.cat(pair, 1)).sigmoid()[:, :, None]
    expected = (
        rgb + 0.5 * channel[:, 1] * depth + 0.5 * pixel[:, 1] * depth,
        depth + 0.5 * channel[:, 0] * rgb + 0.5 * pixel[:, 0] * rgb,
    )
    torch.testing.assert_close(block(rgb, depth), expected)


def test_cmx_gives_each_path_the_others_context(pair):
    block = ready(ours.ContextExchange(32, num_heads=4))
    paths = list(zip((block.rgb, block.depth), map(tokens, pair), strict=True))
    kept, asked = zip(*(path.expand(x).relu().chunk(2, -1) for path, x in paths), strict=True)
    outputs = []
    for own, other in (0, 1), (1, 0):
        key, value = paths[other][0].key_value(asked[other]).view(2, 35, 2, 4, 8).unbind(2)
        context = (torch.einsum("bnhk,bnhv->bhkv", key, value) / 8**0.5).softmax(2)
        answer = torch.einsum("bnhk,bhkv->bnhv", asked[own].unflatten(2, (4, 8)), context)
        path, x = paths[own]
        outputs.append(path.norm(x + path.output(torch.cat([kept[own], answer.flatten(2)], 2))))
    both = torch.cat(outputs, 2).mT.unflatten(2, (5, 7))
    torch.testing.assert_close(block(*pair), block.norm(block.shortcut(both) + block.merge(both)))


def test_asymformers_heads_mix_both_modalities(pair):
    block, (rgb, depth) = ready(ours.SelectiveAttention(16, rgb_channels=32)), pair
    both = torch.cat([depth := depth[:, :16], rgb], 1)
    probe, weights = (
        mlp(both.mean((2, 3)))[..., None, None]
        for mlp in (block.select.for_pixels, block.select.for_channels)
    )
    fused = block.reduce(
        both * weights.sigmoid() * (both * probe).sum(1, True).div(48**2).sigmoid()
    )
    embedded = torch.cat([block.embed_depth(depth), block.embed_rgb(rgb)], 1)
    k1, q1, k2, q2 = tokens(F.channel_shuffle(embedded, 2)).chunk(4, 2)
    v1, v2 = tokens(block.value(fused)).chunk(2, 2)
    heads = [(q @ k.mT / 8**0.5).softmax(2) @ v for q, k, v in ((q1, k1, v1), (q2, k2, v2))]
    expected = fused + block.output(torch.cat(heads, 2).mT.unflatten(2, (5, 7)))
    torch.testing.assert_close(block(rgb, depth), expected)


@pytest.mark.parametrize("axial", [False, True])
def test_geometry_attention_fades_with_distance_in_pixels_and_depth(axial, pair):
    layer, maps = GeometryAttention(32, 4, 6).double(), pair[0].movedim(1, -1)
    layer.mix.data, depth = torch.tensor([0.7, 1.9]).double(), pair[1][:, 0]
    rates = 10000 ** -torch.linspace(0, 1, 4).double()
    turn = torch.exp(1j * torch.arange(35)[:, None, None] * rates)
    query, key = (
        torch.view_as_real(torch.view_as_complex(part(maps).view(2, 35, 4, 4, 2)) * turn).flatten(3)
        for part in (layer.query, layer.key)
    )
    places = torch.cartesian_prod(torch.arange(5.0), torch.arange(7.0)).double()
    apart = 0.7 * torch.cdist(places, places, 1) + 1.9 * torch.cdist(*[depth.view(2, 35, 1)] * 2, 1)
    beta = 1 - 2 ** -(2 + 6 * torch.arange(4) / 4)
    shares = (torch.einsum("bihd,bjhd->bhij", query, key) / 8**0.5).exp()
    shares, value = shares * beta[:, None, None] ** apart[:, None], layer.value(maps)
    attended = value.view(2, 35, 4, 8).transpose(1, 2)
    for line in places.T if axial else [torch.zeros(35)]:  # Its row, and then its column.
        attended = F.normalize(shares * (line == line[:, None]), 1, -1) @ attended
    expected = layer.output(attended.transpose(1, 2).reshape(maps.shape) + layer.local(value))
    result = layer(maps, stage_geometry(depth, 8, axial=axial))
    torch.testing.assert_close(result, expected, rtol=0, atol=1e-6)


def test_the_mlp_head_projects_upsamples_and_merges():
    head = ready(ours.MLPHead(in_channels=[3, 4, 5], channels=6, num_classes=7))
    levels = [
        torch.randn(2, width, side, side + 1).double() for width, side in [(3, 9), (4, 5), (5, 2)]
    ]
    wide = [
        F.interpolate(project(x.movedim(1, -1)).movedim(-1, 1), (9, 10), mode="bilinear")
        for project, x in zip(head.project, levels, strict=True)
    ]
    merged = head.merge(torch.cat(wide[::-1], 1).movedim(1, -1)).movedim(-1, 1)
    torch.testing.assert_close(head(levels), head.conv_seg(head.norm(merged).relu()))


def test_the_hamburger_head_repeats_itself_at_inference_alone():
    head = ours.HamburgerHead(
        in_channels=[8], in_index=[0], channels=8, ham_channels=96, num_classes=3
    )
    maps = [torch.randn(1, 8, 9, 9)]
    assert head.eval()(maps).equal(head(maps))
    factorise, maps = head.hamburger.ham.train(), torch.rand(1, 96, 9, 9)
    assert not factorise(maps).equal(factorise(maps))


class TestShapeConv:
    def test_it_is_the_papers_product_on_patches(self):
        conv, maps = ours.ShapeConv(4, 6, 3, bias=False).double(), torch.randn(1, 4, 5, 5).double()
        nn.init.normal_(conv.shape), nn.init.constant_(conv.base, 1.7)
        # The same weights, applied to each patch's mean and shape before a plain convolution.
        patches = F.unfold(maps, 3).view(4, 9, -1)
        shaped = (torch.eye(9) + conv.shape).mT @ patches
        patches = 1.7 * patches.mean(1, keepdim=True) + shaped - shaped.mean(1, keepdim=True)
        expected = conv.weight.flatten(1) @ patches.flatten(0, 1)
        torch.testing.assert_close(conv(maps)[0].flatten(1), expected, rtol=0, atol=1e-6)

    def test_an_mmseg_backbone_starts_plain_and_folds_back(self):
        settings = {"type": "ResNeXt", "depth": 50, "groups": 4, "base_channels": 16}
        plain = MODELS.build(settings)
        shaped = MODELS.build({**settings, "conv_cfg": {"type": "ShapeConv"}})
        shaped.load_state_dict(randomised(plain).state_dict(), strict=False)
        image = torch.randn(1, 3, 33, 40)
        plain.eval(), shaped.eval()
        torch.testing.assert_close(shaped(image), plain(image))
        for layer in shaped.modules():
            if hasattr(layer, "shape"):
                nn.init.normal_(layer.shape, std=0.3)
        expected = shaped(image)
        assert not torch.allclose(expected[0], plain(image)[0], atol=1e-3)
        fold(shaped)
        left = [m for m in shaped.modules() if isinstance(m, ours.ShapeConv | nn.BatchNorm2d)]
        assert left == [shaped.norm1]
        torch.testing.assert_close(shaped(image), expected)


class TestEncoders:
    @staticmethod
    def run(encoder):
        inputs = torch.randn(1, 4, 45, 67).double()
        return inputs[:, :3], inputs[:, [3, 3, 3]], ready(encoder)(inputs)

    def test_acnet_keeps_the_modalities_apart(self):
        encoder = ours.ThreeStreamEncoder(rgb=RESNET, depth=RESNET, fuse={"type": "ProductFusion"})
        rgb, depth, levels = self.run(encoder)
        products = [a * b for a, b in zip(encoder.rgb(rgb), encoder.depth(depth), strict=True)]
        second = products[1] + encoder.merged.model.layer2(products[0])
        torch.testing.assert_close(levels[:2], (products[0], second))

    def test_sagate_averages_each_branch_with_the_fused_map(self):
        parts = {"rgb": RESNET, "depth": RESNET, "fuse": {"type": "ProductFusion"}}
        encoder = ours.BidirectionalEncoder(**parts, shared_shortcuts=True)
        rgb, depth, levels = self.run(encoder)
        first, second = encoder.rgb.model, encoder.depth.model
        rgb, depth = first(rgb)[0], second(depth)[0]
        expected = first.layer2((rgb + rgb * depth) / 2) * second.layer2((depth + rgb * depth) / 2)
        torch.testing.assert_close(levels[1], expected)
        assert first.layer2[0].downsample is second.layer2[0].downsample

    def test_cmx_goes_on_with_the_corrected_maps(self):
        blocks = {"correct": {"type": "FeatureRectification"}, "fuse": {"type": "ProductFusion"}}
        encoder = ours.InterleavedEncoder(rgb=RESNET, depth=RESNET, main=None, **blocks)
        rgb, depth, levels = self.run(encoder)
        rgb, depth = encoder.correct[0](encoder.rgb(rgb)[0], encoder.depth(depth)[0])
        pair = encoder.correct[1](encoder.rgb.model.layer2(rgb), encoder.depth.model.layer2(depth))
        torch.testing.assert_close(levels[1], torch.mul(*pair))

    @pytest.mark.parametrize("name", ["convnext_atto", "pvt_v2_b0", "mambaout_femto"])
    def test_timm_models_run_stage_by_stage(self, name):
        backbone, maps = ours.TimmPyramid(name=name).eval(), torch.randn(1, 3, 45, 67)
        for index, expected in enumerate(backbone(maps)):
            torch.testing.assert_close(maps := backbone.stage(index, maps), expected)


class TestPretrainedWeights:
    def test_mit_equals_mmsegs_from_its_file(self):
        settings = {"embed_dims": 32, "num_layers": [2] * 4, "num_heads": [1, 2, 5, 8]}
        source = MODELS.build({"type": "MixVisionTransformer", **settings})
        source.eval()
        torch.save(source.state_dict(), "mit.pth")
        image = torch.randn(1, 1, 64, 96)
        for channels in 3, 1:
            mit = ours.MiT(size="b0", pretrained="mit.pth", in_chans=channels).eval()
            mit.init_weights()
            expected = tuple(source(image.repeat(1, 3, 1, 1)))
            # Three of its layer norms have another epsilon.
            result = mit(image.repeat(1, channels, 1, 1))
            torch.testing.assert_close(result, expected, rtol=0, atol=1e-3)
        with pytest.raises(UserError, match="mit.pth did not supply"):
            ours.MiT(size="b1", pretrained="mit.pth").init_weights()

    def test_a_file_that_is_absent_says_where_to_get_it(self):
        with pytest.raises(UserError, match="(?s)r34.pth: no such.*baselines.md.*--no-pretrained"):
            ours.FactorisedResNet(name="resnet18", pretrained="r34.pth").init_weights()

    def test_all_three_of_acnets_streams_are_loaded(self):
        torch.save(source := timm.create_model("resnet10t").state_dict(), "resnet.pth")
        resnet = {**RESNET, "pretrained": "resnet.pth"}
        encoder = ours.ThreeStreamEncoder(rgb=resnet, depth=resnet, fuse={"type": "ExcitedSum"})
        encoder.init_weights()
        for stream in encoder.rgb, encoder.depth, encoder.merged:
            loaded = stream.model.state_dict()
            assert_identical(loaded, {key: source[key] for key in loaded})
