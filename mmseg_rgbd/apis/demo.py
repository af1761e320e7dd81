"""The `demo` command: what depth adds, shown on generated rooms."""

from pathlib import Path
from typing import Any

import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner
from prettytable import PrettyTable
from tqdm import tqdm

from ..config import config_path, load_config, set_data_root
from ..datasets.room_generator import SHAPE_ONLY_CLASSES, room_files
from ..engine.edits import prepare_run
from ..engine.runner import RGBDRunner
from ..evaluation.scores import SCORE_NAMES
from ..files.depth import read_pair
from ..files.frames import read_list
from ..files.images import image_bytes, read_label
from ..files.results import ResultsFolder
from ..inference.inferencer import RGBDInferencer
from ..reporting.drawing import paint_depth, paint_labels, panel_row, with_legend

_CONFIGS = {"RGB-D": "spgnet_rooms", "RGB only": "spgnet_rooms_rgb_only"}
_SPLITS = {"train": 240, "test": 60}
_PICTURED = 4


class _ProgressBar(Hook):
    def __init__(self, title: str) -> None:
        self.title = title

    def before_train(self, runner: Runner) -> None:
        self.bar = tqdm(desc=self.title, total=runner.max_iters, initial=runner.iter, mininterval=1)

    def after_train_iter(self, runner: Runner, **_: Any) -> None:
        self.bar.update()

    def after_train(self, runner: Runner) -> None:
        self.bar.close()


def demo(out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Train an RGB-D model and its RGB-only twin on generated rooms, and return their scores.

    Args:
        out: The folder for the rooms, the runs and the picture. A stopped demo goes on in it.
        overwrite: Whether files that other work made may be replaced.
    """
    rooms, reports, models = out / "rooms", {}, {}
    with ResultsFolder(out, "demo", {}, overwrite) as folder:
        if not folder.holds("rooms/test.txt", ""):
            print(f"Generating {sum(_SPLITS.values())} rooms in {rooms}")
            folder.write({f"rooms/{name}": file for name, file in room_files(_SPLITS).items()})
        for title, name in _CONFIGS.items():
            cfg = load_config(config_path(name), {"log_level": "ERROR", "resume": True})
            prepare_run(cfg, out / name)
            set_data_root(cfg, rooms)
            runner = RGBDRunner.from_cfg(cfg)
            runner.register_hook(_ProgressBar(f"Training {title}"))
            runner.train()
            runner.test()
            reports[title] = runner.test_evaluator.metrics[0].report
            models[title] = RGBDInferencer(model=out / name)
        folder.write({"demo.png": image_bytes(_picture(rooms, models), ".png")})
    print(_table(reports))
    print(f"Only depth tells plates, domes and bowls apart. See {out / 'demo.png'}")
    return {**reports["RGB-D"], "rgb_only": reports["RGB only"]}


def _table(reports: dict[str, dict[str, Any]]) -> PrettyTable:
    shapes = [f"{name} IoU" for name in SHAPE_ONLY_CLASSES]
    table = PrettyTable(["Model", *SCORE_NAMES, *shapes], align="r", float_format=".1")
    for title, report in reports.items():
        iou = dict(zip(report["classes"], report["per_class"]["IoU"], strict=True))
        table.add_row([title, *map(report.get, SCORE_NAMES), *map(iou.get, SHAPE_ONLY_CLASSES)])
    return table


def _picture(rooms: Path, models: dict[str, RGBDInferencer]) -> np.ndarray:
    first = models["RGB-D"]
    rows, truths = [], []
    for frame in read_list(rooms / "test.txt")[:_PICTURED]:
        rgb, depth, label = (rooms / kind / f"{frame}.png" for kind in ("rgb", "depth", "label"))
        colour, metres = read_pair(rgb, depth)
        truths.append(first.coding.to_indices(read_label(label), label))
        maps = {"Truth": truths[-1]}
        maps |= {title: model(colour, metres).indices for title, model in models.items()}
        panels = {title: paint_labels(indices, first.palette) for title, indices in maps.items()}
        rows.append(panel_row({"RGB": colour, "Depth": paint_depth(metres), **panels}, 144))
    return with_legend(np.vstack(rows), truths, first.classes, first.palette)
