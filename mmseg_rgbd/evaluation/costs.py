"""What a forward pass costs, in all and by part: SPGNet's section 4.5."""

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

WHOLE = "whole"

_Watcher = Callable[[str], AbstractContextManager[Any]]


def parts_of(model: nn.Module) -> dict[str, nn.Module]:
    """The blocks of the encoder and the neck, and the heads. A one-stream backbone is one part."""
    parts: dict[str, nn.Module] = {}
    for name, child in model.named_children():
        if name in ("backbone", "neck") and {"rgb", "fuse"} & dict(child.named_children()).keys():
            parts |= {f"{name}.{inner}": part for inner, part in child.named_children()}
        elif name != "data_preprocessor":
            parts[name] = child
    return parts


def count_parameters(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def count_multiply_adds(model: nn.Module, inputs: Tensor) -> Counter[str]:
    """Of convolutions and matrix products, by part and for the WHOLE."""
    # The counter takes fused attention for free, so attention runs as its two products here.
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        return _differences(model, inputs, lambda: counter.get_total_flops() // 2)


def time_parts(model: nn.Module, inputs: Tensor, passes: int) -> dict[str, float]:
    """Mean milliseconds a pass."""
    total: Counter[str] = Counter()
    for _ in range(passes):
        total.update(_differences(model, inputs, partial(_clock, inputs.device)))
    return {name: nanoseconds / passes / 1e6 for name, nanoseconds in total.items()}


def time_pass(model: nn.Module, inputs: Tensor) -> float:
    """Milliseconds, with nothing watching."""
    start = _clock(inputs.device)
    _to_logits(model, inputs)
    return (_clock(inputs.device) - start) / 1e6


def peak_memory(model: nn.Module, inputs: Tensor) -> dict[str, int]:
    """The most bytes that torch has allocated while each part runs, weights and input included."""
    recorder = profile(activities=[ProfilerActivity.CPU], profile_memory=True)
    with recorder, _watching(model, record_function), record_function(WHOLE):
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
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter_ns()


def _differences(model: nn.Module, inputs: Tensor, reading: Callable[[], int]) -> Counter[str]:
    """How far `reading` advances in each part, and in the WHOLE of one pass."""
    totals: Counter[str] = Counter()

    @contextmanager
    def measured(name: str) -> Iterator[None]:
        before = reading()
        yield
        totals[name] += reading() - before

    with _watching(model, measured), measured(WHOLE):
        _to_logits(model, inputs)
    return totals


@contextmanager
def _watching(model: nn.Module, watcher: _Watcher) -> Iterator[None]:
    """Run each outermost call into a part inside `watcher(part)`.

    Hooks would miss calls: mmseg calls a head's `forward` itself, and a part may be a list.
    """
    inside = False

    def call(name: str, forward: Callable[..., Any], *args: Any, **options: Any) -> Any:
        nonlocal inside
        if inside:
            return forward(*args, **options)
        with watcher(name):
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
