"""The generated rooms of the demo."""

from mmseg.registry import DATASETS

from .classes import ROOMS
from .palette import distinct_colours
from .rgbd import RGBDDataset


@DATASETS.register_module()
class RoomsDataset(RGBDDataset):
    """Reads what `room_generator.write_rooms` wrote."""

    METAINFO = {"classes": ROOMS, "palette": distinct_colours(len(ROOMS))}
