"""The tables of `profile`: SPGNet's Tables 6 and 7."""

from collections.abc import Mapping, Sequence
from typing import Any

from .blocks import Cell, Table, mean_and_deviation, number
from .statistics import Sample

PROFILE_FORMAT = 1

# Key -> its column's title, its unit, and the digits shown.
_COLUMNS = {
    "parameters": ("Parameters (M)", 1e6, 2),
    "multiply_adds": ("Multiply-adds (G)", 1e9, 2),
    "latency_ms": ("Latency (ms)", 1, 1),
    "peak_memory_mb": ("Peak memory (MB)", 1, 0),
}


def cost_tables(
    rows: Sequence[Mapping[str, Any]],
    suffix: str = "",
    scores: Mapping[str, Sequence[Cell]] | None = None,
) -> tuple[Table, Table]:
    """Return two tables of size, speed and memory: one by model, and one by module.

    Args:
        rows: The rows that `profile` returns, one for each config.
        suffix: Text to append to the tables' file names.
        scores: Further columns for the first table, by title, each with one cell for each row.
    """
    titles, scores, first = [title for title, *_ in _COLUMNS.values()], scores or {}, rows[0]
    models = [
        [row["config"], *_cells(row), number(row["fps"]), *(cells[i] for cells in scores.values())]
        for i, row in enumerate(rows)
    ]
    modules = [
        [row["config"], name, *_cells(costs)]
        for row in rows
        for name, costs in row["modules"].items()
    ]
    height, width = first["input_size"]
    note = (
        f"One {width}×{height} frame to full-size logits, in float32, on {first['device']}. "
        f"Latency is the mean ± deviation of three runs of {first['passes']} passes, after "
        f"{first['warmup']} to warm up. Multiply-adds include attention, and "
        "memory the weights."
    )
    module_note = (
        "From separate passes, so the times need not add up to the model's. Memory is the most "
        "that is in use while the module runs, so it does not add up either."
    )
    columns = ["Config", *titles, "FPS", *scores]
    return (
        Table(f"costs{suffix}", "Size and speed", columns, models, note),
        Table(f"modules{suffix}", "By module", ["Config", "Module", *titles], modules, module_note),
    )


def _cells(costs: Mapping[str, Any]) -> list[Cell]:
    cells = {
        key: number(costs[key] and costs[key] / unit, digits)
        for key, (_, unit, digits) in _COLUMNS.items()
    }
    if runs := costs.get("run_latencies_ms"):
        cells["latency_ms"] = mean_and_deviation(Sample.of(runs), 1)
    return list(cells.values())
