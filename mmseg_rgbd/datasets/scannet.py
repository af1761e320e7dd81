"""ScanNet's 25k frames (Dai and others, CVPR 2017)."""

from mmseg.registry import DATASETS

from .classes import SCANNET
from .palette import distinct_colours
from .rgbd import RGBDDataset


@DATASETS.register_module()
class ScanNetDataset(RGBDDataset):
    """The benchmark's 20 classes. Its `test` split has no labels: score on `val`."""

    METAINFO = {"classes": SCANNET, "palette": distinct_colours(len(SCANNET))}
