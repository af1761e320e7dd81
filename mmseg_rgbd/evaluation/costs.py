"""Measures the cost of a forward pass, in total and by part: SPGNet's section 4.5."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.profiler import ProfilerActivity, profile, record_function
from torch.utils.flop_counter import FlopCounterMode

from ..internals import swapped

WHOLE = "whole"  # The key of the whole model's cost, beside the names of its parts.

_PartContext = Callable[[str], AbstractContextManager[Any]]


def parts_of(model: nn.Module) -> dict[str, nn.Module]:
    """Return, by name, the parts of a model whose costs are reported separately.

    These are the heads, and the direct children of a two-stream encoder or a fusion neck. Any other
    backbone or neck is one part.

    Args:
        model: The segmentor.
    """
    parts: dict[str, nn.Module] = {}
    for name, child in model.named_children():
        if name in ("backbone", "neck") and {"rgb", "fuse"} & dict(child.named_children()).keys():
            parts |= {f"{name}.{inner}": part for inner, part in child.named_children()}
        elif name != "data_preprocessor":
            parts[name] = child
    return parts


def count_parameters(module: nn.Module) -> int:
    """Return the number of parameter values, frozen ones included.

    Args:
        module: The model or block.
    """
    return sum(parameter.numel() for parameter in module.parameters())


def count_multiply_adds(model: nn.Module, inputs: Tensor) -> Counter[str]:
    """Count the multiply-adds of convolutions and matrix products, by part and for the `WHOLE`.

    Args:
        model: The segmentor.
        inputs: A (B, C, H, W) batch.
    """
    # The counter misses fused attention, so attention runs as two plain matrix products here.
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        return _measure_by_part(model, inputs, lambda: counter.get_total_flops() // 2)


def time_parts(model: nn.Module, inputs: Tensor, passes: int) -> dict[str, float]:
    """Return the mean milliseconds per forward pass, by part and for the `WHOLE`.

    Args:
        model: The segmentor.
        inputs: A (B, C, H, W) batch.
        passes: How many passes to average over.
    """
    total: Counter[str] = Counter()
    for _ in range(passes):
        total.update(_measure_by_part(model, inputs, partial(_clock, inputs.device)))
    return {name: nanoseconds / passes / 1e6 for name, nanoseconds in total.items()}


def time_pass(model: nn.Module, inputs: Tensor) -> float:
    """Return the milliseconds that one forward pass takes, without the overhead of timing parts.

    Args:
        model: The segmentor.
        inputs: A (B, C, H, W) batch.
    """
    start = _clock(inputs.device)
    _to_logits(model, inputs)
    return (_clock(inputs.device) - start) / 1e6


def peak_memory(model: nn.Module, inputs: Tensor) -> dict[str, int]:
    """Return the peak bytes that torch has allocated, by part and for the `WHOLE`.

    Each peak includes the weights, the buffers and the input.

    Args:
        model: The segmentor.
        inputs: A (B, C, H, W) batch. Only memory on its kind of device is counted.
    """
    recorder = profile(activities=[ProfilerActivity.CPU], profile_memory=True)
    with recorder, _wrapping_parts(model, record_function), record_function(WHOLE):
        _to_logits(model, inputs)
    with TemporaryDirectory() as folder:
        recorder.export_chrome_trace(str(trace := Path(folder, "trace.json")))
        events = json.loads(trace.read_bytes())["traceEvents"]

    held = sum(tensor.nbytes for tensor in (inputs, *model.parameters(), *model.buffers()))
    levels = []
    for event in sorted((e for e in events if e["name"] == "[memory]"), key=lambda e: e["ts"]):
        if (event["args"]["Device Type"] == 0) == inputs.is_cpu:
            held += event["args"]["Bytes"]
            levels.append((event["ts"], held))
    peaks: dict[str, int] = {}
    for span in (event for event in events if event.get("cat") == "user_annotation"):
        during = [level for at, level in levels if span["ts"] <= at <= span["ts"] + span["dur"]]
        peaks[span["name"]] = max([peaks.get(span["name"], 0), *during])
    return peaks


@torch.no_grad()
def _to_logits(model: Any, inputs: Tensor) -> Tensor:
    return model.encode_decode(inputs, [{"img_shape": inputs.shape[2:]}])


def _clock(device: torch.device) -> int:
    """Return the time in nanoseconds, once the device has finished its queued work."""
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter_ns()


def _measure_by_part(model: nn.Module, inputs: Tensor, meter: Callable[[], int]) -> Counter[str]:
    """Run one pass, and return how much `meter()` grows in each part and in the `WHOLE`."""
    totals: Counter[str] = Counter()

    @contextmanager
    def measured(name: str) -> Iterator[None]:
        before = meter()
        yield
        totals[name] += meter() - before

    with _wrapping_parts(model, measured), measured(WHOLE):
        _to_logits(model, inputs)
    return totals


@contextmanager
def _wrapping_parts(model: nn.Module, context: _PartContext) -> Iterator[None]:
    """Run each outermost call into a part inside `context(name of the part)`.

    Forward hooks would miss calls: mmseg calls a head's `forward` directly, and a part may be a
    ModuleList, which is never called itself.
    """
    inside = False

    def call(name: str, forward: Callable[..., Any], *args: Any, **options: Any) -> Any:
        nonlocal inside
        if inside:
            return forward(*args, **options)
        with context(name):
            inside = True
            result = forward(*args, **options)
            inside = False
        return result

    with ExitStack() as patches:
        for name, part in parts_of(model).items():
            for module in part.modules():
                wrapped = partial(call, name, module.forward)
                patches.enter_context(swapped(module, "forward", wrapped))
        yield
