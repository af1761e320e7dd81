"""Reading a whole data set, to find all its problems at once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import UserError, first_few
from ..files.camera import Cameras, intrinsics_for
from ..files.depth import MAX_DEPTH, DepthFormat, read_depth, require_same_view
from ..files.frames import FrameFolder, read_list
from ..files.images import read_colour, read_label, require_same_size
from ..files.labels import IGNORED, LabelCoding
from ..files.streaming import ahead
from .classes import CLASSES
from .provenance import read_provenance

SPLITS = ("train", "val", "test")
_NOT_A_CLASS = {"background", "bg", "void", "unlabeled", "unlabelled", "ignore", "none", "empty"}
_THREADS = 4
_MOSTLY_HOLES, _RARE = 0.5, 0.001  # These are fractions of a frame's and of a split's pixels.


@dataclass
class Frame:
    """Holds the findings about one frame, but no pixels. A value that was not measured is None.

    Args:
        name: The frame's ID.
        paths: Its files, under the keys "rgb", "depth" and "label".
        problems: The error messages from reading and checking it.
        size: The colour image's height and width.
        digest: A hash of the colour image, which reveals duplicates.
        median: The median of its valid depth, in metres.
        holes: The fraction of its depth that is missing.
        ids: The number of pixels of each label id.
        field_of_view: The camera's diagonal field of view, in degrees.
    """

    name: str
    paths: dict[str, Path] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    size: tuple[int, ...] | None = None
    digest: bytes | None = None
    median: float | None = None
    holes: float | None = None
    ids: dict[int, int] = field(default_factory=dict)
    field_of_view: float | None = None


@dataclass
class Survey:
    """Holds the findings about a whole data set.

    Args:
        root: The data set's folder.
        form: The format in which its depth was read.
        ids_from_zero: If True, 0 is a class and 255 is void. Otherwise 0 is void.
        classes: The class names, in the order of their ids.
        splits: The frame IDs in each split.
        frames: The findings about each frame, by ID.
        problems: Messages about faults that would stop a run or falsify its scores.
        warnings: Messages about faults that would do neither.
    """

    root: Path
    form: DepthFormat
    ids_from_zero: bool
    classes: Sequence[str] = ()
    splits: dict[str, list[str]] = field(default_factory=dict)
    frames: dict[str, Frame] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def coding(self) -> LabelCoding:
        """Return the mapping between the data set's label ids and class indices."""
        return LabelCoding(len(self.classes), not self.ids_from_zero)

    def class_pixels(self) -> dict[str, np.ndarray]:
        """Return the pixel count of each class in each split, or under "all" if there are none."""
        first, pixels = int(not self.ids_from_zero), {}
        for split, names in (self.splits or {"all": list(self.frames)}).items():
            pixels[split] = counts = np.zeros(len(self.classes), np.int64)
            for name in names:
                for stored, count in self.frames[name].ids.items():
                    if 0 <= stored - first < len(counts):
                        counts[stored - first] += count
        return pixels


def survey_folder(
    root: Path,
    *,
    dataset: str | None = None,
    classes_file: Path | None = None,
    ids_from_zero: bool = False,
    depth_scale: float | None = None,
    max_depth: float | None = None,
    picture: int | None = None,
) -> Survey:
    """Read every file of a data set, and note what it holds and all that is wrong with it.

    Args:
        root: The data set's folder.
        dataset: The name of the data set whose classes it uses.
        classes_file: In place of that, a file with one class name on each line. Without either,
            the classes come from `classes.txt`, from `prepare`'s record, or from the highest id.
        ids_from_zero: If True, 0 is a class and 255 is void. Otherwise 0 is void.
        depth_scale: Depth's units per metre.
        max_depth: The distance in metres past which a reading counts as missing.
        picture: The channels of the picture, such as a thermal image, that stands in for depth.
    """
    classes = read_list(classes_file) if classes_file else CLASSES.get(str(dataset), ())
    form = DepthFormat(depth_scale, MAX_DEPTH if max_depth is None else max_depth, picture)
    if not root.is_dir():
        raise UserError(f"{root}: no such folder. Give one that holds rgb/, depth/ and label/.")
    survey, folders, cameras = Survey(root, form, ids_from_zero), {}, Cameras(None)
    paths = {"rgb": root / "rgb", "depth": depth_folder(root, form), "label": root / "label"}
    for kind, path in paths.items():
        with _collecting_errors(survey.problems):
            folders[kind] = FrameFolder(path)
    with _collecting_errors(survey.problems):
        cameras = Cameras(root)
    for split in SPLITS:
        if (path := root / f"{split}.txt").exists() and "rgb" in folders:
            with _collecting_errors(survey.problems):
                survey.splits[split] = folders["rgb"].listed_in(path)

    listed = {name for names in survey.splits.values() for name in names}
    names = sorted(listed.union(*(folder.ids for folder in folders.values())))
    read = partial(_read_frame, folders=folders, form=form, cameras=cameras)
    frames = tqdm(ahead(read, names, threads=_THREADS), total=len(names), unit="frame", delay=1)
    survey.frames = {frame.name: frame for frame in frames}
    if unlisted := [name for name in names if survey.splits and name not in listed]:
        survey.warnings.append(f"No split lists {first_few(unlisted)}, so nothing will use them.")
    with _collecting_errors(survey.problems):
        survey.classes = _find_classes(survey, classes)
        _check_labels(survey)
    for name, frame in survey.frames.items():
        is_used = name in listed or not survey.splits
        (survey.problems if is_used else survey.warnings).extend(frame.problems)
    _check_overlap(survey)
    if holed := [name for name, f in survey.frames.items() if (f.holes or 0) > _MOSTLY_HOLES]:
        survey.warnings.append(f"Over half the depth is missing in {first_few(holed)}.")
    return survey


def depth_folder(root: Path, form: DepthFormat) -> Path:
    """Return the folder that holds a data set's depth.

    That is `rgb` if the format describes a picture and there is no `depth` folder, because the
    picture may be the colour files' fourth channel.

    Args:
        root: The data set's folder.
        form: The format of its depth.
    """
    return root / ("rgb" if form.channels and not (root / "depth").exists() else "depth")


@contextmanager
def _collecting_errors(problems: list[str]) -> Iterator[None]:
    """Append the message of a `UserError` in the block to `problems`, instead of raising it."""
    try:
        yield
    except UserError as error:
        problems.append(str(error))


def _read_frame(
    name: str, *, folders: Mapping[str, FrameFolder], form: DepthFormat, cameras: Cameras
) -> Frame:
    """Read a frame's colour, depth and label, so that a fault in one hides none in the others."""
    frame = Frame(name)
    paths, collecting_errors = frame.paths, partial(_collecting_errors, frame.problems)
    for kind, folder in folders.items():
        with collecting_errors():
            (paths[kind],) = folder.paths([name], fix=f"Each frame needs a file in {kind}/.")
    if "rgb" in paths:
        with collecting_errors():
            colour = read_colour(paths["rgb"])
            frame.size = colour.shape[:2]
            frame.digest = hashlib.sha256(colour[::4].tobytes()).digest()
            if camera := cameras.of(name):
                camera = intrinsics_for(camera, frame.size, paths["rgb"])
                frame.field_of_view = camera.field_of_view(*frame.size)
    if "depth" in paths:
        with collecting_errors():
            depth = read_depth(paths["depth"], form, paths.get("rgb"))
            if not form.channels:
                frame.holes, sample = float((depth == 0).mean()), depth[::4, ::4]
                frame.median = float(np.median(sample[sample > 0])) if sample.any() else None
            if frame.size:
                require_same_view(depth, frame.size, paths["depth"], paths["rgb"])
    if "label" in paths:
        with collecting_errors():
            ids = read_label(paths["label"])
            # Counting runs of equal ids is far quicker than sorting every pixel.
            flat = ids.ravel()
            starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
            found, runs = np.unique(flat[starts], return_inverse=True)
            counts = np.bincount(runs, np.diff(starts, append=len(flat))).astype(int)
            frame.ids = dict(zip(found.tolist(), counts.tolist(), strict=True))
            if frame.size:
                require_same_size(paths["label"], ids.shape, paths["rgb"], frame.size)
    return frame


def _find_classes(survey: Survey, given: Sequence[str]) -> Sequence[str]:
    """Return the given class names, or those stored in the data set, or numbered placeholders."""
    if given:
        return given
    if (path := survey.root / "classes.txt").exists():
        return read_list(path)
    if record := read_provenance(survey.root):
        return record["classes"]
    survey.warnings.append(f"The classes have no names. List them in {path}, one a line.")
    ids = {stored for frame in survey.frames.values() for stored in frame.ids if stored < IGNORED}
    first = int(not survey.ids_from_zero)
    return [f"class {stored}" for stored in range(first, max(ids | {first}) + 1)]


def _check_labels(survey: Survey) -> None:
    """Record unknown ids, unlabelled frames, ids that may be off by one, and rare classes."""
    coding, classes, unlabelled = survey.coding, survey.classes, []
    for frame in filter(lambda frame: frame.ids, survey.frames.values()):
        with _collecting_errors(frame.problems):
            indices = coding.to_indices(np.array(list(frame.ids)), frame.paths["label"])
            if (indices == IGNORED).all():
                unlabelled.append(frame.name)
    if unlabelled:
        survey.warnings.append(f"No pixel has a class in {first_few(unlabelled)}.")

    ids = {stored for frame in survey.frames.values() for stored in frame.ids}
    if not survey.ids_from_zero and 0 in ids and len(classes) not in ids:
        # The ids may really count from 0. Every score would then get the wrong class's name.
        is_likely = classes[0].strip("_").lower() in _NOT_A_CLASS
        (survey.problems if is_likely else survey.warnings).append(
            f"'{classes[0]}' is read as id 1, but the labels hold 0 and never {len(classes)}. "
            "If it is 0, give --ids-from-zero to learn it, or take it off the list to ignore it."
        )
    for split, pixels in survey.class_pixels().items():
        if not pixels.any():
            if ids:
                survey.problems.append(f"No pixel in {split} has a class. Label some.")
        elif absent := [name for name, count in zip(classes, pixels, strict=True) if not count]:
            survey.warnings.append(f"No pixel in {split} is {first_few(absent)}.")
        rare = [n for n, c in zip(classes, pixels, strict=True) if 0 < c < _RARE * pixels.sum()]
        if rare and split in ("train", "all"):
            survey.warnings.append(
                f"{first_few(rare)}: each under {_RARE:.1%} of {split}'s pixels."
            )


def _check_overlap(survey: Survey) -> None:
    """Record frames that are in two splits. Comparing content finds renamed copies too."""
    places: dict[object, dict[str, str]] = defaultdict(dict)
    for split, names in survey.splits.items():
        for name in names:
            places[survey.frames[name].digest or name][split] = name
    for shared in filter(lambda found: len(found) > 1, places.values()):
        where = " and ".join(f"{name} in {split}" for split, name in shared.items())
        survey.problems.append(f"{where} are one frame. Keep each frame in one split.")
