"""The data sets whose classes and splits we know."""

from pathlib import Path

from mmseg.registry import DATASETS

from ..errors import UserError
from ..files.frames import FrameFolder
from .classes import NYUV2, NYUV2_13, ROOMS, SCANNET, SUNRGBD
from .palette import distinct_colours
from .rgbd import RGBDDataset

# Every sixth unbroken run of official training numbers, first and last included: 129 frames. Whole
# runs, because neighbouring numbers show the same room.
VALIDATION_RUNS = (
    (3, 8), (58, 58), (135, 136), (213, 219), (303, 309), (391, 394), (478, 507), (572, 578),
    (639, 643), (682, 685), (729, 730), (824, 832), (920, 925), (978, 990), (1040, 1047),
    (1105, 1105), (1168, 1169), (1221, 1225), (1296, 1296), (1350, 1352), (1415, 1420),
)  # fmt: skip


def _metainfo(classes: tuple[str, ...]) -> dict[str, object]:
    return {"classes": classes, "palette": distinct_colours(len(classes))}


@DATASETS.register_module()
class NYUv2Dataset(RGBDDataset):
    """NYU Depth V2 (Silberman, Hoiem, Kohli and Fergus, ECCV 2012), with 40 classes.

    The splits `fit` and `val` divide the official `train`, and need no list of their own.
    """

    METAINFO = _metainfo(NYUV2)

    def frame_ids(self, colour: FrameFolder) -> list[str]:
        if self.split not in ("fit", "val"):
            return super().frame_ids(colour)
        path = Path(self.data_root, "train.txt")
        ids = [
            frame
            for frame in colour.listed_in(path)
            if _is_held_out(frame) == (self.split == "val")
        ]
        if not ids:
            raise UserError(
                f"{path} lists no frame of the {self.split} split. List all 795 training frames, "
                "by their official numbers."
            )
        return ids


@DATASETS.register_module()
class NYUv2Dataset13(NYUv2Dataset):
    """The same frames and splits, prepared with 13 classes."""

    METAINFO = _metainfo(NYUV2_13)


@DATASETS.register_module()
class SUNRGBDDataset(RGBDDataset):
    """SUN RGB-D (Song, Lichtenberg and Xiao, CVPR 2015): 37 classes, in frames of mixed sizes."""

    METAINFO = _metainfo(SUNRGBD)


@DATASETS.register_module()
class ScanNetDataset(RGBDDataset):
    """ScanNet's 25k frames (Dai et al., CVPR 2017), with 20 classes. `test` has no labels."""

    METAINFO = _metainfo(SCANNET)


@DATASETS.register_module()
class RoomsDataset(RGBDDataset):
    """The demo's generated rooms, with seven classes."""

    METAINFO = _metainfo(ROOMS)


def _is_held_out(frame: str) -> bool:
    return frame.isdecimal() and any(first <= int(frame) <= last for first, last in VALIDATION_RUNS)
