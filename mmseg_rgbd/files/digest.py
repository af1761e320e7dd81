"""Hashes of files, tensors and settings."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def digest_of(tensors: Iterable[Any], about: object = "") -> str:
    """Return the SHA-256 of some tensors, each taken as float32.

    Args:
        tensors: The tensors, in order.
        about: Anything else to include, as text.
    """
    digest = hashlib.sha256(str(about).encode())
    for tensor in tensors:
        digest.update(tensor.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()


def file_digest(path: str | Path) -> str:
    """Return the SHA-256 of a file of any size.

    Args:
        path: The file.
    """
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while piece := file.read(2**20):
            digest.update(piece)
    return digest.hexdigest()


def settings_digest(settings: object) -> str:
    """Return a short hash of plain data, whatever the order of its keys.

    Args:
        settings: The data. Anything that JSON lacks, such as a path, is taken as text.
    """
    return digest_of([], json.dumps(settings, sort_keys=True, default=str))[:16]
