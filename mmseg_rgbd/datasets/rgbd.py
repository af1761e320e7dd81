"""A folder of aligned colour, depth and label images."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from ..errors import UserError
from ..files.camera import Cameras
from ..files.depth import MAX_DEPTH, DepthFormat
from ..files.frames import FrameFolder
from ..files.labels import LabelCoding
from ..internals.mmengine_parts import mmseg_scope
from .named_settings import filled_pipeline
from .provenance import require_prepared_for
from .transforms.alignment import check_pipeline, picture_channels

FOLDERS = {"img_path": "rgb", "depth_path": "depth", "seg_map_path": "label"}


@DATASETS.register_module()
class RGBDDataset(BaseSegDataset):
    """Reads `ROOT/{rgb,depth,label}/ID.ext` for each ID in `ROOT/SPLIT.txt`.

    Args:
        data_root: The data set's folder.
        split: The name of the list of frames, without its `.txt`.
        depth_encoding: The config of the depth encoding, for the pipeline's EncodeDepth step. The
            default is MinMaxDepth.
        crop_size: The height and width for the pipeline's RandomCrop. Smaller frames are padded to
            it, unless the data preprocessor has a size of its own.
        test_size: The height and width for each Resize step that has no scale.
        data_prefix: Other folder names, under the keys `img_path`, `depth_path` and
            `seg_map_path`.
        depth_scale: Depth's units per metre. By default integers are millimetres, and floats are
            metres.
        max_depth: The distance in metres past which a reading counts as missing.
        reduce_zero_label: If True, ids count from 1 and 0 is void. If False, they count from 0 and
            255 is void.
        metainfo: The `classes`, in the order of their ids, and optionally a `palette`.
        pipeline: The transforms. A step that states its own encoding or size keeps it.
        indices: How many frames to keep, or their positions in the split.
        test_mode: Whether to raise, rather than draw again, if the pipeline drops a frame.
        lazy_init: Whether to wait with reading the folders until a frame is asked for.
    """

    def __init__(
        self,
        *,
        data_root: str,
        split: str,
        depth_encoding: Mapping[str, Any] | None = None,
        crop_size: Sequence[int] | None = None,
        test_size: Sequence[int] | None = None,
        data_prefix: Mapping[str, str] | None = None,
        depth_scale: float | None = None,
        max_depth: float = MAX_DEPTH,
        reduce_zero_label: bool = True,
        metainfo: Mapping[str, Any] | None = None,
        pipeline: Sequence[Any] = (),
        indices: int | Sequence[int] | None = None,
        test_mode: bool = False,
        lazy_init: bool = False,
    ) -> None:
        self.split = split
        # In any other scope, `Resize` and `RandomFlip` name mmcv's classes, which skip depth.
        with mmseg_scope():
            super().__init__(
                data_root=str(Path(data_root).expanduser().absolute()),
                data_prefix={**FOLDERS, **(data_prefix or {})},
                reduce_zero_label=reduce_zero_label,
                metainfo=metainfo,
                pipeline=filled_pipeline(pipeline, depth_encoding, crop_size, test_size),
                indices=indices,
                lazy_init=True,
                serialize_data=False,  # It would run the garbage collector over the whole process.
            )
        self.test_mode = test_mode
        if not self.metainfo.get("classes"):
            raise UserError("The data set has no classes. Give it metainfo=dict(classes=[...]).")
        check_pipeline(self.pipeline.transforms)
        channels = picture_channels(self.pipeline.transforms)
        self.depth_format = DepthFormat(depth_scale, max_depth, channels)
        if not lazy_init:
            self.full_init()

    def frame_ids(self, colour: FrameFolder) -> list[str]:
        """Return the IDs of the split's frames, matched against the files in the colour folder."""
        return colour.listed_in(Path(self.data_root, f"{self.split}.txt"))

    def load_data_list(self) -> list[dict[str, Any]]:
        """Return the pipeline's input for each frame: its paths, and how to read its files."""
        root = Path(self.data_root)
        if not root.is_dir():
            raise UserError(
                f"The data root {self.data_root} does not exist. Make it with the `prepare` "
                "command, or give --data-root a folder with rgb/, depth/, label/ and split lists."
            )
        require_prepared_for(root, self.METAINFO.get("classes") or self.metainfo["classes"])
        folders = {key: FrameFolder(self.data_prefix[key]) for key in FOLDERS}
        ids, cameras = self.frame_ids(folders["img_path"]), Cameras(self.data_root)
        fix = f"Each frame of the {self.split} split needs colour, depth and a label: add the file"
        fix += ", or take its line out of the split's list."
        paths = {key: folder.paths(ids, fix=fix) for key, folder in folders.items()}
        coding = LabelCoding.of(self.metainfo)
        return [
            {
                "frame_id": frame,
                **{key: str(files[row]) for key, files in paths.items()},
                "depth_format": self.depth_format,
                "intrinsics": cameras.of(frame),
                "label_coding": coding,
                # mmseg's own loaders read these three, in a pipeline without depth.
                "label_map": self.label_map,
                "reduce_zero_label": self.reduce_zero_label,
                "seg_fields": [],
            }
            for row, frame in enumerate(ids)
        ]
