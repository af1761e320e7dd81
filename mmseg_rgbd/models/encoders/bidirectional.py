"""SA-Gate's Bi-direction Multi-step Propagation (Chen et al., ECCV 2020)."""

from typing import Any

from mmseg.registry import MODELS
from torch import Tensor

from .interleaved import InterleavedEncoder


@MODELS.register_module()
class BidirectionalEncoder(InterleavedEncoder):
    """SA-Gate's encoder feeds each fused map back into both branches.

    This is the paper's Bi-direction Multi-step Propagation (BMP): each branch continues with the
    ReLU of the mean of its own map and the fused one. The fused maps are returned as a Pyramid.

    Args:
        shared_shortcuts: Whether two timm ResNets share their projection shortcuts, as they do in
            the authors' code and checkpoints.
        **parts: InterleavedEncoder's `rgb`, `depth`, `fuse` and `correct`.
    """

    def __init__(self, *, shared_shortcuts: bool = False, **parts: Any) -> None:
        super().__init__(main=None, dropout=0, **parts)
        for path, layer in self.rgb.named_modules():
            if shared_shortcuts and path.endswith(".downsample"):
                self.depth.set_submodule(path, layer)

    def next_inputs(self, rgb: Tensor, depth: Tensor, fused: Tensor) -> dict[str, Tensor]:
        return {"rgb": (rgb + fused).mul_(0.5).relu_(), "depth": (depth + fused).mul_(0.5).relu_()}
