"""Sends a model's matrix products to oneDNN, on processors with AVX-512.

torch gives float32 products, its fused attention and, on one thread, 1x1 convolutions to MKL, which
reaches half of oneDNN's speed or less on AMD's processors.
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
# Multiply-adds under which a call to oneDNN costs more than it saves.
_LEAST_WORK = 2_000_000
_MOST_VALUES_KEPT_BY_TORCH = 20480  # It gives oneDNN no convolution of a smaller input.


def fast_products(inputs: Tensor) -> AbstractContextManager[Any]:
    """A context for work on `inputs`. Where it would not help, it changes nothing."""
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
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _STAND_INS.get(func, func)(*args, **(kwargs or {}))


def _convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    if input.ndim == 4 and input.is_contiguous(memory_format=torch.channels_last):
        # A transposed view of one frame's tokens has an odd batch stride, for which torch would
        # transpose it back.
        pixels = input.permute(0, 2, 3, 1)
        input = pixels.flatten().view(pixels.shape).permute(0, 3, 1, 2)
    if weight.shape[2:] == (1, 1) and input.numel() > _MOST_VALUES_KEPT_BY_TORCH:
        dilation = 2  # It means nothing to one tap, but torch leaves dilations to oneDNN.
    return F.conv2d(input, weight, bias, stride, padding, dilation, groups)


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    is_float32 = input.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if not is_float32 or weight.ndim != 2 or input.numel() * len(weight) < _LEAST_WORK:
        return F.linear(input, weight, bias)  # bfloat16 goes to oneDNN by itself.
    if not any(part is not None and part.requires_grad for part in (input, weight, bias)):
        return onednn_linear(input, weight, bias)
    row = input.reshape(1, 1, -1, input.shape[-1]).contiguous().permute(0, 3, 1, 2)
    result = _convolution(row, weight[..., None, None], bias)
    return result.permute(0, 2, 3, 1).contiguous().view(*input.shape[:-1], -1)


def _attention(query: Tensor, key: Tensor, value: Tensor, *more: Any, **options: Any) -> Tensor:
    """(B, heads, N, width) each. In pieces, so that the scores stay in cache."""
    asked = [option for name, option in options.items() if name != "scale"]
    learns = any(part.requires_grad for part in (query, key, value))
    if (
        more
        or any(isinstance(option, Tensor) or option for option in asked)
        or query.ndim != 4
        or query.shape[:2] != key.shape[:2]
        or query.shape[2] * key.shape[2:].numel() < _LEAST_WORK
        # The pieces would all be kept for the gradient, which only bfloat16's speed repays.
        or (learns and not torch.is_autocast_enabled("cpu"))
    ):
        return F.scaled_dot_product_attention(query, key, value, *more, **options)
    scale = options.get("scale") or query.shape[-1] ** -0.5
    # Softmax ignores the keys' mean. Without it scores are small, and bfloat16 keeps more digits.
    parts = query * scale, key - key.mean(2, keepdim=True), value.mT
    heads = zip(*(part.flatten(0, 1).contiguous() for part in parts), strict=True)
    attended = [
        _linear(_linear(rows, keys).softmax(-1), values)
        for queries, keys, values in heads
        for rows in queries.split(_QUERIES_AT_ONCE)
    ]
    # Laid out as torch's own result is, with each token's heads together.
    return (
        torch.cat(attended).view(*query.shape[:3], -1).transpose(1, 2).contiguous().transpose(1, 2)
    )


_STAND_INS: dict[Callable[..., Any], Callable[..., Tensor]] = {
    F.conv2d: _convolution,
    F.linear: _linear,
    F.scaled_dot_product_attention: _attention,
}
