"""The `explain` command: what models predict and attend to, as in SPGNet's Figures 6 to 10."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dataset import pseudo_collate
from torch import Tensor, nn
from tqdm import tqdm

from ..errors import UserError, first_few
from ..files.images import image_bytes, read_label
from ..files.results import ResultsFolder
from ..inference.trained import TrainedModel, describe_models, load_models
from ..interfaces import Explainable
from ..layers.resize import resize_to
from ..reporting import drawing
from ..reporting.blocks import Table, number
from ..reporting.drawing import paint_depth, paint_heat, paint_labels, panel_row, stacked
from ..reporting.formats import as_csv

_PANEL_HEIGHT = 240
_SPREAD_FRAMES = 4


def explain(
    models: Sequence[Any],
    out: Path,
    *,
    frames: Sequence[str] = (),
    worst: int = 4,
    options: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    **loading: Any,
) -> list[str]:
    """Draw models side by side with their inner maps, and return the IDs of their worst frames.

    Args:
        models: For each model its shipped name, model file or work folder, or a config and then its
            checkpoint.
        out: The folder for the pictures.
        frames: The IDs to draw. The default is four from across the test split.
        worst: How many of the frames with the most wrong pixels, over all the models, to draw too.
        options: Settings to change in the config, by dotted key.
        overwrite: Whether files that other work made may be replaced.
        **loading: The `encoder`, `data_root` and `device` of `load_model`.
    """
    named = load_models(models, options, **loading)
    first = next(iter(named.values()))
    if unknown := [frame for frame in frames if frame not in first.frame_ids]:
        ids = first_few(first.frame_ids)
        raise UserError(f"The test split has no frame {first_few(unknown)}. Its IDs are {ids}.")
    spread = np.linspace(0, len(first.frame_ids) - 1, _SPREAD_FRAMES).astype(int)
    chosen = list(dict.fromkeys(frames or [first.frame_ids[index] for index in spread]))
    work = describe_models(named)
    with ResultsFolder(out, "explain", work, overwrite, ", ".join(named)) as folder:
        folder.claim({"compare.png": ""})  # A refusal should not wait for the scores.
        for model in named.values():
            model.optimise()
        hardest = _rank_frames(named, first.frame_ids, folder)[:worst] if worst else []
        rows, maps = {}, {}
        for frame in tqdm(dict.fromkeys([*chosen, *hardest]), "Drawing", unit="frame", delay=1):
            rows[frame], maps[frame], inner = _draw(named, frame)
            for name, sheet in inner.items():
                folder.write({f"maps/{name}/{frame}.png": image_bytes(sheet, ".png")})
        for name, shown in ("compare", chosen), ("worst", hardest):
            if shown:
                seen = [labels for frame in shown for labels in maps[frame]]
                sheet = stacked([rows[frame] for frame in shown])
                key = first.classes, first.palette
                sheet = drawing.with_legend(sheet, seen, *key, panel_rows=len(shown))
                folder.write({f"{name}.png": image_bytes(sheet, ".png")})
    print(f"The worst frames: {', '.join(hardest) or 'not searched'}. Wrote the pictures in {out}")
    return hardest


@torch.inference_mode()
def inner_maps(model: nn.Module, prepared: Mapping[str, Any]) -> dict[str, dict[str, np.ndarray]]:
    """Return each explained map's mean over its channels, at the input's size, by title and block.

    Args:
        model: The segmentor.
        prepared: One frame, as the test pipeline gives it.
    """
    segmentor: Any = model
    inputs = segmentor.data_preprocessor(pseudo_collate([prepared]))["inputs"]
    height, width = prepared["inputs"].shape[1:]  # Padding lies below and to the right.
    found: dict[str, dict[str, np.ndarray]] = {}

    def keep(title: str, block: str, module: nn.Module, _: Any, output: Tensor) -> None:
        mean = resize_to(output.mean(1, keepdim=True), inputs.shape[2:])
        found.setdefault(title, {})[block] = mean[0, 0, :height, :width].cpu().numpy()

    with ExitStack() as hooks:
        blocks = [(n, m) for n, m in segmentor.named_modules() if isinstance(m, Explainable)]
        for name, block in blocks:
            for title, module in block.explained_maps().items():
                hooks.enter_context(module.register_forward_hook(partial(keep, title, name)))
        if blocks:
            segmentor.extract_feat(inputs)  # The whole frame, even if it is scored in windows.
    return found


def _rank_frames(
    models: Mapping[str, TrainedModel], ids: Sequence[str], folder: ResultsFolder
) -> list[str]:
    wrong: dict[str, list[float]] = {}
    for name, model in models.items():
        metric = model.metric()
        for index in tqdm(range(len(ids)), name, unit="frame", delay=1):
            frame = model.frame(index)
            (sample,) = model.predict([model.prepare(frame)])
            if (counts := metric.count(sample)).counts.size:  # Or no pixel has a label.
                error = 100 - metric.scores([counts]).summary()["OA"]
                wrong.setdefault(frame["frame_id"], []).append(error)
    ranked = sorted(wrong, key=lambda frame: -sum(wrong[frame]))
    columns = ["Frame", *(f"{name} wrong pixels (%)" for name in models)]
    if rows := [[frame, *map(number, wrong[frame])] for frame in ranked]:
        folder.write({"frames.csv": as_csv(Table("frames", "", columns, rows)).encode()})
    return ranked


def _draw(
    models: Mapping[str, TrainedModel], frame: str
) -> tuple[np.ndarray, list[np.ndarray], dict[str, np.ndarray]]:
    """Return a frame's row of panels, the label maps in it, and each model's inner maps."""
    labels, inner = {}, {}
    for name, model in models.items():
        info = model.dataset.get_data_info(model.frame_ids.index(frame))
        loaded = model.load(info)
        colour, metres = loaded["img"][..., ::-1], loaded["depth"]
        prepared = model.prepare(loaded)
        (sample,) = model.predict([prepared])
        labels[name] = sample.pred_sem_seg.data[0].cpu().numpy()
        sensed = {f"RGB, {frame}": colour, "Depth": paint_depth(metres)}
        if maps := inner_maps(model.model, prepared):
            rows = [_heat_row(title, by_block) for title, by_block in maps.items()]
            inner[name] = stacked([panel_row(sensed, _PANEL_HEIGHT), *rows])
    path = info["seg_map_path"]
    labels = {"Truth": info["label_coding"].to_indices(read_label(path), path), **labels}
    panels = {title: paint_labels(indices, model.palette) for title, indices in labels.items()}
    return panel_row(sensed | panels, _PANEL_HEIGHT), list(labels.values()), inner


def _heat_row(title: str, maps: Mapping[str, np.ndarray]) -> np.ndarray:
    panels = {}
    for stage, values in enumerate(maps.values(), 1):
        low, high = np.percentile(values, [1, 99])  # As Figure 9 scales each map.
        panels[f"{title}, stage {stage}: {low:.2f} to {high:.2f}"] = paint_heat(values, low, high)
    return panel_row(panels, _PANEL_HEIGHT)
