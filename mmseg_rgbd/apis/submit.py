"""The `submit` command."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..checkpoints.resolver import resolve_model
from ..datasets.classes import SCANNET, SCANNET_NYU_IDS
from ..errors import UserError
from ..files.atomic import replacing
from ..files.camera import Cameras
from ..files.frames import FrameFolder, read_list
from ..files.images import image_bytes, resized_nearest
from ..inference.inferencer import RGBDInferencer

_SCORED_SIZE = (480, 640)


def submit(
    models: Sequence[Any],
    out: Path,
    *,
    data_root: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    **loading: Any,
) -> None:
    """Predict ScanNet's unlabelled test frames into the zip that its 2-D benchmark scores.

    Args:
        models: One model: its model file or work folder, or a config and then its checkpoint.
        out: The new zip file.
        data_root: The data set's folder, in place of the config's.
        options: Settings to change in the config, by dotted key.
        **loading: RGBDInferencer's `encoder` and `device`.
    """
    if out.suffix != ".zip" or out.exists():
        raise UserError(f"Cannot write {out}. Give a new file that ends in .zip.")
    segment = RGBDInferencer(model=resolve_model(*models), options=options, **loading)
    cfg = segment.trained.cfg
    if tuple(segment.classes) != SCANNET:
        raise UserError(f"{cfg.filename} lacks ScanNet's 20 classes. Give a ScanNet config.")
    root = Path(data_root or cfg.test_dataloader.dataset.data_root)
    fix = "Put scannet_frames_test.zip beside the other download, and run `prepare` again."
    if not (root / "test.txt").is_file():
        raise UserError(f"{root} has no test frames. {fix}")
    ids = read_list(root / "test.txt")
    colours, depths = (FrameFolder(root / kind).paths(ids, fix=fix) for kind in ("rgb", "depth"))

    cameras = Cameras(root)
    nyu_ids = np.array(SCANNET_NYU_IDS, np.uint8)
    with replacing(out) as partial, zipfile.ZipFile(partial, "w") as archive:
        for frame, *pair in zip(tqdm(ids, unit="frame", delay=1), colours, depths, strict=True):
            result = segment(*pair, intrinsics=cameras.of(frame))
            png = image_bytes(resized_nearest(nyu_ids[result.indices], _SCORED_SIZE), ".png")
            archive.writestr(f"{frame.replace('/', '_')}.png", png)
    print(f"Wrote {len(ids)} frames to {out}")
