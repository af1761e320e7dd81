"""The `profile` command, which follows SPGNet's protocol (section 4.5)."""

import platform
from collections.abc import Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from tqdm import tqdm

from ..checkpoints.conditions import model_name
from ..checkpoints.loader import model_config, size_limit
from ..checkpoints.resolver import ModelSource, names_a_model, resolve_weights
from ..config import build_dataset, build_model
from ..datasets.transforms.encode import EncodeDepth
from ..errors import UserError
from ..evaluation import costs
from ..files.images import MAX_PIXELS
from ..inference.devices import usable_device
from ..inference.fast.segmentor import optimize_for_inference
from ..reporting.costs import PROFILE_FORMAT, cost_tables
from ..reporting.formats import as_text

_RUNS = 3
# Passes to warm up, and in each run. The paper's counts would keep a CPU busy for an hour a model.
_ON_A_GPU, _ON_A_CPU = (50, 500), (2, 3)
_PASSES_BY_PART = 20


def profile(
    models: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    size: Sequence[int] = (480, 640),
    device: str | None = None,
    warmup: int | None = None,
    passes: int | None = None,
    plain: bool = False,
) -> list[dict[str, Any]]:
    """Measure parameters, multiply-adds, latency and memory, and return a row for each model.

    It needs no data and no weights. Parameters are counted as training has them.

    Args:
        models: Configs, shipped models, model files or work folders.
        options: Settings to change in the config, by dotted key.
        size: The input's height and width.
        device: Where the models run. The default is a GPU if there is one.
        warmup: The passes before timing. The default is 50, or 2 on a CPU.
        passes: The passes in each of three timed runs. The default is 500, or 3 on a CPU.
        plain: Whether to time each model as it is written, without `optimize_for_inference`.
    """
    if size[0] * size[1] > MAX_PIXELS:
        raise UserError(f"{size[1]}x{size[0]} is more than {MAX_PIXELS:,} pixels. Lower --size.")
    target = usable_device(device)
    usual = _ON_A_CPU if target.type == "cpu" else _ON_A_GPU
    warmup, passes = usual[0] if warmup is None else warmup, passes or usual[1]
    cfgs, cases, sizes = [], [], []
    for name in (name for name in models if not str(name).endswith(".pth")):  # Weights cost alike.
        source = resolve_weights(name) if names_a_model(name) else ModelSource("", name)
        cfgs.append(cfg := model_config(source, options))
        with size_limit(source):
            model = build_model(cfg).to(target)
        cases.append((model, example_input(cfg, size).to(target)))
        sizes.append(_parameters(model))
        if not plain:
            optimize_for_inference(model, onednn=cfg.get("onednn", True), inplace=True)
    if not cases:
        raise UserError("Name a config or a model to profile.")
    latencies = _time_runs(cases, warmup, passes)
    method = {"input_size": list(size), "device": _name_of(target), "optimised": not plain}
    method |= {"format": PROFILE_FORMAT, "warmup": warmup, "passes": passes}
    rows = []
    for place, runs in enumerate(tqdm(latencies, "By module", delay=1)):
        measured = _measure(*cases[place], sizes[place], min(passes, _PASSES_BY_PART))
        times = {"latency_ms": fmean(runs), "fps": 1000 / fmean(runs), "run_latencies_ms": runs}
        rows.append({"config": model_name(cfgs[place], {}), **measured, **times, **method})
    print("\n\n".join(map(as_text, reversed(cost_tables(rows)))))
    return rows


def example_input(cfg: Config, size: Sequence[int]) -> torch.Tensor:
    """Return (1, 3+D, H, W) noise, with as many channels as the config's depth encoding gives.

    Args:
        cfg: The config.
        size: The height and width.
    """
    steps = build_dataset(cfg, "test", lazy_init=True).pipeline.transforms
    encodings = (step for step in steps if isinstance(step, EncodeDepth))
    flat_wall = {"depth": np.ones(size, np.float32)}
    channels = 3 + next((step(flat_wall)["depth"].shape[2] for step in encodings), 0)
    return torch.randn(1, channels, *size, generator=torch.Generator().manual_seed(0))


def _time_runs(cases: Sequence[Any], warmup: int, passes: int) -> list[list[float]]:
    """Return each model's mean milliseconds in each run. They take turns, so drift hits all."""
    latencies: list[list[float]] = [[] for _ in cases]
    for case, _ in tqdm(list(product(cases, range(warmup))), "Warming up", delay=1):
        costs.time_pass(*case)
    for _, index in tqdm(list(product(range(_RUNS), range(len(cases)))), "Timing", delay=1):
        latencies[index].append(fmean(costs.time_pass(*cases[index]) for _ in range(passes)))
    return latencies


def _parameters(model: torch.nn.Module) -> dict[str, int]:
    """Count parameters by part. Weights that two parts share count for the first."""
    weights = dict(model.named_parameters())
    counts = {costs.WHOLE: costs.count_parameters(model)}
    for part in costs.parts_of(model):
        counts[part] = sum(w.numel() for name, w in weights.items() if name.startswith(f"{part}."))
    return counts


def _measure(
    model: torch.nn.Module, inputs: torch.Tensor, parameters: dict[str, int], passes: int
) -> dict[str, Any]:
    part_times = costs.time_parts(model, inputs, passes)
    memory = costs.peak_memory(model, inputs)
    multiply_adds = costs.count_multiply_adds(model, inputs)

    def row(name: str, latency: float) -> dict[str, float]:
        return {
            "parameters": parameters[name],
            "multiply_adds": multiply_adds[name],
            "latency_ms": latency,
            "peak_memory_mb": memory.get(name, 0) / 1e6,
        }

    modules = {
        name: row(name, part_times.get(name, 0))
        for name in costs.parts_of(model)
        if parameters[name] or memory.get(name)  # Not identities.
    }
    whole = row(costs.WHOLE, part_times[costs.WHOLE])
    # Mostly the logits' resize to the input's size.
    rest = {key: whole[key] - sum(part[key] for part in modules.values()) for key in whole}
    return {**whole, "modules": {**modules, "other": {**rest, "peak_memory_mb": None}}}


def _name_of(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "cpu":
        return f"{torch.get_num_threads()} {platform.machine()} CPU threads"
    return device.type
