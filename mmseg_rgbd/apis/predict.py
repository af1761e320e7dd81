"""Segmenting files and folders."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..errors import UserError
from ..files.atomic import require_not_an_input, write_json
from ..files.camera import Cameras
from ..files.frames import FrameFolder
from ..files.images import write_image
from ..files.ply import write_ply
from ..segmentation import Segmentation
from ..streaming import ahead

AREAS_FORMAT = 1
_SUFFIXES = {
    "overlays": "jpg",
    "confidence": "png",
    "areas": "json",
    "clouds": "ply",
    "labels": "png",
}


@dataclass(frozen=True)
class Plan:
    """The frames to segment, and which kinds of result go in `out` for each."""

    pairs: dict[str, tuple[Path, Path]]
    unpaired: list[str]  # Messages.
    cameras: Cameras
    out: Path
    kinds: Sequence[str]

    def outputs(self, frame: str) -> dict[str, Path]:
        return {kind: self.out / kind / f"{frame}.{_SUFFIXES[kind]}" for kind in self.kinds}


def plan_frames(
    rgb: Path, depth: Path, out: Path, *, extras: Sequence[str] = (), skip_done: bool = False
) -> Plan:
    """Pair two files, or two folders by ID. `extras` are of "confidence", "areas" and "clouds"."""
    for path in rgb, depth:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder. Check the path.")
    if rgb.is_dir() != depth.is_dir():
        raise UserError(
            f"Only one of {rgb} and {depth} is a folder. Give two files or two folders."
        )
    unpaired: list[str] = []
    pairs, folder = {rgb.stem: (rgb, depth)}, rgb.parent
    if rgb.is_dir():
        if any(out.resolve().is_relative_to(given.resolve()) for given in (rgb, depth)):
            raise UserError(f"{out} lies in a folder of inputs. Give another --out.")
        (pairs, unpaired), folder = _paired(FrameFolder(rgb), FrameFolder(depth)), rgb
    cameras = Cameras(Path(os.path.abspath(folder)).parent if folder.name == "rgb" else None)
    plan = Plan(pairs, unpaired, cameras, out, ["overlays", *dict.fromkeys(extras), "labels"])
    require_not_an_input(
        (path for frame in pairs for path in plan.outputs(frame).values()),
        (path for pair in pairs.values() for path in pair),
    )
    if any(out.glob("labels/*")) and not (out / "overlays").exists():  # Those come first.
        raise UserError(
            f"{out / 'labels'} holds files that predict did not write. Give another --out."
        )
    for frame in list(pairs) if skip_done else []:
        if all(path.exists() for path in plan.outputs(frame).values()):
            del pairs[frame]
    return plan


def run_plan(
    plan: Plan, inferencer: Any, *, intrinsics: Sequence[float] | None = None, **reading: Any
) -> list[str]:
    """Read, segment and write side by side. Returns a message for each bad pair."""
    problems = []

    def read(frame: str) -> tuple[str, Any]:
        try:
            camera = intrinsics or plan.cameras.of(frame)
            return frame, inferencer.read(*plan.pairs[frame], intrinsics=camera, **reading)
        except UserError as error:
            return frame, error

    def readable() -> Iterator[tuple[str, Any]]:
        frames, total = ahead(read, plan.pairs), len(plan.pairs)
        for frame, loaded in tqdm(frames, total=total, unit="frame", disable=total == 1):
            if not isinstance(loaded, UserError):
                yield frame, loaded
            else:
                problems.append(str(loaded))
                if total > 1:  # At once, as a wrong unit would fail for hours.
                    tqdm.write(problems[-1], sys.stderr)

    def segment(item: tuple[str, Any]) -> tuple[dict[str, Path], Segmentation]:
        result = inferencer.segment(item[1], confidence="confidence" in plan.kinds)
        return plan.outputs(item[0]), result

    with inferencer.lanes(len(plan.pairs)) as lanes:
        results = (
            ahead(segment, readable(), threads=lanes) if lanes > 1 else map(segment, readable())
        )
        for _ in ahead(lambda done: _write(*done), results):
            pass
    return problems


def require_no_problems(plan: Plan, problems: Sequence[str]) -> None:
    problems, total = [*plan.unpaired, *problems], len(plan.pairs) + len(plan.unpaired)
    if problems:
        count = [f"{len(problems)} of {total} frames failed."] if total > 1 else []
        raise UserError("\n".join(count + problems))


def _paired(
    colours: FrameFolder, depths: FrameFolder
) -> tuple[dict[str, tuple[Path, Path]], list[str]]:
    pairs, unpaired = {}, []
    fix = "Each colour image needs a depth image of the same name."
    for frame in colours.ids:
        try:
            pairs[frame] = colours.paths([frame], fix=fix)[0], depths.paths([frame], fix=fix)[0]
        except UserError as error:
            unpaired.append(str(error))
    return pairs, unpaired


def _write(paths: dict[str, Path], result: Segmentation) -> None:
    if "clouds" in paths:
        write_ply(paths["clouds"], result.point_cloud())
    if "areas" in paths:
        height, width = result.labels.shape
        about = {"format": AREAS_FORMAT, "height": height, "width": width}
        write_json(paths["areas"], {**about, "pixels": result.areas()})
    if result.confidence is not None:
        write_image(paths["confidence"], (255 * result.confidence).round().astype(np.uint8))
    write_image(paths["overlays"], result.overlay())
    write_image(paths["labels"], result.labels)
