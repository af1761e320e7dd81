"""Preparing a data set from its makers' files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..datasets.prepare import nyuv2, scannet, sunrgbd
from ..datasets.prepare.writer import require_target, write_dataset
from ..errors import OUT_OF_SPACE, UserError
from ..files.atomic import sole_writer_in

_PLANS: dict[str, Callable[..., Any]] = {
    "nyuv2": nyuv2.plan,
    "sunrgbd": sunrgbd.plan,
    "scannet": scannet.plan,
}


def prepare(
    dataset: str, source: Path, target: Path, *, download: bool = False, **options: Any
) -> dict[str, int]:
    """Convert what `target` still lacks, and return each split's number of frames."""
    request = {"dataset": dataset, **options}
    require_target(target, request)
    if download:
        nyuv2.download(source)
    try:
        with _PLANS[dataset](source, **options) as plan, sole_writer_in(target):
            write_dataset(plan, target, request)
    except OSError as error:
        if error.errno not in OUT_OF_SPACE:
            raise
        raise UserError(
            f"The disk is full, at {error.filename or 'the temporary folder'}. Make room and run "
            "the same command: it goes on where it stopped."
        ) from error
    return {name: len(frames) for name, frames in plan.splits.items()}
