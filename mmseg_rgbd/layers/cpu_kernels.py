"""Sends a transformer's matrix products to oneDNN, on processors with AVX-512.

torch gives float32 products and all of its fused attention to MKL, which reaches half of oneDNN's
speed or less on AMD's processors.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

_QUERIES_AT_ONCE = 512


def fast_products(inputs: Tensor) -> AbstractContextManager[Any]:
    """A context for work on `inputs`. Where it would not help, it changes nothing."""
    if (
        inputs.is_cpu
        and inputs.dtype in (torch.float32, torch.bfloat16)
        # The float32 operator has no gradient.
        and (not torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
        and not (torch.jit.is_tracing() or torch.compiler.is_compiling())
        and not is_in_torch_dispatch_mode()  # Such as the counter of multiply-adds.
        and torch.backends.mkldnn.is_available()
        and torch.backends.mkldnn.enabled
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
    ):
        return _ThroughOneDNN()
    return nullcontext()


class _ThroughOneDNN(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func is F.linear:
            return _linear(*args, **kwargs)
        if func is F.scaled_dot_product_attention and len(args) == 3 and _are_unset(kwargs):
            return _attention(*args)
        return func(*args, **kwargs)


def _are_unset(options: Mapping[str, Any]) -> bool:
    return not any(isinstance(value, Tensor) or value for value in options.values())


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if inputs.dtype != torch.float32 or torch.is_autocast_enabled("cpu"):
        return F.linear(inputs, weight, bias)  # bfloat16 goes to oneDNN by itself.
    # The operator that torch.compile uses. The public to_mkldnn() would copy both ways.
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """(B, heads, N, width) each. In pieces, so that the scores stay in cache."""
    # Softmax ignores the keys' mean. Without it scores are small, and bfloat16 keeps more digits.
    parts = query * query.shape[-1] ** -0.5, key - key.mean(2, keepdim=True), value.mT
    heads = zip(*(part.flatten(0, 1).contiguous() for part in parts), strict=True)
    attended = [
        _linear(_linear(rows, keys).softmax(-1), values)
        for queries, keys, values in heads
        for rows in queries.split(_QUERIES_AT_ONCE)
    ]
    return torch.cat(attended).unflatten(0, query.shape[:3])
