"""Swaps layers for ones that give the same outputs at inference, with less work."""

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any

from mmcv.cnn import ConvModule
from mmseg.models.backbones import resnet as mmseg_resnet
from timm.models import FeatureListNet
from timm.models import resnet as timm_resnet
from timm.models.pvt_v2 import MlpWithDepthwiseConv
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from ...interfaces import Foldable
from ...internals.torch_parts import child_names
from .layer_use import layers_only_called
from .sliced_mlp import SlicedMLP

# Blocks from these packages are known to give the same outputs when their layers are folded.
_KNOWN = ("mmseg_rgbd", "mmseg", "mmcv", "mmengine", "mmpretrain", "timm", "torch", "builtins")
# In these, a batch norm reads the layer defined before it, and nothing else reads that layer.
_CHAIN_CLASSES = nn.Sequential, FeatureListNet, timm_resnet.BasicBlock, timm_resnet.Bottleneck
_CHAINS = {kind.forward for kind in _CHAIN_CLASSES}
_MMSEG_BLOCKS = {mmseg_resnet.BasicBlock.forward, mmseg_resnet.Bottleneck.forward}


def fold(module: nn.Module, only: Collection[str] | None = None) -> None:
    """Replace, in place, each Foldable layer, and move batch norm into the convolution before it.

    Args:
        module: The model or block.
        only: The names of the children that may change. The default is all of them.
    """
    for name, child in list(module.named_children()):
        if only is not None and name not in only:
            continue
        if isinstance(child, Foldable):
            module.add_module(name, child.folded())
        elif type(child) is MlpWithDepthwiseConv and not isinstance(module, SlicedMLP):
            module.add_module(name, SlicedMLP(child))
        elif _is_known(type(child)):
            fold(child)
        else:
            # A user's block may read a layer's weights, so fold only the layers it merely calls.
            user_classes = [kind for kind in type(child).__mro__ if not _is_known(kind)]
            called, pairs = layers_only_called(child, user_classes)
            fold(child, called)
            _fold_batch_norms(child, pairs)
    _fold_batch_norms(module, _chained_pairs(module))


def _is_known(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in _KNOWN


def _fold_batch_norms(module: nn.Module, pairs: Iterable[tuple[str, str]]) -> None:
    """Merge the second child of each named pair into the first, if they are a conv and a norm."""
    for conv_name, norm_name in pairs:
        conv: Any = getattr(module, conv_name)
        norm: Any = getattr(module, norm_name)
        is_transposed = type(conv) is nn.ConvTranspose2d and conv.groups == 1
        if (type(conv) is nn.Conv2d or is_transposed) and _is_fixed_batch_norm(norm):
            statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            conv.weight, conv.bias = fuse_conv_bn_weights(
                conv.weight, conv.bias, *statistics, transpose=is_transposed
            )
            module.add_module(norm_name, nn.Identity())


def _chained_pairs(module: Any) -> list[tuple[str, str]]:
    """Return the pairs of a known block's children in which only the second reads the first."""
    forward = type(module).forward
    if forward in _CHAINS:
        taken = getattr(module, "return_layers", ())
        return [pair for pair in pairwise(child_names(module)) if pair[0] not in taken]
    if forward is ConvModule.forward and module.with_norm and module.order[:2] == ("conv", "norm"):
        return [] if module.with_spectral_norm else [("conv", module.norm_name)]
    if forward in _MMSEG_BLOCKS and not getattr(module, "with_plugins", False):
        names = {f"conv{n}": getattr(module, f"norm{n}_name", "") for n in (1, 2, 3)}
        return [pair for pair in names.items() if pair[1]]
    return []


def _is_fixed_batch_norm(norm: Any) -> bool:
    """Return True for a plain batch norm that uses running statistics at inference."""
    # Comparing `forward` excludes timm's subclass, which has an activation inside.
    kinds = nn.BatchNorm2d.forward, nn.SyncBatchNorm.forward
    return type(norm).forward in kinds and norm.running_mean is not None
