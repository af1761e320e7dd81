"""A trained model with its test pipeline, ready to run on frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmseg.models import EncoderDecoder
from mmseg.structures import SegDataSample

from ..checkpoints.conditions import describe_frames, describe_model, frames_of, model_name
from ..checkpoints.loader import load_weights, model_config, read_weights, size_limit
from ..checkpoints.record import record_of
from ..checkpoints.resolver import ModelSource, resolve_models
from ..config import build_dataset, build_model, set_data_root
from ..datasets.transforms.loading import LoadLabel, LoadRGBD
from ..errors import UserError
from ..evaluation.metric import ConfusionMetric
from ..files.depth import DepthFormat
from ..files.labels import LabelCoding
from ..files.settings import nested_dicts
from ..internals import PROCESS_STATE
from .devices import usable_device
from .fast.segmentor import optimize_for_inference

# Smaller inputs go through the model together, up to the memory that one such frame needs.
_PIXELS_A_BATCH = 480 * 640


class TrainedModel:
    """A segmentor with its classes and its test pipeline. The test set is read only when asked for.

    Args:
        cfg: The config.
        model: The segmentor that was built from it.
        name: The model's name in tables and pictures.
        data_root: The test set's folder, in place of the config's.
        device: Where the model runs. The default is a GPU if there is one.
    """

    def __init__(
        self,
        cfg: Config,
        model: Any,
        name: str,
        *,
        data_root: str | Path | None = None,
        device: str | None = None,
    ) -> None:
        self.cfg, self.name = cfg, name
        self.run: Mapping[str, Any] = {}  # The record of its training.
        self.source = ModelSource(name)
        set_data_root(cfg, data_root, ["test"])
        self.dataset = build_dataset(cfg, "test", lazy_init=True)
        self.load, *steps = self.dataset.pipeline.transforms
        if not isinstance(self.load, LoadRGBD):
            raise UserError(f"{cfg.filename} reads no depth. Use mmseg's own tools for it.")
        self.prepare = Compose(steps)  # Turns a loaded frame into the model's input.
        self.unlabelled = Compose([step for step in steps if not isinstance(step, LoadLabel)])
        self.coding = LabelCoding.of(self.dataset.metainfo)
        self.depth_format: DepthFormat = getattr(self.dataset, "depth_format", DepthFormat())
        self.classes = list(self.dataset.metainfo["classes"])
        self.palette = self.dataset.metainfo["palette"]
        self.model = model.to(usable_device(device))

    def optimise(self, **options: bool) -> None:
        """Apply `optimize_for_inference` in place. After that, the model cannot be saved.

        Args:
            **options: Its `half` and `compile`.
        """
        if isinstance(self.model, EncoderDecoder):
            onednn = self.cfg.get("onednn", True)
            optimize_for_inference(self.model, inplace=True, onednn=onednn, **options)

    @cached_property
    def frame_ids(self) -> list[str]:
        """The IDs of the test frames."""
        self.dataset.full_init()  # Left to MMEngine, it comes with a warning.
        return [frame["frame_id"] for frame in frames_of(self.dataset)]

    def frame(self, index: int) -> dict[str, Any]:
        """Return a test frame as loaded: colour, and depth in metres.

        Args:
            index: The frame's position in the test split.
        """
        return self.load(self.dataset.get_data_info(index))

    @torch.inference_mode()
    def predict(self, inputs: Sequence[Mapping[str, Any]]) -> Iterator[SegDataSample]:
        """Segment frames, and yield mmseg's result for each.

        Args:
            inputs: Frames of one size, as `prepare` or `unlabelled` gives them.
        """
        together = max(_PIXELS_A_BATCH // inputs[0]["inputs"][0].numel(), 1)
        for start in range(0, len(inputs), together):
            yield from self.model.test_step(pseudo_collate(inputs[start : start + together]))

    def metric(self) -> ConfusionMetric:
        """Return a metric that counts as the config's own does."""
        first: Mapping[str, Any] = next(nested_dicts(self.cfg.get("test_evaluator")), {})
        options = {key: first[key] for key in ("absent_classes", "ignore_index") if key in first}
        metric = ConfusionMetric(**options)
        metric.dataset_meta = self.dataset.metainfo
        return metric


def load_model(
    source: ModelSource,
    options: Mapping[str, Any] | None = None,
    *,
    encoder: str | Path | None = None,
    **placement: Any,
) -> TrainedModel:
    """Load a trained model of any kind.

    Args:
        source: What the resolver found.
        options: Settings to change in its config.
        encoder: A local copy of a model file's frozen weights, or its folder.
        **placement: TrainedModel's `data_root` and `device`.
    """
    cfg = model_config(source, options)
    # Building draws random weights, which must not move the user's generator.
    with PROCESS_STATE, torch.random.fork_rng(devices=[]):
        with size_limit(source):
            model = build_model(cfg)
        checkpoint = read_weights(source, model, encoder)
        run = checkpoint["meta"].get("provenance") or record_of(checkpoint).get("run", {})
        trained = TrainedModel(cfg, model, model_name(cfg, run), **placement)
    load_weights(model, checkpoint, source.weights, cfg, trained.classes)
    trained.source, trained.run = source, run
    return trained


def load_models(names: Iterable[Any], *settings: Any, **more: Any) -> dict[str, TrainedModel]:
    """Load models that share their test frames, under names that tell them apart.

    Args:
        names: The models, as for `resolve_models`.
        *settings: As for `load_model`.
        **more: As for `load_model`.
    """
    models = [load_model(source, *settings, **more) for source in resolve_models(names)]
    tests = [(sorted(m.frame_ids), describe_frames(m.dataset)["digest"], m.classes) for m in models]
    runs = [(model.name, model.run.get("seed")) for model in models]
    named = {}
    for place, (model, (name, seed)) in enumerate(zip(models, runs, strict=True)):
        if tests[place] != tests[0]:
            raise UserError(
                f"{models[0].name} and {name} are tested on different frames or classes. Give them "
                "in separate commands."
            )
        if runs.count((name, seed)) > 1:
            name = f"{name} ({place + 1})"
        elif sum(other.name == name for other in models) > 1:
            name = f"{name} seed {seed}"
        named[name] = model
    return named


def describe_models(named: Mapping[str, TrainedModel]) -> dict[str, Any]:
    """Identify some models and their test frames, so that a results folder can record them.

    Args:
        named: What `load_models` returned.
    """
    return {
        name: {**describe_model(model.source, model.cfg), "frames": describe_frames(model.dataset)}
        for name, model in named.items()
    }
