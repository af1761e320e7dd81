"""SA-Gate's Bi-direction Multi-step Propagation (Chen et al., ECCV 2020)."""

from typing import Any

from mmseg.registry import MODELS
from torch import Tensor

from .interleaved import InterleavedEncoder


@MODELS.register_module()
class BidirectionalEncoder(InterleavedEncoder):
    """Both branches go on with the mean of their own map and the fused one.

    With `shared_shortcuts`, two timm ResNets have one set of projection shortcuts, as in the
    authors' code and checkpoints.
    """

    def __init__(self, *, shared_shortcuts: bool = False, **parts: Any) -> None:
        super().__init__(main=None, dropout=0, **parts)
        for path, layer in self.rgb.named_modules():
            if shared_shortcuts and path.endswith(".downsample"):
                self.depth.set_submodule(path, layer)

    def onward(self, rgb: Tensor, depth: Tensor, fused: Tensor) -> dict[str, Tensor]:
        return {"rgb": (rgb + fused).mul_(0.5).relu_(), "depth": (depth + fused).mul_(0.5).relu_()}
