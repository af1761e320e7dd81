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

# Each condition is a kind of perturbation and its level.
CONDITIONS: Sequence[tuple[str, Any]] = (
    ("clean", None),
    *(("noise", deviation) for deviation in (0.05, 0.1, 0.2)),
    *(("shift", pixels) for pixels in (1, 3, 5)),
    *(("holes", fraction) for fraction in (0.1, 0.25, 0.5)),
    *(("scale", factor) for factor in (0.5, 2)),
    ("no depth", None),
    *(("light", fraction) for fraction in (0.1, 0.01)),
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

    def encode_depth(metres: np.ndarray) -> torch.Tensor:
        return model.prepare({**frame, "depth": metres})["inputs"][3:]

    inputs = []
    for kind, level in CONDITIONS:
        # The seed depends on the frame's ID, not on its position in the split. All levels of a
        # perturbation share it, so that they differ only in strength.
        random = np.random.default_rng([seed, zlib.crc32(f"{frame['frame_id']}/{kind}".encode())])
        new_colour, new_depth = colour, depth
        match kind:
            case "noise":  # The paper adds noise after normalisation, so scale it by the std.
                noise = torch.from_numpy(random.standard_normal(depth.shape, np.float32))
                std = model.model.data_preprocessor.input_std[3:].cpu()
                new_depth = depth + level * noise * std
            case "shift":
                new_depth = shifted(depth, *level * random.choice(CARDINAL_DIRECTIONS))
            case "holes":
                new_depth = encode_depth(with_holes(metres, level, random))
            case "scale":
                new_depth = encode_depth(metres * level)
            case "no depth":
                new_depth = encode_depth(np.zeros_like(metres))
            case "light":
                dim = in_poor_light(frame["img"], level, random)
                new_colour = model.prepare({**frame, "img": dim})["inputs"][:3]
        sample = clean["data_samples"].clone()
        inputs.append({"inputs": torch.cat([new_colour, new_depth]), "data_samples": sample})
    return inputs


def _score(name: str, model: TrainedModel, seed: int) -> list[Scores]:
    """Return one model's scores on its test split under each of the CONDITIONS."""
    model.optimise()
    metric, frames = model.metric(), []
    for index in tqdm(range(len(model.dataset)), name, unit="frame", delay=1):
        clean, *corrupted = corrupted_inputs(model, index, seed)
        # An encoding may cancel a corruption, as min-max cancels a scale. Such an input equals the
        # clean one, so it needs no forward pass.
        differs = [not item["inputs"].equal(clean["inputs"]) for item in corrupted]
        changed = [item for item, is_new in zip(corrupted, differs, strict=True) if is_new]
        with _colour_encoded_once(model.model.backbone):
            counts = map(metric.count, model.predict([clean, *changed]))
            on_clean = next(counts)
            frames.append([on_clean, *(next(counts) if new else on_clean for new in differs)])
    return [metric.scores(condition) for condition in zip(*frames, strict=True)]


def _colour_encoded_once(encoder: Any) -> AbstractContextManager[Any]:
    """Return a context that caches colour features, as most conditions leave colour unchanged."""
    colour = getattr(encoder, "rgb", None)
    is_independent = isinstance(encoder, IndependentColour) and encoder.colour_is_independent
    if colour is None or not is_independent:
        return nullcontext()
    forward = colour.forward
    seen: list[tuple[torch.Tensor, Pyramid]] = []

    def encode_one(image: torch.Tensor) -> Pyramid:
        if not (pyramid := next((maps for known, maps in seen if known.equal(image)), None)):
            seen.append((image, pyramid := forward(image)))
        return pyramid

    def cached_forward(images: torch.Tensor) -> Pyramid:
        return tuple(map(torch.cat, zip(*map(encode_one, images.split(1)), strict=True)))

    return swapped(colour, "forward", cached_forward)


def _require_same_scoring(models: Sequence[TrainedModel]) -> None:
    """Raise a UserError if the models differ in label size, absent-class rule or `test_cfg`."""
    first: dict[str, Any] = {}
    for model in models:
        own = {"label size": model.prepare(model.frame(0))["data_samples"].ori_shape}
        own["absent_classes"] = model.metric().absent_classes
        own["test_cfg"] = scoring_settings(model.cfg, "test")["inference"]
        for key, value in own.items():
            if value != first.setdefault(key, value):
                raise UserError(
                    f"{models[0].name} is scored with {key} {first[key]}, but {model.name} with "
                    f"{value}. Score them alike, or give them in separate commands."
                )
