"""Each data set's class names, in the order of their ids."""

# These are the classes of Gupta, Arbeláez and Malik (CVPR 2013), with their spelling.
NYUV2 = (
    "wall", "floor", "cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf",
    "picture", "counter", "blinds", "desk", "shelves", "curtain", "dresser", "pillow", "mirror",
    "floor mat", "clothes", "ceiling", "books", "refridgerator", "television", "paper", "towel",
    "shower curtain", "box", "whiteboard", "person", "night stand", "toilet", "sink", "lamp",
    "bathtub", "bag", "otherstructure", "otherfurniture", "otherprop",
)  # fmt: skip
# These are the classes of Couprie, Farabet, Najman and LeCun (2013).
NYUV2_13 = (
    "bed", "books", "ceiling", "chair", "floor", "furniture", "objects", "picture", "sofa", "table",
    "tv", "wall", "window",
)  # fmt: skip
SUNRGBD = NYUV2[:37]
# ScanNet's files and its benchmark use NYUv2's 40 ids, of which these 20 are scored.
SCANNET_NYU_IDS = (*range(1, 13), 14, 16, 24, 28, 33, 34, 36, 39)
SCANNET = tuple(NYUV2[nyu_id - 1] for nyu_id in SCANNET_NYU_IDS)
ROOMS = ("wall", "floor", "ceiling", "crate", "plate", "dome", "bowl")

CLASSES: dict[str, tuple[str, ...]] = {"nyuv2": NYUV2, "nyuv2-13": NYUV2_13, "sunrgbd": SUNRGBD}
CLASSES |= {"scannet": SCANNET, "rooms": ROOMS}
