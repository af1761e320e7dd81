"""Point clouds as binary PLY."""

from pathlib import Path

import numpy as np

from .atomic import write_bytes

_TYPES = {"<f4": "float", "|u1": "uchar"}


def write_ply(path: Path, points: np.ndarray) -> None:
    """Each field of the structured array becomes a property of the vertices."""
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(points)}",
        *(
            f"property {_TYPES[kind]} {name}"
            for name, kind, *_ in points.dtype.descr
            if isinstance(kind, str)
        ),
        "end_header\n",
    ]
    write_bytes(path, "\n".join(header).encode() + points.tobytes())
