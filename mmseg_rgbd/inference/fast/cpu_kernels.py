"""Routes a model's matrix products to oneDNN, on processors with AVX-512.

By default torch uses MKL for float32 matrix products, for fused attention and, on one thread, for
1x1 convolutions. On AMD's processors, MKL reaches half of oneDNN's speed or less.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ...internals.torch_parts import can_call_onednn, onednn_linear

_QUERIES_AT_ONCE = 512
# Below this many multiply-adds, a call to oneDNN costs more than it saves.
_LEAST_WORK = 2_000_000
# torch sends a 1x1 convolution to oneDNN only if its input has more elements than this.
_ONEDNN_CONV_THRESHOLD = 20480


def fast_products(inputs: Tensor) -> AbstractContextManager[Any]:
    """Return a context in which convolutions, linear layers and attention run through oneDNN.

    Where that would not help, and while compiling or tracing, the context does nothing.

    Args:
        inputs: The model's input, whose device and dtype decide whether oneDNN is used.
    """
    if (
        not (torch.compiler.is_compiling() or torch.jit.is_tracing())
        and inputs.is_cpu
        and inputs.dtype in (torch.float32, torch.bfloat16)
        and can_call_onednn()
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
    ):
        return _ThroughOneDNN()
    return nullcontext()


class _ThroughOneDNN(TorchFunctionMode):
    """A context that replaces the torch functions in `_REPLACEMENTS`, in any module."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _REPLACEMENTS.get(func, func)(*args, **(kwargs or {}))


def _convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    """Compute `F.conv2d`, with strides and a dilation that make torch choose oneDNN."""
    if input.ndim == 4 and input.is_contiguous(memory_format=torch.channels_last):
        # A transposed view of one frame's tokens has an unusual batch stride, so torch would copy
        # it to NCHW. This view of the same memory has the standard channels-last strides.
        pixels = input.permute(0, 2, 3, 1)
        input = pixels.flatten().view(pixels.shape).permute(0, 3, 1, 2)
    if weight.shape[2:] == (1, 1) and input.numel() > _ONEDNN_CONV_THRESHOLD:
        dilation = 2  # This does not change a 1x1 kernel, but makes torch choose oneDNN.
    return F.conv2d(input, weight, bias, stride, padding, dilation, groups)


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Compute `F.linear` through oneDNN, as a 1x1 convolution if gradients are needed."""
    is_float32 = input.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if not is_float32 or weight.ndim != 2 or input.numel() * len(weight) < _LEAST_WORK:
        return F.linear(input, weight, bias)  # bfloat16 goes to oneDNN by itself.
    if not any(part is not None and part.requires_grad for part in (input, weight, bias)):
        return onednn_linear(input, weight, bias)
    row = input.reshape(1, 1, -1, input.shape[-1]).contiguous().permute(0, 3, 1, 2)
    result = _convolution(row, weight[..., None, None], bias)
    return result.permute(0, 2, 3, 1).contiguous().view(*input.shape[:-1], -1)


def _attention(query: Tensor, key: Tensor, value: Tensor, *more: Any, **options: Any) -> Tensor:
    """Compute attention on (B, heads, N, width) tensors, in chunks whose scores fit the cache."""
    other_options = [option for name, option in options.items() if name != "scale"]
    needs_grad = any(part.requires_grad for part in (query, key, value))
    if (
        more
        or any(isinstance(option, Tensor) or option for option in other_options)
        or query.ndim != 4
        or query.shape[:2] != key.shape[:2]
        or query.shape[2] * key.shape[2:].numel() < _LEAST_WORK
        # The backward pass would keep every chunk's scores, which pays off only in bfloat16.
        or (needs_grad and not torch.is_autocast_enabled("cpu"))
    ):
        return F.scaled_dot_product_attention(query, key, value, *more, **options)
    scale = options.get("scale") or query.shape[-1] ** -0.5
    # Centring the keys leaves the softmax unchanged, and keeps scores small enough for bfloat16.
    parts = query * scale, key - key.mean(2, keepdim=True), value.mT
    heads = zip(*(part.flatten(0, 1).contiguous() for part in parts), strict=True)
    attended = [
        _linear(_linear(rows, keys).softmax(-1), values)
        for queries, keys, values in heads
        for rows in queries.split(_QUERIES_AT_ONCE)
    ]
    result = torch.cat(attended).view(*query.shape[:3], -1)
    # Use the memory layout of torch's own result, with each token's heads together.
    return result.transpose(1, 2).contiguous().transpose(1, 2)


_REPLACEMENTS: dict[Callable[..., Any], Callable[..., Tensor]] = {
    F.conv2d: _convolution,
    F.linear: _linear,
    F.scaled_dot_product_attention: _attention,
}
