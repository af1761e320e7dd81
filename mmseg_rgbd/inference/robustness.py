"""Scores on corrupted frames: SPGNet's section 4.3, and the cases that it leaves out."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from ..checkpoints.conditions import describe_frames, scoring_settings
from ..datasets.corruptions import CARDINAL_DIRECTIONS, in_poor_light, shifted, with_holes
from ..errors import UserError
from ..evaluation.scores import Scores
from ..interfaces import IndependentColour, Pyramid
from ..internals import swapped
from ..reporting.comparisons import name_of_frames
from ..reporting.robustness import ROBUSTNESS_FORMAT
from .trained import TrainedModel

CONDITIONS: Sequence[tuple[str, Any]] = (
    ("clean", None),
    *(("noise", deviation) for deviation in (0.05, 0.1, 0.2)),
    *(("shift", pixels) for pixels in (1, 3, 5)),
    *(("holes", share) for share in (0.1, 0.25, 0.5)),
    *(("scale", factor) for factor in (0.5, 2)),
    ("no depth", None),
    *(("light", share) for share in (0.1, 0.01)),
)


def robustness_rows(models: Mapping[str, TrainedModel], seed: int = 0) -> list[dict[str, Any]]:
    """Return a row of scores for each model and each of the CONDITIONS.

    Args:
        models: The models by name. They must share their test frames and their way of scoring.
        seed: The seed of the corruptions.
    """
    if encoded := [name for name, model in models.items() if model.depth_format.channels]:
        raise UserError(f"{encoded[0]} reads pictures, and robustness corrupts depth in metres.")
    _require_same_scoring(list(models.values()))
    frames = describe_frames(next(iter(models.values())).dataset)
    about = {"data": name_of_frames(frames), "frames": frames["count"], "seed": seed}
    return [
        {"format": ROBUSTNESS_FORMAT, "model": name, "perturbation": kind, "level": level}
        | scores.summary()
        | about
        for name, model in models.items()
        for (kind, level), scores in zip(CONDITIONS, _score(name, model, seed), strict=True)
    ]


def corrupted_inputs(model: TrainedModel, index: int, seed: int) -> list[dict[str, Any]]:
    """Return a model's input for one frame under each of the CONDITIONS.

    Args:
        model: The model.
        index: The frame's position in the test split.
        seed: The seed of the corruptions.
    """
    frame = model.frame(index)
    clean = model.prepare(dict(frame))
    metres, (colour, depth) = frame["depth"], clean["inputs"].tensor_split([3])

    def as_sensed(metres: np.ndarray) -> torch.Tensor:
        return model.prepare({**frame, "depth": metres})["inputs"][3:]

    inputs = []
    for kind, level in CONDITIONS:
        # By name, not by place in the split; and one draw for all levels, which then compare.
        random = np.random.default_rng([seed, zlib.crc32(f"{frame['frame_id']}/{kind}".encode())])
        seen, corrupted = colour, depth
        match kind:
            case "noise":  # The paper adds it after the division by this deviation.
                noise = torch.from_numpy(random.standard_normal(depth.shape, np.float32))
                corrupted = (
                    depth + level * noise * model.model.data_preprocessor.input_std[3:].cpu()
                )
            case "shift":
                corrupted = shifted(depth, *level * random.choice(CARDINAL_DIRECTIONS))
            case "holes":
                corrupted = as_sensed(with_holes(metres, level, random))
            case "scale":
                corrupted = as_sensed(metres * level)
            case "no depth":
                corrupted = as_sensed(np.zeros_like(metres))
            case "light":
                dim = in_poor_light(frame["img"], level, random)
                seen = model.prepare({**frame, "img": dim})["inputs"][:3]
        sample = clean["data_samples"].clone()
        inputs.append({"inputs": torch.cat([seen, corrupted]), "data_samples": sample})
    return inputs


def _score(name: str, model: TrainedModel, seed: int) -> list[Scores]:
    model.optimise()
    metric, frames = model.metric(), []
    for index in tqdm(range(len(model.dataset)), name, unit="frame", delay=1):
        clean, *corrupted = corrupted_inputs(model, index, seed)
        # An encoding may hide a fault, as min-max hides the scale. Then the result is known.
        differs = [not item["inputs"].equal(clean["inputs"]) for item in corrupted]
        changed = [item for item, is_new in zip(corrupted, differs, strict=True) if is_new]
        with _colour_encoded_once(model.model.backbone):
            counts = map(metric.count, model.predict([clean, *changed]))
            intact = next(counts)
            frames.append([intact, *(next(counts) if new else intact for new in differs)])
    return [metric.scores(condition) for condition in zip(*frames, strict=True)]


def _colour_encoded_once(encoder: Any) -> AbstractContextManager[Any]:
    """Reuse colour features across a frame's conditions, most of which leave its colour alone."""
    colour = getattr(encoder, "rgb", None)
    if colour is None or not (
        isinstance(encoder, IndependentColour) and encoder.colour_is_independent
    ):
        return nullcontext()
    forward = colour.forward
    seen: list[tuple[torch.Tensor, Pyramid]] = []

    def once(image: torch.Tensor) -> Pyramid:
        if not (pyramid := next((maps for known, maps in seen if known.equal(image)), None)):
            seen.append((image, pyramid := forward(image)))
        return pyramid

    def remembered(images: torch.Tensor) -> Pyramid:
        return tuple(map(torch.cat, zip(*map(once, images.split(1)), strict=True)))

    return swapped(colour, "forward", remembered)


def _require_same_scoring(models: Sequence[TrainedModel]) -> None:
    first, *others = (
        {
            "label size": model.prepare(model.frame(0))["data_samples"].ori_shape,
            "absent_classes": model.metric().absent_classes,
            "test_cfg": scoring_settings(model.cfg, "test")["inference"],
        }
        for model in models
    )
    for model, own in zip(models[1:], others, strict=True):
        for key, value in own.items():
            if value != first[key]:
                raise UserError(
                    f"{models[0].name} is scored with {key} {first[key]}, but {model.name} with "
                    f"{value}. Score them alike, or give them in separate commands."
                )
