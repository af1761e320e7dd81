"""Writes frames in the structure of each data set's official download."""

import shutil
from pathlib import Path

import h5py
import numpy as np
from helpers import save
from scipy.io import savemat


def write_nyuv2(source, frames):
    """`frames` yields 1449 of (rgb, filled metres, raw metres, ids up to 894)."""
    Path(source).mkdir(parents=True, exist_ok=True)
    kinds = {"images": "u1", "depths": "f4", "rawDepths": "f4", "labels": "u2"}
    with h5py.File(Path(source, "nyu_depth_v2_labeled.mat"), "w", userblock_size=512) as file:
        for index, arrays in enumerate(frames):
            for (key, dtype), array in zip(kinds.items(), arrays, strict=True):
                if index == 0:
                    shape = array.T.shape
                    file.create_dataset(
                        key, (1449, *shape), dtype, chunks=(1, *shape), compression=3
                    )
                file[key][index] = array.T


def write_sunrgbd(source, frames, splits):
    """`frames` maps a folder to (rgb, stored filled depth, stored raw depth, ids)."""
    metadata = Path(source, "SUNRGBDtoolbox/Metadata")
    metadata.mkdir(parents=True)
    records = np.zeros(len(frames), [(key, object) for key in ("rgbpath", "rgbname", "depthname")])
    with h5py.File(metadata / "SUNRGBD2Dseg.mat", "w", userblock_size=512) as file:
        references = file.create_dataset("SUNRGBD2Dseg/seglabel", (len(frames), 1), h5py.ref_dtype)
        for row, (name, (rgb, filled, raw, ids)) in enumerate(frames.items()):
            folder = Path(source, "SUNRGBD", name)
            save(folder / "image/c.jpg", rgb)
            save(folder / "depth_bfx/d.png", filled), save(folder / "depth/d.png", raw)
            (folder / "intrinsics.txt").write_text(f"{500 + row} 0 30\n0 510 20\n0 0 1\n")
            records[row] = f"/n/fs/sun3d/data/SUNRGBD/{name}//image/c.jpg", "c.jpg", "d.png"
            references[row, 0] = file.create_dataset(f"#refs#/{row}", data=ids.T.astype("f8")).ref
    savemat(metadata / "SUNRGBDMeta.mat", {"SUNRGBDMeta": records})
    cells = {key: np.array([f"/data1/SUNRGBD/{n}/" for n in splits[key]], object) for key in splits}
    halves = {"train": cells["fit"], "val": cells["val"]}
    metadata.with_name("traintestSUNRGBD").mkdir()
    savemat(
        metadata.with_name("traintestSUNRGBD") / "allsplit.mat",
        {"alltrain": cells["train"], "alltest": cells["test"], "trainvalsplit": halves},
    )


def write_scannet(source, frames):
    """`frames` maps SCENE/NUMBER to (rgb, millimetres, NYUv2 ids, or None in a test scene)."""
    for name, (rgb, millimetres, ids) in frames.items():
        scene, number = name.split("/")
        folder = Path(source, "scannet_frames_test" if ids is None else "scannet_frames_25k", scene)
        save(folder / f"color/{number}.jpg", rgb, quality=95)
        save(folder / f"depth/{number}.png", millimetres)
        if ids is not None:
            save(folder / f"label/{number}.png", ids)
        (folder / "intrinsics_depth.txt").write_text("577 0 319 0\n0 578 242 0\n0 0 1 0\n0 0 0 1\n")


def zip_folders(source):
    for folder in list(Path(source).iterdir()):
        shutil.make_archive(str(folder), "zip", source, folder.name)
        shutil.rmtree(folder)
