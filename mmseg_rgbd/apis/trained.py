"""A trained model with its test pipeline, ready to run on frames."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmengine.device import get_device
from mmseg.models import EncoderDecoder
from mmseg.structures import SegDataSample

from ..datasets.transforms.loading import LoadLabel, LoadRGBD
from ..deploy.fast import optimize_for_inference
from ..engine.compatibility import nested_dicts
from ..engine.conditions import describe_frames
from ..errors import UserError
from ..evaluation.metric import ConfusionMetric
from ..files.depth import DepthFormat
from ..labels import LabelCoding
from .config import build_dataset, set_data_root

# Smaller inputs go through the model together, up to the memory that one such frame needs.
_PIXELS_A_BATCH = 480 * 640


class TrainedModel:
    """`run` is the record of its training. `dataset` is the config's test set, which is not read
    until its frames are asked for.
    """

    def __init__(
        self,
        cfg: Config,
        model: Any,
        name: str,
        run: Mapping[str, Any],
        *,
        data_root: str | Path | None = None,
        device: str | None = None,
    ) -> None:
        self.cfg, self.name, self.run = cfg, name, run
        self.seed = run.get("seed")
        set_data_root(self.cfg, data_root)
        self.dataset = build_dataset(self.cfg, "test", lazy_init=True)
        self.load, *steps = self.dataset.pipeline.transforms
        if not isinstance(self.load, LoadRGBD):
            raise UserError(f"{self.cfg.filename} reads no depth. Use mmseg's own tools for it.")
        self.prepare = Compose(steps)  # A loaded frame in, the model's input out.
        self.unlabelled = Compose([step for step in steps if not isinstance(step, LoadLabel)])
        self.coding = LabelCoding.of(self.dataset.metainfo)
        self.depth_format: DepthFormat = getattr(self.dataset, "depth_format", DepthFormat())
        self.classes = list(self.dataset.metainfo["classes"])
        self.palette = self.dataset.metainfo["palette"]
        self.model = model.to(usable_device(device))

    def optimise(self, **options: bool) -> None:
        """`optimize_for_inference`, in place. After it, the model cannot be saved."""
        if isinstance(self.model, EncoderDecoder):
            optimize_for_inference(self.model, inplace=True, **options)

    @cached_property
    def frame_ids(self) -> list[str]:
        self.dataset.full_init()  # Left to MMEngine, it comes with a warning.
        return [self.dataset.get_data_info(index)["frame_id"] for index in range(len(self.dataset))]

    def frame(self, index: int) -> dict[str, Any]:
        """A test frame as loaded: colour, and depth in metres."""
        return self.load(self.dataset.get_data_info(index))

    @torch.inference_mode()
    def predict(self, inputs: Sequence[Mapping[str, Any]]) -> Iterator[SegDataSample]:
        """Segment prepared frames of one size."""
        together = max(_PIXELS_A_BATCH // inputs[0]["inputs"][0].numel(), 1)
        for start in range(0, len(inputs), together):
            yield from self.model.test_step(pseudo_collate(inputs[start : start + together]))

    def metric(self) -> ConfusionMetric:
        """A metric that counts as the config's own does."""
        first: Mapping[str, Any] = next(nested_dicts(self.cfg.get("test_evaluator")), {})
        options = {key: first[key] for key in ("absent_classes", "ignore_index") if key in first}
        metric = ConfusionMetric(**options)
        metric.dataset_meta = self.dataset.metainfo
        return metric


def by_name(models: Sequence[TrainedModel]) -> dict[str, TrainedModel]:
    """Tell namesakes apart by seed, or else by place."""
    names = Counter(model.name for model in models)
    seeds = Counter((model.name, model.seed) for model in models)

    def name(place: int, model: TrainedModel) -> str:
        if seeds[model.name, model.seed] > 1:
            return f"{model.name} ({place})"
        return f"{model.name} seed {model.seed}" if names[model.name] > 1 else model.name

    return {name(place, model): model for place, model in enumerate(models, 1)}


def require_same_frames(models: Sequence[TrainedModel]) -> dict[str, Any]:
    """Describe the test frames, which all the models must share."""
    ids = [sorted(model.frame_ids) for model in models]
    described = [describe_frames(model.dataset) for model in models]
    first, *others = (
        (frames["digest"], names, model.classes)
        for model, frames, names in zip(models, described, ids, strict=True)
    )
    for model, own in zip(models[1:], others, strict=True):
        if own != first:
            raise UserError(
                f"{models[0].name} and {model.name} are tested on different frames or classes. "
                "Give them in separate commands."
            )
    return described[0]


def usable_device(device: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=device or get_device()).device
    except (RuntimeError, AssertionError) as error:  # A CPU build of torch asserts.
        raise UserError(f"The device '{device}' is not available here. Use 'cpu'.") from error
