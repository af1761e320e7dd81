"""Segmenting files and folders."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from ..errors import UserError
from ..files.atomic import require_not_an_input
from ..files.frames import FrameFolder
from ..files.images import write_image


class Job(NamedTuple):
    rgb: Path
    depth: Path
    labels: Path
    overlay: Path


def plan_jobs(rgb: Path, depth: Path, out: Path) -> list[Job]:
    """Pair two files, or two folders by ID, with the files that they will give in `out`."""
    for path in rgb, depth:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder. Check the path.")
    if rgb.is_dir() != depth.is_dir():
        raise UserError(
            f"Only one of {rgb} and {depth} is a folder. Give two files or two folders."
        )
    ids, colours, depths = [rgb.stem], [rgb], [depth]
    if rgb.is_dir():
        if any(out.resolve().is_relative_to(folder.resolve()) for folder in (rgb, depth)):
            raise UserError(f"{out} lies in a folder of inputs. Give another --out.")
        folder = FrameFolder(rgb)
        ids, fix = folder.ids, "Each colour image needs a depth image of the same name."
        colours, depths = folder.paths(ids, fix=fix), FrameFolder(depth).paths(ids, fix=fix)
    jobs = [
        Job(colour, metres, out / "labels" / f"{frame}.png", out / "overlays" / f"{frame}.jpg")
        for frame, colour, metres in zip(ids, colours, depths, strict=True)
    ]
    outputs = [path for job in jobs for path in (job.labels, job.overlay)]
    require_not_an_input(outputs, [*colours, *depths])
    return jobs


def run_jobs(jobs: list[Job], segment: Callable[[Path, Path], Any]) -> None:
    """Write each job's label image and overlay. A bad pair is reported once the rest are done."""
    problems = []
    for job in tqdm(jobs, unit="frame", disable=len(jobs) == 1):
        try:
            result = segment(job.rgb, job.depth)
        except UserError as error:
            problems.append(str(error))
            continue
        write_image(job.labels, result.labels)
        write_image(job.overlay, result.overlay())
    if problems:
        count = [f"{len(problems)} of {len(jobs)} frames failed."] if len(jobs) > 1 else []
        raise UserError("\n".join(count + problems))
