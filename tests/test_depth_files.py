"""One frame, saved as cameras and programs save it."""

import pickle
import struct
import zipfile
import zlib
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
import pytest
from helpers import cut_off, save
from PIL import Image

from mmseg_rgbd import UserError
from mmseg_rgbd.files.depth import DepthFormat, read_depth, read_pair
from mmseg_rgbd.files.images import read_colour

RANDOM = np.random.default_rng(0)
MILLIMETRES = (RANDOM.integers(500, 6000, (24, 32)) * (RANDOM.random((24, 32)) > 0.2)).astype("u2")
METRES = MILLIMETRES / np.float32(1000)
RGB = RANDOM.integers(256, size=(24, 32, 3), dtype=np.uint8)


def thrice(values):
    return np.dstack([values] * 3)


def exr(path, **channels):
    OpenEXR.File({}, {name: values.copy() for name, values in channels.items()}).write(path)


def netpbm(header, values):
    return lambda path: Path(path).write_bytes(header + values.tobytes())


FORMS = {
    "plain.png": lambda path: save(path, MILLIMETRES),
    "深度 é.PNG": lambda path: save(path, MILLIMETRES),
    "saturated.png": lambda path: save(path, np.where(MILLIMETRES, MILLIMETRES, 65535)),
    "three.png": lambda path: cv2.imwrite(path, thrice(MILLIMETRES)),
    "low_maximum.pgm": netpbm(b"P5\n32 24\n10000\n", MILLIMETRES.astype(">u2")),
    "integers.tif": lambda path: cv2.imwrite(path, MILLIMETRES),
    "big_endian.tif": lambda path: save(path, MILLIMETRES.astype(">u2")),
    "nan.tiff": lambda path: save(path, np.where(METRES, METRES, np.nan)),
    "double.tiff": lambda path: cv2.imwrite(path, METRES.astype(float)),
    "three.tiff": lambda path: cv2.imwrite(path, thrice(METRES), [cv2.IMWRITE_TIFF_COMPRESSION, 1]),
    "little.pfm": netpbm(b"Pf\n32 24\n-1.0\n", METRES[::-1].astype("<f4")),
    "big_three.pfm": netpbm(b"PF\n32 24\n1.0\n", thrice(METRES)[::-1].astype(">f4")),
    "one.exr": lambda path: exr(path, Y=np.where(METRES, METRES, np.inf)),
    "three.exr": lambda path: exr(path, R=METRES, G=METRES, B=METRES),
    "render.exr": lambda path: exr(path, R=METRES * 0, G=METRES * 0, B=METRES * 0, Z=METRES),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(METRES.astype(">f8"))),
    "negative.npy": lambda path: np.save(path, np.where(METRES, MILLIMETRES.astype(">i4"), -1)),
    "outliers.npy": lambda path: np.save(path, np.where(METRES, METRES, 79)[..., None]),
    "three.npy": lambda path: np.save(path, thrice(np.where(METRES, METRES, np.nan))),
    "one.npz": lambda path: np.savez_compressed(path, MILLIMETRES),
    "several.npz": lambda path: np.savez(path, rgb=RGB, depth=METRES),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_metres(name):
    FORMS[name](name)
    metres = read_depth(name)
    assert metres.dtype == np.float32 and metres.flags.c_contiguous
    assert np.array_equal(metres, METRES)


@pytest.mark.parametrize("name", FORMS)
def test_a_file_that_is_cut_off_is_named(name):
    FORMS[name](name)
    cut_off(Path(name))
    with pytest.raises(UserError, match=f"Cannot read {name}"):
        read_depth(name)


@pytest.mark.parametrize(
    ("depth", "words"),
    [
        (MILLIMETRES.astype(float), rf"to {MILLIMETRES.max()}\. At 1 a metre.*--depth-scale"),
        (MILLIMETRES * 10, "median is 3.* m.*--depth-scale.*--max-depth"),
        (METRES.astype(int), "implausible"),
        ((MILLIMETRES // 24).astype(np.uint8), "8-bit depth"),
        (MILLIMETRES // 24, "implausible"),
        (cv2.applyColorMap((MILLIMETRES // 24).astype("u1"), cv2.COLORMAP_JET), "colour-mapped"),
        (MILLIMETRES[:18], "32x18, but .* 32x24.*Register"),
        (MILLIMETRES.T, "EXIF"),
        (METRES[None, None], "Give numbers"),
    ],
)
def test_what_cannot_be_this_frames_depth_is_refused(depth, words):
    with pytest.raises(UserError, match=words):
        read_pair(RGB, depth)


def test_a_deep_scene_needs_only_a_longer_range():
    assert np.allclose(read_depth(10 * METRES, DepthFormat(max_depth=80)), 10 * METRES)


def test_smaller_depth_keeps_its_values_and_its_holes():
    _, metres = read_pair(RGB.repeat(3, 0).repeat(3, 1), MILLIMETRES)
    assert np.array_equal(metres, METRES.repeat(3, 0).repeat(3, 1))


def test_colour_in_any_form():
    grey = RGB[..., 0]
    save("alpha.PNG", np.dstack([RGB, grey])), save("grey.png", grey)
    cv2.imwrite("deep.png", RGB[..., ::-1] * np.uint16(257))
    save("deep_grey.png", grey * np.uint16(257))
    for source in "alpha.PNG", "deep.png", np.dstack([RGB, grey]), RGB * np.uint16(257):
        assert np.array_equal(read_colour(source), RGB)
    for source in "grey.png", "deep_grey.png", grey:
        assert np.array_equal(read_colour(source), thrice(grey))


def test_an_orientation_tag_never_turns_one_image_alone():
    exif = Image.Exif()
    exif[0x0112] = 3  # Upside down, which leaves the shape as it is.
    for suffix in "png", "tif":
        save(f"rgb.{suffix}", RGB, exif=exif), save(f"depth.{suffix}", MILLIMETRES, exif=exif)
    colour, metres = read_pair("rgb.png", "depth.png")
    assert np.array_equal(colour, RGB) and np.array_equal(metres, METRES)
    for pair in ("rgb.tif", "depth.png"), ("rgb.png", "depth.tif"):
        with pytest.raises(UserError, match=r"\.tif has an orientation tag"):
            read_pair(*pair)


def test_pictures_keep_their_channels():
    thermal = RGB[::-1, :, :1]
    save("both.png", np.dstack([RGB, thermal])), save("hha.png", RGB)
    save("grey.png", np.dstack([thrice(thermal), 0 * thermal + 255]))  # As matplotlib saves it.
    np.save("five.npy", five := RANDOM.random((24, 32, 5), np.float32))
    for name, expected in ("both.png", thermal), ("grey.png", thermal), ("hha.png", RGB):
        colour, picture = read_pair("both.png", name, DepthFormat(channels=expected.shape[2]))
        assert np.array_equal(colour, RGB) and np.allclose(picture, expected / 255)
    assert np.array_equal(read_depth("five.npy", DepthFormat(channels=5)), five)
    with pytest.raises(UserError, match="3 channels, but the model reads a picture of 1"):
        read_depth("hha.png", DepthFormat(channels=1))


def test_a_pickle_is_never_opened():
    class Marker:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    np.save("a.npy", np.array([Marker()])), np.savez("a.npz", depth=np.array([Marker()]))
    Path("b.npy").write_bytes(pickle.dumps(Marker()))
    for name in "a.npy", "a.npz", "b.npy":
        with pytest.raises(UserError, match=name):
            read_depth(name)
    assert not Path("ran").exists()


def test_a_huge_image_is_refused_from_its_header_alone():
    size = struct.pack(">II", 9000, 9000)
    save("a.png", MILLIMETRES)
    png = Path("a.png").read_bytes()
    chunk = b"IHDR" + size + png[24:29]
    Path("a.png").write_bytes(png[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:])
    Path("a.pfm").write_bytes(b"PF\n9000 9000\n-1\n")
    tags = b"".join(struct.pack("<HHII", tag, 4, 1, 9000) for tag in (256, 257))
    Path("a.tif").write_bytes(b"II*\0\x08\0\0\0\x02\0" + tags + bytes(4))
    with zipfile.ZipFile("a.npz", "w") as archive, archive.open("depth.npy", "w") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (9000, 9000)}
        np.lib.format.write_array_header_1_0(file, header)
    exr("a.exr", Y=METRES)
    windows = (struct.pack("<4i", 0, 0, *corner) for corner in ((31, 23), (8999, 8999)))
    Path("a.exr").write_bytes(Path("a.exr").read_bytes().replace(*windows))
    for name in "a.png", "a.pfm", "a.tif", "a.npz", "a.exr":
        with pytest.raises(UserError, match=f"{name} has more than 50,000,000 pixels"):
            read_depth(name)
