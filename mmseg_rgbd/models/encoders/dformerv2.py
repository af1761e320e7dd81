"""DFormerv2's encoder (Yin et al., CVPR 2025), which has no weights for depth."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...files.key_tables import KeyTable
from ...interfaces import Pyramid, split_modalities
from ...layers.resize import resize_to
from ..backbones.pretrained import load_published
from .geometry_attention import GeometryBlock, stage_geometry

_MLP_RATIOS = (4, 4, 3, 3)
# Renames the authors' keys to ours. Those that map to None are constants, and are dropped.
DFORMERV2_KEYS: KeyTable = {
    r"Geo\.(angle|decay)": None,
    r"patch_embed\.proj": "entries.0",
    **{rf"layers\.{n}\.downsample\.reduction": f"entries.{n + 1}.0" for n in range(3)},
    **{rf"layers\.{n}\.downsample\.norm": f"entries.{n + 1}.1" for n in range(3)},
    **{rf"extra_norms\.{n}": f"output_norms.{n + 1}" for n in range(3)},
    r"layers\.(\d)\.blocks": r"stages.\1",
    r"cnn_pos_encode\.dwconv": "position",
    "layer_norm": "norm",
    r"Geo\.weight": "attention.mix",
    "Attention": "attention",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "output",
    r"(lepe|ffn\.dwconv)\.dwconv": "local",
    r"ffn\.fc1": "widen",
    r"ffn\.fc2": "narrow",
    r"gamma_(\d)": r"scale\1.gamma",
}


@MODELS.register_module()
class DFormerv2(BaseModule):
    """DFormerv2's encoder uses depth only as a prior for the attention between colour tokens.

    It takes (B, 4, H, W) and returns a Pyramid of four maps. Its blocks use Geometry Self-Attention
    (GSA), along rows and columns in the first three stages and over the whole map in the last.

    Args:
        channels: Width of each stage.
        depths: Number of blocks in each stage.
        num_heads: Number of attention heads in each stage.
        decay_ranges: For each stage, how widely the heads' decay rates differ. Head h of N decays
            by a factor of 1 - 2^-(2 + range * h / N) for each unit of distance.
        layer_scale: Whether the last two stages use LayerScale.
        drop_path_rate: Stochastic depth rate of the last block. It rises linearly from 0.
        pretrained: The path or URL of the authors' ImageNet weights, or None for random ones.
    """

    recorded_settings = ("num_heads", "decay_ranges")

    def __init__(
        self,
        *,
        channels: Sequence[int],
        depths: Sequence[int],
        num_heads: Sequence[int],
        decay_ranges: Sequence[int],
        layer_scale: bool = False,
        drop_path_rate: float = 0.1,
        pretrained: str | None = None,
    ) -> None:
        super().__init__()
        self.num_heads, self.decay_ranges = list(num_heads), list(decay_ranges)
        self.pretrained = pretrained
        half, first = channels[0] // 2, channels[0]
        stem = nn.Sequential(*_conv_bn(3, half, 2))
        for step in (half, half, 1), (half, first, 2), (first, first, 1):
            stem.extend([nn.GELU(), *_conv_bn(*step)])
        downsamplers = [nn.Sequential(*_conv_bn(*widths, 2)) for widths in pairwise(channels)]
        self.entries = nn.ModuleList([stem, *downsamplers])
        rates = iter(torch.linspace(0, drop_path_rate, sum(depths), device="cpu").tolist())
        self.stages = nn.ModuleList(
            nn.ModuleList(
                GeometryBlock(
                    width,
                    num_heads=num_heads[stage],
                    decay_range=decay_ranges[stage],
                    mlp_ratio=_MLP_RATIOS[stage],
                    layer_scale=layer_scale and stage >= 2,
                    drop_path=next(rates),
                )
                for _ in range(depths[stage])
            )
            for stage, width in enumerate(channels)
        )
        self.output_norms = nn.ModuleList([nn.Identity(), *map(nn.LayerNorm, channels[1:])])

    def forward(self, inputs: Tensor) -> Pyramid:
        maps, depth = split_modalities(inputs, depth_channels=1)
        levels = []
        for stage, blocks in enumerate(self.stages):
            tokens = self.entries[stage](maps).permute(0, 2, 3, 1)
            small_depth = resize_to(depth, tokens.shape[1:3])[:, 0]
            head_width = tokens.shape[3] // self.num_heads[stage]
            geometry = stage_geometry(small_depth, head_width, axial=stage < 3)
            for block in blocks:  # type: ignore[attr-defined]
                tokens = block(tokens, geometry)
            maps = tokens.permute(0, 3, 1, 2)
            levels.append(self.output_norms[stage](tokens).permute(0, 3, 1, 2))
        return tuple(levels)

    def init_weights(self) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.trunc_normal_(layer.weight, std=0.02)
                nn.init.zeros_(layer.bias)
        names = {r"^backbone\.": "", **DFORMERV2_KEYS}
        load_published(self, self.pretrained, names, optional="output_norms")
        self.is_init = True


def _conv_bn(in_channels: int, out_channels: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(in_channels, out_channels, 3, stride, 1), nn.BatchNorm2d(out_channels)]
