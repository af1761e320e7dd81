"""The `score` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..datasets.classes import CLASSES
from ..errors import UserError, first_few
from ..evaluation.extras import count_extras, with_extras
from ..evaluation.scores import Scores, confusion_matrix
from ..files.frames import FrameFolder, read_list
from ..files.images import read_label, require_same_size
from ..files.labels import IGNORED, LabelCoding


def score(
    predictions: Path,
    labels: Path,
    *,
    dataset: str | None = None,
    classes_file: Path | None = None,
    split: Path | None = None,
    ids_from_zero: bool = False,
    absent_classes: str = "skip",
    extras: Sequence[str] = (),
) -> dict[str, Any]:
    """Score a folder of predicted label images against the true ones, and return the scores.

    Args:
        predictions: The folder of predictions.
        labels: The folder of true labels.
        dataset: The name of the data set whose classes they use.
        classes_file: In place of that, a file with one class name on each line.
        split: A file that lists the frames to score. The default is all of them.
        ids_from_zero: If True, 0 is a class and 255 is void. Otherwise 0 is void.
        absent_classes: "skip" or "zero", for a class in neither truth nor prediction.
        extras: Further scores to add: "boundaries" and "sizes".
    """
    classes = read_list(classes_file) if classes_file else CLASSES[str(dataset)]
    folders = FrameFolder(predictions), FrameFolder(labels)
    frames = folders[1].listed_in(split) if split else _frames_to_score(*folders)
    fix = "Add what is missing, or list the frames to score in a file, and give it as --split."
    pairs = zip(*[folder.paths(frames, fix=fix) for folder in folders], strict=True)
    coding, first = LabelCoding(len(classes), not ids_from_zero), int(not ids_from_zero)
    last = first + len(classes) - 1
    matrix = np.zeros((len(classes), len(classes)), np.int64)
    counts = []
    for prediction_path, label_path in tqdm(pairs, total=len(frames), unit="frame", delay=1):
        predicted, truth = read_label(prediction_path), read_label(label_path)
        require_same_size(prediction_path, predicted.shape, label_path, truth.shape)
        truth = coding.to_indices(truth, label_path)
        valid = truth != IGNORED
        ids = predicted[valid]
        if (outside := ids[(ids < first) | (ids > last)]).size:
            raise UserError(
                f"{prediction_path} predicts {first_few(np.unique(outside).tolist())} for labelled "
                f"pixels. Save predictions with the label files' ids, {first} to {last}."
            )
        matrix += confusion_matrix(truth[valid], ids - first, len(classes))
        counts.append(count_extras(extras, truth, predicted - first, valid, len(classes)))
    scores = with_extras(Scores(matrix, classes, absent_classes), counts)
    print(f"Frames: {len(frames)}\n{scores.table()}")
    return {**scores.as_json(), "frames": len(frames)}


def _frames_to_score(predictions: FrameFolder, labels: FrameFolder) -> list[str]:
    """Return all frames, unless the predictions are exactly a split listed beside the label folder.

    Scoring whichever predictions exist would hide the frames that a failed run left out.
    """
    predicted = predictions.ids
    for split in ("train", "val", "test"):
        path = labels.folder.absolute().parent / f"{split}.txt"
        if path.is_file() and path.stat().st_size and sorted(labels.listed_in(path)) == predicted:
            return predicted
    return sorted({*predicted, *labels.ids})
