"""The `prepare` command."""

from pathlib import Path
from typing import Any

from ..datasets.prepare import nyuv2, scannet, sunrgbd
from ..datasets.prepare.writer import require_target, write_dataset
from ..files.atomic import sole_writer_in

_PLANS: dict[str, Any] = {"nyuv2": nyuv2.plan, "sunrgbd": sunrgbd.plan, "scannet": scannet.plan}


def prepare(
    dataset: str, source: Path, target: Path, *, download: bool = False, **options: Any
) -> None:
    """Convert a data set's official files to our layout, going on from where it was stopped.

    Args:
        dataset: "nyuv2", "sunrgbd" or "scannet".
        source: The folder with the official files.
        target: The data set's new folder.
        download: Whether to fetch NYUv2's file into `source` first.
        **options: The converter's `raw_depth` and `classes`.
    """
    request = {"dataset": dataset, **options}
    require_target(target, request)
    if download:
        nyuv2.download(source)
    with _PLANS[dataset](source, **options) as plan, sole_writer_in(target):
        write_dataset(plan, target, request)
    counts = (f"{len(frames)} {name}" for name, frames in plan.splits.items())
    print(f"{target} is ready: {', '.join(counts)}")
