"""The built-in data sets, whose classes and splits are known."""

from pathlib import Path

from mmseg.registry import DATASETS

from ..errors import UserError
from ..files.frames import FrameFolder
from .classes import NYUV2, NYUV2_13, ROOMS, SCANNET, SUNRGBD
from .palette import distinct_colours
from .rgbd import RGBDDataset

# NYUv2's `val` split is every sixth unbroken run of official training frames, 129 frames in all.
# Each run is (first, last), with both ends included. Whole runs are held out because neighbouring
# frames show the same room.
VALIDATION_RUNS = (
    (3, 8), (58, 58), (135, 136), (213, 219), (303, 309), (391, 394), (478, 507), (572, 578),
    (639, 643), (682, 685), (729, 730), (824, 832), (920, 925), (978, 990), (1040, 1047),
    (1105, 1105), (1168, 1169), (1221, 1225), (1296, 1296), (1350, 1352), (1415, 1420),
)  # fmt: skip


def _metainfo(classes: tuple[str, ...]) -> dict[str, object]:
    return {"classes": classes, "palette": distinct_colours(len(classes))}


@DATASETS.register_module()
class NYUv2Dataset(RGBDDataset):
    """Reads NYU Depth V2 (Silberman, Hoiem, Kohli and Fergus, ECCV 2012), with 40 classes.

    Args:
        data_root: The folder that `prepare nyuv2` wrote.
        split: The official "train" or "test", or "fit" or "val", which divide "train" and need no
            list of their own.
        depth_encoding: The config of the depth encoding. The default is MinMaxDepth.
        crop_size: The height and width for the pipeline's RandomCrop.
        test_size: The height and width for each Resize step that has no scale.
        data_prefix: Other folder names, as in `RGBDDataset`.
        depth_scale: Depth's units per metre. By default integers are millimetres.
        max_depth: The distance in metres past which a reading counts as missing.
        reduce_zero_label: Whether ids count from 1 with 0 as void, as they do in these files.
        metainfo: A subset of the `classes` or another `palette`, in place of the built-in ones.
        pipeline: The transforms. A step that states its own encoding or size keeps it.
        indices: How many frames to keep, or their positions in the split.
        test_mode: Whether to raise, rather than draw again, if the pipeline drops a frame.
        lazy_init: Whether to wait with reading the folders until a frame is asked for.
    """

    METAINFO = _metainfo(NYUV2)

    def frame_ids(self, colour: FrameFolder) -> list[str]:
        """Return the split's frame IDs, taking those of `fit` and `val` from `train.txt`."""
        if self.split not in ("fit", "val"):
            return super().frame_ids(colour)
        path = Path(self.data_root, "train.txt")
        is_val = self.split == "val"
        ids = [frame for frame in colour.listed_in(path) if _is_held_out(frame) == is_val]
        if not ids:
            raise UserError(
                f"{path} lists no frame of the {self.split} split. List all 795 training frames, "
                "by their official numbers."
            )
        return ids


@DATASETS.register_module()
class NYUv2Dataset13(NYUv2Dataset):
    """Reads NYU Depth V2 with 13 classes, in the same frames and splits as `NYUv2Dataset`.

    Args:
        data_root: The folder that `prepare nyuv2` wrote with 13 classes.
        split: The official "train" or "test", or "fit" or "val", which divide "train".
        depth_encoding: The config of the depth encoding. The default is MinMaxDepth.
        crop_size: The height and width for the pipeline's RandomCrop.
        test_size: The height and width for each Resize step that has no scale.
        data_prefix: Other folder names, as in `RGBDDataset`.
        depth_scale: Depth's units per metre. By default integers are millimetres.
        max_depth: The distance in metres past which a reading counts as missing.
        reduce_zero_label: Whether ids count from 1 with 0 as void, as they do in these files.
        metainfo: A subset of the `classes` or another `palette`, in place of the built-in ones.
        pipeline: The transforms. A step that states its own encoding or size keeps it.
        indices: How many frames to keep, or their positions in the split.
        test_mode: Whether to raise, rather than draw again, if the pipeline drops a frame.
        lazy_init: Whether to wait with reading the folders until a frame is asked for.
    """

    METAINFO = _metainfo(NYUV2_13)


@DATASETS.register_module()
class SUNRGBDDataset(RGBDDataset):
    """Reads SUN RGB-D (Song, Lichtenberg and Xiao, CVPR 2015), with 37 classes.

    Its frames differ in size.

    Args:
        data_root: The folder that `prepare sunrgbd` wrote.
        split: The official "train" or "test", or "fit" or "val", the official parts of "train".
        depth_encoding: The config of the depth encoding. The default is MinMaxDepth.
        crop_size: The height and width for the pipeline's RandomCrop.
        test_size: The height and width for each Resize step that has no scale.
        data_prefix: Other folder names, as in `RGBDDataset`.
        depth_scale: Depth's units per metre. By default integers are millimetres.
        max_depth: The distance in metres past which a reading counts as missing.
        reduce_zero_label: Whether ids count from 1 with 0 as void, as they do in these files.
        metainfo: A subset of the `classes` or another `palette`, in place of the built-in ones.
        pipeline: The transforms. A step that states its own encoding or size keeps it.
        indices: How many frames to keep, or their positions in the split.
        test_mode: Whether to raise, rather than draw again, if the pipeline drops a frame.
        lazy_init: Whether to wait with reading the folders until a frame is asked for.
    """

    METAINFO = _metainfo(SUNRGBD)


@DATASETS.register_module()
class ScanNetDataset(RGBDDataset):
    """Reads ScanNet's 25k frames (Dai et al., CVPR 2017), with 20 classes.

    Args:
        data_root: The folder that `prepare scannet` wrote.
        split: "train" or "val". The official "test" split has no labels.
        depth_encoding: The config of the depth encoding. The default is MinMaxDepth.
        crop_size: The height and width for the pipeline's RandomCrop.
        test_size: The height and width for each Resize step that has no scale.
        data_prefix: Other folder names, as in `RGBDDataset`.
        depth_scale: Depth's units per metre. By default integers are millimetres.
        max_depth: The distance in metres past which a reading counts as missing.
        reduce_zero_label: Whether ids count from 1 with 0 as void, as they do in these files.
        metainfo: A subset of the `classes` or another `palette`, in place of the built-in ones.
        pipeline: The transforms. A step that states its own encoding or size keeps it.
        indices: How many frames to keep, or their positions in the split.
        test_mode: Whether to raise, rather than draw again, if the pipeline drops a frame.
        lazy_init: Whether to wait with reading the folders until a frame is asked for.
    """

    METAINFO = _metainfo(SCANNET)


@DATASETS.register_module()
class RoomsDataset(RGBDDataset):
    """Reads the synthetic rooms that the `demo` command generates, with seven classes.

    Args:
        data_root: The folder of generated rooms.
        split: The name of the list of frames, without its `.txt`.
        depth_encoding: The config of the depth encoding. The default is MinMaxDepth.
        crop_size: The height and width for the pipeline's RandomCrop.
        test_size: The height and width for each Resize step that has no scale.
        data_prefix: Other folder names, as in `RGBDDataset`.
        depth_scale: Depth's units per metre. By default integers are millimetres.
        max_depth: The distance in metres past which a reading counts as missing.
        reduce_zero_label: Whether ids count from 1 with 0 as void, as they do in these files.
        metainfo: A subset of the `classes` or another `palette`, in place of the built-in ones.
        pipeline: The transforms. A step that states its own encoding or size keeps it.
        indices: How many frames to keep, or their positions in the split.
        test_mode: Whether to raise, rather than draw again, if the pipeline drops a frame.
        lazy_init: Whether to wait with reading the folders until a frame is asked for.
    """

    METAINFO = _metainfo(ROOMS)


def _is_held_out(frame: str) -> bool:
    return frame.isdecimal() and any(first <= int(frame) <= last for first, last in VALIDATION_RUNS)
