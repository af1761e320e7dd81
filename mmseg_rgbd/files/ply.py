"""Point clouds as binary PLY."""

from pathlib import Path

import numpy as np

from .atomic import write_bytes

_TYPES = {"<f4": "float", "|u1": "uchar"}


def write_ply(path: Path, points: np.ndarray) -> None:
    """Write a point cloud as a binary little-endian PLY file.

    Args:
        path: The file.
        points: A structured array of float32 and uint8 fields, with one element for each point.
            Each field becomes a property of the vertices.
    """
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
    for name, kind, *_ in points.dtype.descr:
        if isinstance(kind, str):
            header += f"property {_TYPES[kind]} {name}\n"
    write_bytes(path, f"{header}end_header\n".encode() + points.tobytes())
