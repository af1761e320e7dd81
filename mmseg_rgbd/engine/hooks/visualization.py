"""Draws colour, depth, truth and prediction during validation and testing."""

from typing import Any

import mmcv
import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from mmseg.structures import SegDataSample

from ...files.depth import DepthFormat, read_depth
from ...files.frames import frame_id, result_path
from ...files.images import read_colour, write_image
from ...reporting.drawing import paint_depth, paint_labels, panel_row, with_legend

_PANEL_HEIGHT = 360


@HOOKS.register_module()
class RGBDVisualizationHook(Hook):
    """Draws scored frames: their colour, depth, truth and prediction side by side.

    Args:
        draw: Whether to draw at all.
        interval: The first batch is drawn, and then one in so many.
        out_dir: If given, pictures go to `out_dir/ID.jpg`, and not to the visualiser's back ends.
        show: Whether to show each picture in a window too.
        wait_time: The seconds for which that window stays.
    """

    def __init__(
        self,
        *,
        draw: bool = True,
        interval: int = 50,
        out_dir: str | None = None,
        show: bool = False,
        wait_time: float = 2.0,
    ) -> None:
        self.draw, self.interval, self.out_dir = draw, interval, out_dir
        self.show, self.wait_time = show, wait_time

    def after_val_iter(self, runner: Runner, batch_idx: int, outputs: Any = (), **_: Any) -> None:
        self._draw_batch(runner, batch_idx, outputs, "val")

    def after_test_iter(self, runner: Runner, batch_idx: int, outputs: Any = (), **_: Any) -> None:
        self._draw_batch(runner, batch_idx, outputs, "test")

    def _draw_batch(self, runner: Runner, batch_idx: int, outputs: Any, mode: str) -> None:
        if not self.draw or batch_idx % self.interval:
            return
        loader = runner.val_dataloader if mode == "val" else runner.test_dataloader
        for sample in outputs:
            picture = _draw(sample, loader.dataset.metainfo)
            if self.out_dir:
                write_image(result_path(sample, self.out_dir, ".jpg"), picture)
            else:
                name = f"{mode}_{frame_id(sample).replace('/', '_')}"
                runner.visualizer.add_image(name, picture, runner.iter if mode == "val" else 0)
            if self.show:
                mmcv.imshow(picture[..., ::-1], "mmseg_rgbd", round(1000 * self.wait_time))


def _draw(sample: SegDataSample, metainfo: dict[str, Any]) -> np.ndarray:
    panels = {"RGB": read_colour(sample.img_path)}
    if "depth_path" in sample:
        form = sample.get("depth_format", DepthFormat())
        panels["Depth"] = paint_depth(read_depth(sample.depth_path, form, sample.img_path))
    maps = {
        title: sample.get(key).data[0].long().cpu().numpy()
        for title, key in (("Truth", "gt_sem_seg"), ("Prediction", "pred_sem_seg"))
        if key in sample
    }
    panels |= {title: paint_labels(labels, metainfo["palette"]) for title, labels in maps.items()}
    row = panel_row(panels, _PANEL_HEIGHT)
    return with_legend(row, list(maps.values()), metainfo["classes"], metainfo["palette"])
