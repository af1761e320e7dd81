"""Each data set's class names, in the order of their ids."""

# Gupta, Arbeláez and Malik, CVPR 2013, with their spelling.
NYUV2 = (
    "wall", "floor", "cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf",
    "picture", "counter", "blinds", "desk", "shelves", "curtain", "dresser", "pillow", "mirror",
    "floor mat", "clothes", "ceiling", "books", "refridgerator", "television", "paper", "towel",
    "shower curtain", "box", "whiteboard", "person", "night stand", "toilet", "sink", "lamp",
    "bathtub", "bag", "otherstructure", "otherfurniture", "otherprop",
)  # fmt: skip
ROOMS = ("wall", "floor", "ceiling", "crate", "plate", "dome", "bowl")

CLASSES = {"nyuv2": NYUV2, "rooms": ROOMS}
