import shutil

import numpy as np
import pytest
from helpers import cut_off, pixels, save
from PIL import Image

from mmseg_rgbd import NYUv2Dataset, RGBDDataset, RoomsDataset, UserError
from mmseg_rgbd.datasets.classes import ROOMS
from mmseg_rgbd.datasets.room_generator import render_room
from mmseg_rgbd.files.frames import FrameFolder, read_list

PIPELINE = [
    {"type": "LoadRGBD"},
    {"type": "EncodeDepth", "encoding": {"type": "MetricDepth", "max_depth": 100}},
    {"type": "LoadLabel"},
    {"type": "PackRGBDInputs"},
]


def dataset(root, **options):
    return RoomsDataset(data_root=root, split="train", pipeline=PIPELINE, **options)


def first_frame(root, **options):
    sample = dataset(root, **options)[0]
    return sample["inputs"].numpy(), sample["data_samples"].gt_sem_seg.data[0].numpy()


def test_a_sample_holds_what_the_files_hold(own_rooms):
    ids = pixels(own_rooms / "label/0000.png")
    ids[:5] = 0
    save(own_rooms / "label/0000.png", ids)
    inputs, labels = first_frame(own_rooms)
    assert (inputs[2::-1].transpose(1, 2, 0) == pixels(own_rooms / "rgb/0000.png")).all()
    assert (np.round(inputs[3] * 100_000) == pixels(own_rooms / "depth/0000.png")).all()
    assert (labels == np.where(ids == 0, 255, ids - 1)).all()


def _windows_list(root):
    ids = read_list(root / "train.txt")
    (root / "train.txt").write_bytes(("\ufeff" + " \r\n\r\n".join(ids)).encode())


def _exif_rotation(root):
    exif = Image.Exif()
    exif[0x0112] = 3
    save(root / "rgb/0000.png", pixels(root / "rgb/0000.png"), exif=exif)


def _palette_labels(root):
    image = Image.open(root / "label/0000.png")
    image.putpalette(list(range(255, 0, -1)) * 3)
    image.save(root / "label/0000.png")


def _wide_labels(root):
    save(root / "label/0000.png", pixels(root / "label/0000.png").astype(np.uint16))


def _alpha(root):
    Image.open(root / "rgb/0000.png").convert("RGBA").save(root / "rgb/0000.png")


def _capitals(root):
    (root / "depth/0000.png").rename(root / "depth/0000.PNG")


def _clutter(root):
    for name in "._0000.png", "Thumbs.db", "0000.txt":
        (root / "rgb" / name).write_text("not an image")


def _subfolder(root):
    for kind in "rgb", "depth", "label":
        (root / kind / "küche 1").mkdir()
        (root / kind / "0000.png").rename(root / kind / "küche 1/v1.2.png")
    (root / "train.txt").write_text("küche 1/v1.2", encoding="utf-8")


@pytest.mark.parametrize(
    "resave",
    [
        _windows_list,
        _exif_rotation,
        _palette_labels,
        _wide_labels,
        _alpha,
        _capitals,
        _clutter,
        _subfolder,
    ],
)
def test_files_as_people_save_them_read_as_clean_ones(rooms, own_rooms, resave):
    resave(own_rooms)
    assert all(map(np.array_equal, first_frame(own_rooms), first_frame(rooms)))


def test_other_layouts_are_reached_by_config(rooms, own_rooms):
    (own_rooms / "depth").rename(own_rooms / "z")
    save(own_rooms / "z/0000.png", pixels(rooms / "depth/0000.png") * 5)
    save(own_rooms / "label/0000.png", pixels(rooms / "label/0000.png") - 1)
    layout = {"data_prefix": {"depth_path": "z"}, "depth_scale": 5000, "reduce_zero_label": False}
    assert all(map(np.allclose, first_frame(own_rooms, **layout), first_frame(rooms)))


def test_a_subset_of_the_classes_keeps_their_ids(rooms):
    _, labels = first_frame(rooms, metainfo={"classes": ("crate", "wall")})
    ids = pixels(rooms / "label/0000.png")
    assert (labels == np.select([ids == 4, ids == 1], [0, 1], 255)).all()


def test_own_classes_get_a_palette(rooms):
    own = RGBDDataset(data_root=rooms, split="test", metainfo={"classes": ROOMS})
    assert len(own) == 5 and len(set(map(tuple, own.metainfo["palette"]))) == 7
    with pytest.raises(UserError, match="metainfo"):
        RGBDDataset(data_root=rooms, split="test")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "own rooms does not exist.*--data-root"),
        (lambda root: shutil.rmtree(root / "depth"), "depth: no such folder"),
        (
            lambda root: (root / "depth/0003.png").unlink(),
            r"Missing .*depth.0003\.\*.*add the file",
        ),
        (lambda root: (root / "label/0005.png").unlink(), r"Missing .*label.0005"),
        (lambda root: (root / "rgb/0001.jpg").touch(), "0001.jpg and .*0001.png both"),
        (lambda root: (root / "train.txt").unlink(), "train.txt: no such file"),
        (lambda root: (root / "train.txt").write_text("\n"), "train.txt is empty"),
        (lambda root: (root / "train.txt").write_text("0001\n0001"), "0001 more than once"),
    ],
)
def test_pairs_are_checked_when_the_data_set_is_built(own_rooms, damage, message):
    damage(own_rooms)
    with pytest.raises(UserError, match=message):
        dataset(own_rooms)


@pytest.mark.parametrize("kind", ["rgb", "depth", "label"])
def test_a_truncated_file_is_named(own_rooms, kind):
    cut_off(own_rooms / kind / "0000.png")
    with pytest.raises(UserError, match=f"Cannot read .*{kind}.0000.png.*Replace it"):
        first_frame(own_rooms)


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("depth", np.full((30, 48), 2000, np.uint16), "is 48x30, but .*rgb.0000.png is 96x72"),
        ("label", np.ones((144, 192), np.uint8), "is 192x144, but .* is 96x72"),
        ("label", np.full((72, 96), 8, np.uint8), "holds the label 8, but classes are 1 to 7"),
        ("label", np.full((72, 96), 257, np.uint16), "holds the label 257"),
        ("label", np.full((72, 96), 255, np.uint8), "holds the label 255.*reduce_zero_label"),
        ("label", np.ones((72, 96, 3), np.uint8), "is a PNG image in mode RGB"),
        ("depth", np.ones((72, 96), np.uint8), "is not a depth map but 8-bit"),
        ("depth", np.full((72, 96), 65534, np.uint16), "holds 65534 to 65534.*implausible"),
        ("rgb", np.ones((72, 96), np.uint16), "looks like depth"),
        ("rgb", np.zeros((7100, 7100), bool), "has more than 50,000,000 pixels"),
    ],
)
def test_contents_are_checked_when_a_frame_is_read(own_rooms, kind, content, message):
    save(own_rooms / kind / "0000.png", content)
    with pytest.raises(UserError, match=f"{kind}.0000.png {message}"):
        first_frame(own_rooms)


def test_nyu_validation_frames_come_from_the_training_list(tmp_path, rooms):
    colour = FrameFolder(rooms / "rgb")
    (tmp_path / "train.txt").write_text("0003\nrgb/0008.png\n0010\n0058\n1449\n")
    ids = {
        split: NYUv2Dataset(data_root=tmp_path, split=split, lazy_init=True).frame_ids(colour)
        for split in ("fit", "val")
    }
    assert ids == {"fit": ["0010", "1449"], "val": ["0003", "0008", "0058"]}


def test_nyu_has_forty_classes_in_forty_colours():
    classes, palette = NYUv2Dataset.METAINFO["classes"], NYUv2Dataset.METAINFO["palette"]
    assert len(set(classes)) == len(set(map(tuple, palette))) == 40


@pytest.mark.parametrize("seed", range(10))
def test_generated_shapes_differ_in_depth_alone(seed):
    plate, dome, bowl = (render_room(seed, (72, 96), (name,)) for name in ("plate", "dome", "bowl"))
    assert np.array_equal(plate[0], dome[0]) and np.array_equal(plate[0], bowl[0])
    discs = plate[2] == ROOMS.index("plate") + 1
    assert dome[1][discs].mean() + 100 < plate[1][discs].mean() < bowl[1][discs].mean() - 100
