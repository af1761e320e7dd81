"""The `predict` command."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..checkpoints.conditions import describe_model
from ..errors import UserError
from ..files.atomic import require_not_an_input, write_json
from ..files.camera import Cameras
from ..files.frames import FrameFolder
from ..files.images import write_image
from ..files.ply import write_ply
from ..files.results import ResultsFolder
from ..files.streaming import ahead
from ..inference.inferencer import RGBDInferencer
from ..inference.segmentation import Segmentation

AREAS_FORMAT = 1
_SUFFIXES = dict(overlays="jpg", confidence="png", areas="json", clouds="ply", labels="png")
_Pairs = dict[str, tuple[Path, Path]]


def predict(
    rgb: Path,
    depth: Path,
    out: Path,
    *,
    extras: Sequence[str] = (),
    depth_scale: float | None = None,
    max_depth: float | None = None,
    intrinsics: Sequence[float] | None = None,
    skip_done: bool = False,
    overwrite: bool = False,
    **model: Any,
) -> None:
    """Segment a pair of files, or two folders of them. A bad frame does not stop the others.

    Args:
        rgb: A colour image, or a folder of them.
        depth: Its depth image, or a folder with the same names.
        out: The folder for the results.
        extras: Further results to write: "confidence", "areas" and "clouds".
        depth_scale: Depth's units per metre, in place of the model's.
        max_depth: The distance in metres past which a reading is missing, in place of the model's.
        intrinsics: The colour camera's fx, fy, cx and cy, in pixels.
        skip_done: Whether to skip the frames for which `out` holds this model's results.
        overwrite: Whether files that other work made may be replaced.
        **model: The arguments of RGBDInferencer.
    """
    if rgb.is_dir() != depth.is_dir():
        raise UserError(f"Only one of {rgb} and {depth} is a folder. Give two files or folders.")
    problems: list[str] = []
    pairs, colours = {rgb.stem: (rgb, depth)}, rgb.parent
    if rgb.is_dir():
        if any(out.resolve().is_relative_to(given.resolve()) for given in (rgb, depth)):
            raise UserError(f"{out} lies in a folder of inputs. Give another --out.")
        pairs, colours = _paired(FrameFolder(rgb), FrameFolder(depth), problems), rgb
    total = len(pairs) + len(problems)
    cameras = Cameras(Path(os.path.abspath(colours)).parent if colours.name == "rgb" else None)
    if "clouds" in extras and not (intrinsics or cameras.exist):
        raise UserError("--point-cloud needs the camera's --intrinsics FX FY CX CY.")
    kinds = ["overlays", *dict.fromkeys(extras), "labels"]
    names = {frame: [f"{kind}/{frame}.{_SUFFIXES[kind]}" for kind in kinds] for frame in pairs}
    require_not_an_input((out / name for name in chain(*names.values())), chain(*pairs.values()))

    inferencer = RGBDInferencer(**model)
    units: dict[str, Any] = {"depth_scale": depth_scale, "max_depth": max_depth}
    work = describe_model(source := inferencer.trained.source, inferencer.trained.cfg) | units
    work |= {"intrinsics": intrinsics, "half": bool(model.get("half"))}

    def read(frame: str) -> tuple[str, Any]:
        try:
            camera = intrinsics or cameras.of(frame)
            return frame, inferencer.read(*pairs[frame], intrinsics=camera, **units)
        except UserError as error:
            problems.append(str(error))
            if total > 1:  # At once, as a wrong unit would otherwise fail for hours.
                tqdm.write(str(error), sys.stderr)
            return frame, None

    def segment(item: tuple[str, Any]) -> tuple[dict[str, Path], Segmentation]:
        paths = {kind: out / name for kind, name in zip(kinds, names[item[0]], strict=True)}
        return paths, inferencer.segment(item[1], confidence="confidence" in kinds)

    with ResultsFolder(out, "predict", work, overwrite, source.weights) as folder:
        inputs = {frame: " + ".join(map(os.path.abspath, pair)) for frame, pair in pairs.items()}
        todo = list(pairs)
        if skip_done:
            todo = [f for f in todo if not all(folder.holds(name, inputs[f]) for name in names[f])]
        folder.claim({name: inputs[frame] for frame in todo for name in names[frame]})
        # Frames are read, segmented and written side by side.
        frames = tqdm(ahead(read, todo), total=len(todo), unit="frame", disable=len(todo) < 2)
        readable = (item for item in frames if item[1] is not None)
        with inferencer.workers(len(todo)) as workers:
            each: Any = partial(ahead, threads=workers) if workers > 1 else map
            for _ in ahead(lambda done: _write(*done), each(segment, readable)):
                pass
    if problems:
        heading = [f"{len(problems)} of {total} frames failed."] if total > 1 else []
        raise UserError("\n".join(heading + problems))
    print(f"Segmented {len(todo)} of {total} frames. {out} holds their {', '.join(kinds)}.")


def _paired(colours: FrameFolder, depths: FrameFolder, problems: list[str]) -> _Pairs:
    pairs, fix = {}, "Each colour image needs a depth image of the same name."
    for frame in colours.ids:
        try:
            pairs[frame] = colours.paths([frame], fix=fix)[0], depths.paths([frame], fix=fix)[0]
        except UserError as error:
            problems.append(str(error))
    return pairs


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
