"""Ray-traces small rooms in which three classes differ in shape alone.

A plate, a dome and a bowl each hang on the far wall as a matt disc of a random colour. The dome
bulges and the bowl sinks along the camera's rays, so the colour image is the same for all three.
Axes: x right, y down, z ahead, in metres, with the camera at the origin.
"""

from itertools import count

import numpy as np
from scipy.spatial.transform import Rotation

from ..files.images import image_bytes
from .classes import ROOMS

SHAPE_ONLY_CLASSES = ("plate", "dome", "bowl")

_ID = {name: index + 1 for index, name in enumerate(ROOMS)}
_BULGE = {"plate": 0, "dome": 1, "bowl": -1}


def room_files(splits: dict[str, int], size: tuple[int, int] = (72, 96)) -> dict[str, bytes]:
    """Return the files of a data set of rooms, by their paths inside its folder.

    Args:
        splits: The number of frames in each split.
        size: The frames' height and width.
    """
    files, numbers = {}, count()
    for split, frames in splits.items():
        ids = [f"{next(numbers):04d}" for _ in range(frames)]
        for frame in ids:
            images = render_room(int(frame), size)
            for folder, image in zip(("rgb", "depth", "label"), images, strict=True):
                files[f"{folder}/{frame}.png"] = image_bytes(image, ".png")
        files[f"{split}.txt"] = "".join(f"{frame}\n" for frame in ids).encode()
    return files


def render_room(
    seed: int, size: tuple[int, int], shapes: tuple[str, ...] = SHAPE_ONLY_CLASSES
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Render a random room, and return its uint8 RGB, uint16 millimetres and uint8 label ids.

    Args:
        seed: The seed that determines the room and the camera's pose.
        size: The frame's height and width.
        shapes: The classes from which each of the three discs on the far wall is drawn.
    """
    random = np.random.default_rng(seed)
    rays = _camera_rays(size, random)
    low = random.uniform([-2.4, -1.4, -1], [-1.9, -1.1, -1])
    high = random.uniform([1.9, 1.1, 2.8], [2.4, 1.4, 3.4])

    # Each ray advances 1 along the camera's axis, so its parameter at a hit is the depth there.
    exits = np.maximum(low / rays, high / rays)
    depth, axis = exits.min(-1), exits.argmin(-1)
    floor_or_ceiling = np.where(rays[..., 1] > 0, _ID["floor"], _ID["ceiling"])
    label = np.where(axis == 1, floor_or_ceiling, _ID["wall"])
    colour = random.uniform(0.35, 0.95, (len(ROOMS) + 1, 3))[label]
    colour *= np.array([0.75, 0.9, 1])[axis, None]

    # Three discs hang on the far wall.
    on_wall = rays * depth[..., None]
    for across in (-1.15, 0, 1.15):
        centre = random.uniform([across - 0.08, -0.6], [across + 0.08, 0.1])
        radius = random.uniform(0.36, 0.48)
        inside = 1 - np.square(on_wall[..., :2] - centre).sum(-1) / radius**2
        disc = (axis == 2) & (inside > 0)
        shape = shapes[int(random.random() * len(shapes))]
        depth[disc] -= 0.03 + _BULGE[shape] * radius * np.sqrt(inside[disc])
        colour[disc], label[disc] = random.uniform(0.05, 1, 3), _ID[shape]

    # Two crates stand on the floor.
    for _ in range(2):
        extent = random.uniform(0.35, 0.6, 3)
        corner = random.uniform([-1.5, 0, high[2] - 0.9], [1.0, 0, high[2] - 0.6])
        corner[1] = high[1] - extent[1]
        faces = np.stack([corner / rays, (corner + extent) / rays])
        entries = faces.min(0)
        hit = entries.max(-1) < faces.max(0).min(-1)
        hit &= (entries.max(-1) < depth) | (label != _ID["crate"]) & (axis == 2)
        depth[hit], label[hit] = entries.max(-1)[hit], _ID["crate"]
        shade = np.array([0.6, 1, 0.8])[entries.argmax(-1)[hit], None]
        colour[hit] = random.uniform(0.2, 0.9, 3) * shade

    colour += random.normal(0, 0.02, colour.shape)
    depth += random.normal(0, 0.004, size)
    rgb = (255 * colour.clip(0, 1)).astype(np.uint8)
    return rgb, (1000 * depth).round().astype(np.uint16), label.astype(np.uint8)


def _camera_rays(size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """Return the (H, W, 3) rays of a slightly rotated camera that sees 64 degrees horizontally."""
    height, width = size
    rows, columns = np.indices(size) + 0.5
    focal = 0.8 * width
    rays = np.dstack([(columns - width / 2) / focal, (rows - height / 2) / focal, np.ones(size)])
    angles = random.uniform([-8, -10, -3], [2, 10, 3])
    return rays @ Rotation.from_euler("xyz", angles, degrees=True).as_matrix().T
