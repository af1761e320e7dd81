"""Interleaved timing, printed as rows of a Markdown table."""

import os
import platform
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

Work = Callable[[int], Any]
HEADING = """\
| Work | Baseline (ms) | Ours (ms) | Ratio | Its quartiles | Checked |
|---|--:|--:|--:|---|---|"""


def use_cores(count: int) -> str:
    """Hold this process and its children to so many, and describe the machine."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
    os.environ.update(OMP_NUM_THREADS=str(count), KINETO_LOG_LEVEL="6")
    torch.set_num_threads(count)
    cv2.setNumThreads(0)  # As MMEngine sets it.
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    return (
        f"{next(names, platform.machine())} with {torch.backends.cpu.get_cpu_capability()}, "
        f"{count} of its cores; {gpu}; Python {platform.python_version()}, torch {version('torch')}"
    )


def compare(
    title: str, baseline: Work, ours: Work, rounds: int, checked: str | Callable[[], str] = ""
) -> None:
    """Each gets the round's number. The ratio is of their medians, and its quartiles by round."""
    seconds = np.array(
        [[_timed(work, index) for work in (baseline, ours)] for index in range(rounds)]
    )
    theirs_ms, ours_ms = 1000 * np.median(seconds, 0)
    low, high = np.percentile(seconds[:, 0] / seconds[:, 1], [25, 75])
    cells = f"{theirs_ms:,.1f} | {ours_ms:,.1f} | {theirs_ms / ours_ms:.2f}× | {low:.2f}–{high:.2f}"
    print(f"| {title} | {cells} | {checked() if callable(checked) else checked} |", flush=True)


def require_close(ours: torch.Tensor, expected: torch.Tensor, tolerance: float = 1e-4) -> str:
    error = ((ours - expected).abs().max() / (expected.max() - expected.min())).item()
    if not error <= tolerance:
        raise SystemExit(f"The outputs differ by {error:.0e} of their range.")
    return f"logits within {error:.0e}"


def _timed(work: Work, index: int) -> float:
    np.random.seed(index)
    start = time.perf_counter()
    work(index)
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start
