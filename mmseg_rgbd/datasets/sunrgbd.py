"""SUN RGB-D (Song, Lichtenberg and Xiao, CVPR 2015)."""

from mmseg.registry import DATASETS

from .classes import SUNRGBD
from .palette import distinct_colours
from .rgbd import RGBDDataset


@DATASETS.register_module()
class SUNRGBDDataset(RGBDDataset):
    """37 classes, in frames of mixed sizes."""

    METAINFO = {"classes": SUNRGBD, "palette": distinct_colours(len(SUNRGBD))}
