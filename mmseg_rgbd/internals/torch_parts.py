"""The private parts of torch and timm that we use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from timm.optim import muon
from torch import Tensor, nn
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

from . import PROCESS_STATE, swapped


def cpu_has_bfloat16() -> bool:
    """Return True if the CPU computes in bfloat16. Emulating it is far slower than float32."""
    return torch.cpu._is_avx512_bf16_supported()


def can_call_onednn() -> bool:
    """Return True unless oneDNN is absent or off, or a mode such as the FLOP counter is active."""
    is_on = torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled
    return bool(is_on) and not is_in_torch_dispatch_mode()


def onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Compute `F.linear` with the oneDNN operator that torch.compile uses. It has no gradient.

    Args:
        inputs: (..., C) values.
        weight: The (K, C) matrix.
        bias: K values to add, or None.
    """
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


@contextmanager
def muon_in_float32() -> Iterator[None]:
    """Make timm's Muon orthogonalise in float32. It has no option for another type."""
    in_float32 = partial(muon.zeropower_via_newtonschulz, dtype=torch.float32)
    with PROCESS_STATE, swapped(muon, "zeropower_via_newtonschulz", in_float32):
        yield


class _Discarded:
    """Stands in for MMEngine's log history, whose pickle fetches functions through getattr."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


@contextmanager
def loading_data_only() -> Iterator[None]:
    """Let torch.load build only tensors, containers and numeric arrays, whatever its caller asks.

    torch keeps both its list of safe classes and this switch for the whole process. They are left
    as they were found, with any classes that the user had allowed.
    """
    array, scalar = np.zeros(0).__reduce__()[0], np.float64(0).__reduce__()[0]
    allowed: set[Any] = {
        (_Discarded, "mmengine.logging.history_buffer.HistoryBuffer"),
        (_Discarded, "builtins.getattr"),
        # NumPy 1 and 2 pickle these under different names.
        *((array, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
        *((scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
        *(np.ndarray, np.dtype, *(type(np.dtype(code)) for code in "?bhilqBHILQefd")),
    }
    forced = {"TORCH_FORCE_WEIGHTS_ONLY_LOAD": "1", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "0"}
    with PROCESS_STATE:
        users = torch.serialization.get_safe_globals()
        before = {name: os.environ[name] for name in forced if name in os.environ}
        os.environ.update(forced)
        try:
            with torch.serialization.safe_globals(list(allowed)):
                yield
        finally:
            for name in forced:
                del os.environ[name]
            os.environ.update(before)
            torch.serialization.add_safe_globals(users)


def child_names(module: nn.Module) -> list[str]:
    """Return the names of a module's children in order. `named_children` skips a repeated one.

    Args:
        module: The module.
    """
    return list(module._modules)


def embedded_patches(vit: Any, image: Tensor) -> Tensor:
    """Return the (B, tokens, C) input of the first block of one of timm's vision transformers.

    Args:
        vit: The transformer.
        image: A (B, 3, H, W) batch.
    """
    return vit.norm_pre(vit._pos_embed(vit.patch_embed(image)))
