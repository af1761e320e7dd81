"""A folder of aligned colour, depth and label images."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.registry import DefaultScope
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from ..errors import UserError
from ..files.frames import FrameFolder, read_list
from ..labels import LabelCoding
from .provenance import require_prepared_for
from .transforms.alignment import check_pipeline

_FOLDERS = {"img_path": "rgb", "depth_path": "depth", "seg_map_path": "label"}


@DATASETS.register_module()
class RGBDDataset(BaseSegDataset):
    """Reads `ROOT/{rgb,depth,label}/ID.ext` for each ID in `ROOT/SPLIT.txt`.

    `data_prefix` renames those folders, and `depth_scale` gives depth's units a metre.
    """

    def __init__(
        self,
        *,
        data_root: str,
        split: str,
        data_prefix: Mapping[str, str] | None = None,
        depth_scale: float | None = None,
        reduce_zero_label: bool = True,
        metainfo: Mapping[str, Any] | None = None,
        pipeline: Sequence[Any] = (),
        indices: int | Sequence[int] | None = None,
        test_mode: bool = False,
        lazy_init: bool = False,
    ) -> None:
        self.split = split
        self.depth_scale = depth_scale
        # In any other scope, `Resize` and `RandomFlip` name mmcv's classes, which skip depth.
        with DefaultScope.overwrite_default_scope("mmseg"):
            super().__init__(
                data_root=str(Path(data_root).expanduser().absolute()),
                data_prefix={**_FOLDERS, **(data_prefix or {})},
                reduce_zero_label=reduce_zero_label,
                metainfo=metainfo,
                pipeline=list(pipeline),
                indices=indices,
                lazy_init=True,
            )
        self.test_mode = test_mode
        if not self.metainfo.get("classes"):
            raise UserError("The data set has no classes. Give it metainfo=dict(classes=[...]).")
        check_pipeline(self.pipeline.transforms)
        if not lazy_init:
            self.full_init()

    def frame_ids(self) -> list[str]:
        return read_list(Path(self.data_root, f"{self.split}.txt"))

    def load_data_list(self) -> list[dict[str, Any]]:
        if not Path(self.data_root).is_dir():
            raise UserError(
                f"The data root {self.data_root} does not exist. Make it with the `prepare` "
                "command, or give --data-root a folder with rgb/, depth/, label/ and split lists."
            )
        require_prepared_for(
            Path(self.data_root), self.METAINFO.get("classes") or self.metainfo["classes"]
        )
        ids = self.frame_ids()
        fix = f"Each frame of the {self.split} split needs colour, depth and a label: add the file"
        fix += ", or take its line out of the split's list."
        paths = {key: FrameFolder(self.data_prefix[key]).paths(ids, fix=fix) for key in _FOLDERS}
        coding = LabelCoding.of(self.metainfo)
        return [
            {
                "frame_id": frame,
                **{key: str(files[row]) for key, files in paths.items()},
                "depth_scale": self.depth_scale,
                "label_coding": coding,
                # For mmseg's own loaders, in a pipeline without depth.
                "label_map": self.label_map,
                "reduce_zero_label": self.reduce_zero_label,
                "seg_fields": [],
            }
            for row, frame in enumerate(ids)
        ]
