"""Size, arithmetic, latency and memory of configs, by SPGNet's protocol (section 4.5)."""

import platform
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from tqdm import trange

from ..datasets.transforms.encode import EncodeDepth
from ..engine.conditions import config_name
from ..errors import UserError
from ..evaluation import costs
from ..files.images import MAX_PIXELS
from ..reporting.costs import PROFILE_FORMAT
from .config import build_dataset, build_model, load_config
from .trained import usable_device

_RUNS = 3
# Passes to warm up, and in each run. The paper's counts would keep a CPU busy for an hour a model.
_ON_A_GPU, _ON_A_CPU = (50, 500), (2, 3)
_PASSES_BY_PART = 20


def profile(
    configs: Sequence[str | Path | Config],
    *,
    size: Sequence[int] = (480, 640),
    device: str | None = None,
    warmup: int | None = None,
    passes: int | None = None,
) -> list[dict[str, Any]]:
    """A row a config. It needs no data and no weights. `size` is height and width."""
    if size[0] * size[1] > MAX_PIXELS:
        raise UserError(f"{size[1]}x{size[0]} is more than {MAX_PIXELS:,} pixels. Lower --size.")
    target = usable_device(device)
    usual = _ON_A_CPU if target.type == "cpu" else _ON_A_GPU
    warmup, passes = usual[0] if warmup is None else warmup, passes or usual[1]
    protocol = {"input_size": list(size), "device": _name_of(target), "runs": _RUNS}
    return [
        {
            "format": PROFILE_FORMAT,
            "config": config_name(cfg),
            **_measure(cfg, example_input(cfg, size).to(target), warmup, passes),
            **protocol,
            "warmup": warmup,
            "passes": passes,
        }
        for cfg in [load_config(config) for config in configs]
    ]


def example_input(cfg: Config, size: Sequence[int]) -> torch.Tensor:
    """(1, 3+D, H, W) noise, with the channels that the config's depth encoding gives."""
    steps = build_dataset(cfg, "test", lazy_init=True).pipeline.transforms
    encodings = (step for step in steps if isinstance(step, EncodeDepth))
    flat_wall = {"depth": np.ones(size, np.float32)}
    channels = 3 + next((step(flat_wall)["depth"].shape[2] for step in encodings), 0)
    return torch.randn(1, channels, *size, generator=torch.Generator().manual_seed(0))


def _measure(cfg: Config, inputs: torch.Tensor, warmup: int, passes: int) -> dict[str, Any]:
    model = build_model(cfg).to(inputs.device)
    rounds = trange(warmup + _RUNS * passes, desc=config_name(cfg), unit="pass", delay=1)
    times = [costs.time_pass(model, inputs) for _ in rounds][warmup:]
    part_times = costs.time_parts(model, inputs, min(passes, _PASSES_BY_PART))
    memory = costs.peak_memory(model, inputs)
    multiply_adds = costs.count_multiply_adds(model, inputs)

    def row(name: str, module: torch.nn.Module, latency: float) -> dict[str, float]:
        return {
            "parameters": costs.count_parameters(module),
            "multiply_adds": multiply_adds[name],
            "latency_ms": latency,
            "peak_memory_mb": memory.get(name, 0) / 1e6,
        }

    modules = {
        name: row(name, part, part_times.get(name, 0))
        for name, part in costs.parts_of(model).items()
        if costs.count_parameters(part) or memory.get(name)  # Not identities.
    }
    whole = row(costs.WHOLE, model, part_times[costs.WHOLE])
    # Mostly the logits' resize to the input's size.
    rest = {key: whole[key] - sum(part[key] for part in modules.values()) for key in whole}
    return {
        **whole,
        "latency_ms": fmean(times),
        "fps": 1000 / fmean(times),
        "run_latencies_ms": np.reshape(times, (_RUNS, -1)).mean(1).tolist(),
        "modules": {**modules, "other": {**rest, "peak_memory_mb": None}},
    }


def _name_of(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "cpu":
        return f"{torch.get_num_threads()} {platform.machine()} CPU threads"
    return device.type
