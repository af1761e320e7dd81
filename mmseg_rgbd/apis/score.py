"""Scoring two folders of label images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import UserError, first_few
from ..evaluation.extras import count_extras, with_extras
from ..evaluation.scores import Scores, confusion_matrix
from ..files.frames import FrameFolder
from ..files.images import read_label, require_same_size
from ..labels import IGNORED, LabelCoding


def score_folders(
    predictions: Path,
    labels: Path,
    classes: Sequence[str],
    *,
    split: Path | None = None,
    ids_from_zero: bool = False,
    absent_classes: str = "skip",
    extras: Sequence[str] = (),
) -> tuple[Scores, int]:
    """Score the frames that `split` lists, and count them. By default 0 is void in both folders."""
    predicted_folder, label_folder = FrameFolder(predictions), FrameFolder(labels)
    frames = (
        label_folder.listed_in(split) if split else _frames_to_score(predicted_folder, label_folder)
    )
    fix = "Add what is missing, or list the frames to score in a file, and give it as --split."
    pairs = zip(
        predicted_folder.paths(frames, fix=fix), label_folder.paths(frames, fix=fix), strict=True
    )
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
    return with_extras(Scores(matrix, classes, absent_classes), counts), len(frames)


def _frames_to_score(predictions: FrameFolder, labels: FrameFolder) -> list[str]:
    """All frames, unless the predictions are exactly a split listed beside the label folder.

    Scoring whichever predictions exist would hide the frames that a failed run left out.
    """
    predicted = predictions.ids
    for split in ("train", "val", "test"):
        path = labels.folder.absolute().parent / f"{split}.txt"
        if path.is_file() and path.stat().st_size and sorted(labels.listed_in(path)) == predicted:
            return predicted
    return sorted({*predicted, *labels.ids})
