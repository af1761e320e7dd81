"""The archive that ScanNet's 2-D benchmark scores."""

import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
from mmengine.config import Config
from PIL import Image
from tqdm import tqdm

from ..datasets.classes import SCANNET, SCANNET_NYU_IDS
from ..errors import UserError
from ..files.atomic import replacing
from ..files.camera import Cameras
from ..files.frames import FrameFolder, read_list
from .config import load_config
from .inferencer import RGBDInferencer

_SCORED_SIZE = (640, 480)


def write_submission(
    config: str | Path | Config, checkpoint: str | Path, out: Path, *, data_root: Path | None = None
) -> int:
    """Predict the unlabelled test frames into a flat zip of NYUv2 ids, and count them."""
    cfg = load_config(config)
    segment = RGBDInferencer(config=cfg, checkpoint=checkpoint)
    if tuple(segment.classes) != SCANNET:
        raise UserError(f"{cfg.filename} lacks ScanNet's 20 classes. Give a ScanNet config.")
    root = data_root or Path(cfg.test_dataloader.dataset.data_root)
    fix = "Put scannet_frames_test.zip beside the other download, and run `prepare` again."
    if not (root / "test.txt").is_file():
        raise UserError(f"{root} has no test frames. {fix}")
    ids = read_list(root / "test.txt")
    colours, depths = (FrameFolder(root / kind).paths(ids, fix=fix) for kind in ("rgb", "depth"))

    cameras = Cameras(root)
    nyu_ids = np.array(SCANNET_NYU_IDS, np.uint8)
    with replacing(out) as partial, zipfile.ZipFile(partial, "w") as archive:
        for frame, rgb, depth in zip(
            tqdm(ids, unit="frame", delay=1), colours, depths, strict=True
        ):
            result = segment(rgb, depth, intrinsics=cameras.of(frame))
            image, png = Image.fromarray(nyu_ids[result.indices]), BytesIO()
            image.resize(_SCORED_SIZE, Image.Resampling.NEAREST).save(png, "PNG")
            archive.writestr(f"{frame.replace('/', '_')}.png", png.getvalue())
    return len(ids)
