"""SegFormer's Mix Transformer (Xie et al., NeurIPS 2021): PVT v2 with narrower MLPs."""

from typing import Any

from mmseg.registry import MODELS

from ...files.key_tables import KeyTable
from .pretrained import load_published
from .timm_pyramid import TimmPyramid

# Renames SegFormer's own keys, which CMX and AsymFormer also use, to timm's.
MIT_KEYS: KeyTable = {
    r"(^|model\.)patch_embed1": r"\1patch_embed",
    **{rf"(^|model\.)patch_embed{n + 1}": rf"\1stages_{n}.downsample" for n in range(1, 4)},
    **{rf"(^|model\.)block{n + 1}": rf"\1stages_{n}.blocks" for n in range(4)},
    **{rf"(^|model\.)norm{n + 1}": rf"\1stages_{n}.norm" for n in range(4)},
    r"dwconv\.dwconv": "dwconv",
}
# Renames the keys of mmseg's MixVisionTransformer to timm's.
_MMSEG_KEYS: KeyTable = {
    r"^layers\.0\.0": "patch_embed",
    r"^layers\.(\d)\.0": r"stages_\1.downsample",
    r"^layers\.(\d)\.1": r"stages_\1.blocks",
    r"^layers\.(\d)\.2": r"stages_\1.norm",
    "projection": "proj",
    r"attn\.in_proj_": "{q,kv}.",
    r"attn\.out_proj": "proj",
    r"ffn\.layers\.0": "mlp.fc1",
    r"ffn\.layers\.1": "mlp.dwconv",
    r"ffn\.layers\.4": "mlp.fc2",
}


@MODELS.register_module()
class MiT(TimmPyramid):
    """SegFormer's Mix Transformer (MiT) turns an image into a pyramid of four maps.

    It is built on timm's PVT v2, because mmseg's own class cannot run one stage at a time and has
    no fused attention.

    Args:
        size: The variant, from "b0" to "b5".
        drop_path_rate: Stochastic depth rate of the last block. It rises linearly from 0.
        **options: Passed to TimmPyramid. Here `pretrained` is the path or URL of SegFormer's or
            mmseg's weights.
    """

    def __init__(self, *, size: str, drop_path_rate: float = 0.1, **options: Any) -> None:
        options.update(mlp_ratios=(4, 4, 4, 4), drop_path_rate=drop_path_rate)
        super().__init__(name=f"pvt_v2_{size}", **options)

    def init_weights(self) -> None:
        load_published(self.model, self.pretrained, {**MIT_KEYS, **_MMSEG_KEYS})
        self.is_init = True
