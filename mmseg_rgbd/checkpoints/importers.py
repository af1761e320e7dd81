"""How each method's authors name its weights and prepare its input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..files.key_tables import KeyTable
from ..models.backbones.mix_transformer import MIT_KEYS
from ..models.backbones.resnets import FACTORISED_KEYS
from ..models.encoders.dformerv2 import DFORMERV2_KEYS

_Statistics = tuple[Sequence[float], Sequence[float]]
# Means and deviations, of values from 0 to 1. MetricDepth's 1 is ten metres.
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_ACNET_COLOUR = (0.48500427, 0.41627756, 0.39818097), (0.26415541, 0.27284154, 0.28311751)
_ACNET_DEPTH = (0.28424504,), (0.09932837,)
_UNSCALED = (0.0,) * 3, (1 / 255,) * 3

_METRIC = ({"type": "MetricDepth", "max_depth": 10.0},)
_HHA = {"type": "HHADepth"}, {"type": "AlreadyEncoded", "channels": 3}
_GREY = {"type": "MinMaxDepth"}, {"type": "AlreadyEncoded", "channels": 1}


@dataclass(frozen=True)
class Importer:
    keys: KeyTable
    encodings: Sequence[Mapping[str, object]] = ()
    """Those that give the depth it was trained on; none if it reads colour alone."""
    colour: _Statistics = _IMAGENET
    depth: _Statistics = ((0.48,), (0.28,))
    reversed_stems: Sequence[str] = ()
    """If OpenCV read its files, blue first: our names of the first convolutions, colour's first."""


_ACNET: KeyTable = {
    r"^(conv1|bn1|layer\d)\.": r"backbone.rgb.model.\1.",
    r"^(conv1|bn1|layer\d)_d": r"backbone.depth.model.\1",
    r"^(layer\d)_m": r"backbone.merged.model.\1",
    r"^atten_(\w+)_(\d)\.1": r"backbone.fuse.\2.\1.fc",
    r"^agant(\d)\.0": r"decode_head.project.\1.conv",
    r"^agant(\d)\.1": r"decode_head.project.\1.norm",
    **{f"^deconv{n}": f"decode_head.stages.{5 - n}" for n in range(1, 5)},
    "^final_conv": "decode_head.stages.0",
    r"(stages.*)conv1": r"\1first.conv",
    r"(stages.*)bn1": r"\1first.norm",
    r"(stages.*)conv2": r"\1second.0",
    r"(stages.*)bn2": r"\1second.1",
    "upsample": "shortcut",
    "^final_deconv": "decode_head.conv_seg",
    **{f"^out{5 - n}_conv": f"decode_head.side_seg.{n}" for n in range(4)},
}

_SAGATE: KeyTable = {
    r"^backbone\.sagates": "backbone.fuse",
    r"fsp_rgb\.filter\.fc": "pass_depth",
    r"fsp_hha\.filter\.fc": "pass_rgb",
    "gate_rgb": "score_rgb",
    "gate_hha": "score_depth",
    r"^backbone\.(.*)hha_": r"backbone.depth.model.\1",
    r"^backbone\.(conv|bn|layer)": r"backbone.rgb.model.\1",
    r"^head\.auxlayer\.block\.0": "auxiliary_head.convs.0.conv",
    r"^head\.auxlayer\.block\.1": "auxiliary_head.convs.0.bn",
    r"^head\.auxlayer\.block\.4": "auxiliary_head.conv_seg",
    "^head": "decode_head",
    r"aspp\.map_convs\.(\d)": r"branches.\1.conv",
    r"aspp\.map_bn": "branches.{0,1,2,3}.bn",
    r"aspp\.global_pooling_": "pooled.",
    r"aspp\.red_conv": "project",
    r"aspp\.pool_red_conv": "project_pooled",
    r"aspp\.red_bn": "context.0",
    r"reduce\.0": "skip.conv",
    r"reduce\.1": "skip.bn",
    **{rf"last_conv\.{3 * n}": f"refine.{n}.conv" for n in range(2)},
    **{rf"last_conv\.{3 * n + 1}": f"refine.{n}.bn" for n in range(2)},
    "classify": "conv_seg",
}

_MLP_HEAD: KeyTable = {
    **{rf"linear_c{n + 1}\.proj": f"project.{n}" for n in range(4)},
    r"linear_fuse\.0": "merge",
    r"linear_fuse\.1": "norm",
    "linear_pred": "conv_seg",
}

_CMX: KeyTable = {
    r"^backbone\.extra_": "backbone.depth.model.",
    r"^backbone\.(patch_embed|block|norm)": r"backbone.rgb.model.\1",
    **MIT_KEYS,
    "FRMs": "correct",
    r"channel_weights\.mlp": "by_channel",
    r"spatial_weights\.mlp": "by_pixel",
    "FFMs": "fuse",
    r"cross\.(?:cross_attn\.)?(\w+)1": r"rgb.\1",
    r"cross\.(?:cross_attn\.)?(\w+)2": r"depth.\1",
    "channel_proj": "expand",
    r"(rgb|depth)\.kv": r"\1.key_value",
    "end_proj": "output",
    r"channel_emb\.residual": "shortcut",
    r"channel_emb\.channel_embed": "merge",
    r"channel_emb\.norm": "norm",
    **_MLP_HEAD,
    **{rf"decode_head\.align_loss{n + 1}": f"hints.{n}" for n in range(4)},  # PrimKD's.
}

_ASYMFORMER: KeyTable = {
    r"^down_sample_1\.rgb_stem\.": "backbone.rgb.model.stem_",
    r"^down_sample_(\d)\.depth_stem": r"backbone.depth.model.patch_embed\1",
    r"^down_sample_(\d)\.depth_layer": r"backbone.depth.model.block\1",
    r"^down_sample_(\d)\.depth_norm": r"backbone.depth.model.norm\1",
    **{rf"^down_sample_{n + 1}\.rgb_": f"backbone.rgb.model.stages_{n}." for n in range(4)},
    **{rf"^down_sample_{n + 2}\.SCC": f"backbone.fuse.{n}" for n in range(3)},
    **MIT_KEYS,
    r"\.stem\.": ".downsample.",
    r"layer\.(\d)\.dwconv": r"layer.\1.conv_dw",
    r"\.layer\.": ".blocks.",
    "pwconv": "mlp.fc",
    r"fus_atten\.fc_spatial": "select.for_pixels",
    r"fus_atten\.fc_channel": "select.for_channels",
    r"(fuse\.\d)\.(conv1|conv_bn\.0)": r"\1.reduce.0",  # Their older and newer names.
    r"(fuse\.\d)\.(bn|conv_bn\.1)": r"\1.reduce.1",
    r"cross_atten\.bn_x1": "embed_depth.0",
    r"cross_atten\.kq1": "embed_depth.1",
    r"cross_atten\.bn_x2": "embed_rgb.0",
    r"cross_atten\.kq2": "embed_rgb.1",
    r"cross_atten\.v_conv": "value",
    r"cross_atten\.out_conv": "output.0",
    r"cross_atten\.bn_last": "output.1",
    "^Decoder": "decode_head",
    **_MLP_HEAD,
}

_SHAPECONV: KeyTable = {
    "D_diag": None,  # The identity.
    "Shape": "shape",
    "Base": "base",
    r"^0\.0": "backbone.backbone.model",
    r"^0\.1\.convs\.4\.1": "decode_head.pooled",
    r"^0\.1\.convs": "decode_head.branches",
    r"^0\.1\.project\.conv": "decode_head.{project,project_pooled}",
    r"^0\.1\.project\.bn": "decode_head.context.0",
    r"^1\.neck\.0\.lateral_block": "decode_head.skip",
    r"^2\.block\.0\.block": "decode_head.refine",
    r"^2\.block\.1\.conv": "decode_head.conv_seg",
}

_SGACNET_BLOCK: KeyTable = {
    r"bn_relu_1\.bn": "narrow.0",
    r"bn_relu_1\.acti": "narrow.1",
    r"conv1x1_init\.conv": "narrow.2",
    r"conv1x1_init\.bn_prelu\.bn": "narrow.3",
    r"conv1x1_init\.bn_prelu\.acti": "narrow.4",
    **{
        rf"\.{name}\.": f".branches.{branch}.{place}."
        for branch, names in enumerate(
            [
                ["dconv3x1", "dconv1x3", "ca11", "dconv1x3_l", "dconv3x1_l"],
                ["ddconv3x1", "ddconv1x3", "ca22", "ddconv1x3_r", "ddconv3x1_r"],
            ]
        )
        for place, name in enumerate(names)
    },
    r"(branches\.\d\.[0134])\.conv": r"\1.0",
    r"bn_prelu\.bn": "1",
    r"bn_prelu\.acti": "2",
    r"bn_relu_2\.bn": "widen.0",
    r"bn_relu_2\.acti": "widen.1",
    r"conv1x1\.conv": "widen.2",
}

_ESANET: KeyTable = {
    r"^encoder_(\w+)": r"backbone.\1.model",
    r"^se_layer(\d)\.se_": r"backbone.fuse.\1.",
    r"fc\.0": "fc1",
    r"fc\.2": "fc2",
    r"depth\.weight": "depth.shares",
    r"transform\.0": "gate.0.conv",
    r"transform\.1": "gate.0.norm",
    r"transform\.3": "gate.1",
    **{rf"^skip_layer{n + 1}\.0": f"decode_head.project.{n}" for n in range(3)},
    r"^context_module\.features\.(\d)(\.1)?": r"decode_head.pooled.\1",
    r"^context_module\.final_conv": "decode_head.context",
    **{
        rf"^decoder\.decoder_module_{n + 1}\.{theirs}": f"decode_head.{ours}"
        for n in range(3)
        for theirs, ours in [
            ("conv3x3", f"stages.{2 - n}.0"),
            *((rf"decoder_blocks\.{k}", f"stages.{2 - n}.{k + 1}") for k in range(3)),
            (r"upsample\.conv", f"upsample.{2 - n}"),
            ("side_output", f"side_seg.{n}"),
        ]
    },
    r"^decoder\.conv_out": "decode_head.conv_seg.0",
    r"^decoder\.upsample(\d)\.conv": r"decode_head.conv_seg.\1",
    **_SGACNET_BLOCK,
    **FACTORISED_KEYS,
    r"\.bn\.": ".norm.",
}

_MIT_STEMS = [f"backbone.{name}.model.patch_embed.proj.weight" for name in ("rgb", "depth")]
_esanet = Importer(_ESANET, _METRIC, depth=((0.28419494,), (0.14172594,)))
_dformerv2 = Importer(DFORMERV2_KEYS, _GREY)

IMPORTERS = {
    "acnet": Importer(_ACNET, _METRIC, _ACNET_COLOUR, _ACNET_DEPTH),
    "asymformer": Importer(_ASYMFORMER, _METRIC, _ACNET_COLOUR, _ACNET_DEPTH),
    "sagate": Importer(_SAGATE, _HHA, depth=_IMAGENET),
    "cmx": Importer(_CMX, _HHA, depth=_IMAGENET, reversed_stems=_MIT_STEMS),
    "segformer": Importer(
        {r"^backbone\.": "backbone.backbone.model.", **MIT_KEYS, **_MLP_HEAD},
        reversed_stems=["backbone.backbone.model.patch_embed.proj.weight"],
    ),
    "shapeconv": Importer(_SHAPECONV, _HHA, _UNSCALED, _UNSCALED),
    "esanet": _esanet,
    # Theirs are in the units of SUN RGB-D's files, 8000 a metre.
    "esanet_sun": replace(_esanet, depth=((0.23781437,), (0.12351145,))),
    "dformerv2": replace(_dformerv2, reversed_stems=["backbone.entries.0.0.weight"]),
    "dformerv2_sun": _dformerv2,
}
