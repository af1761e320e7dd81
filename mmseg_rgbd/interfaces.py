"""What passes between the parts of a model, and the optional methods that a part may have.

A class need not inherit from these protocols. Having the named members is enough, and a user's
class is then treated exactly as ours are.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import torch
from torch import Tensor, nn

from .errors import UserError

Pyramid = tuple[Tensor, ...]
"""(B, C, H, W) feature maps, from fine to coarse."""


class PyramidPair(NamedTuple):
    """The two modalities' pyramids, not yet fused.

    Args:
        rgb: The colour branch's maps.
        depth: The depth branch's maps.
    """

    rgb: Pyramid
    depth: Pyramid


@runtime_checkable
class Foldable(Protocol):
    """A layer that has a cheaper equivalent at inference, which `optimize_for_inference` uses."""

    def folded(self) -> nn.Module:
        """Return a module that gives the same outputs in evaluation mode."""


@runtime_checkable
class Explainable(Protocol):
    """A block whose inner maps the `explain` command draws."""

    def explained_maps(self) -> dict[str, nn.Module]:
        """Return, by title, the layers whose (B, C, H, W) outputs are drawn."""


@runtime_checkable
class LogsScalars(Protocol):
    """A block whose learnt values `FusionScalarsHook` writes to the log."""

    def logged_scalars(self) -> dict[str, float]:
        """Return the values by name."""


@runtime_checkable
class RecordsSettings(Protocol):
    """A module with settings that change its output but none of its tensors.

    A checkpoint stores the attributes that `recorded_settings` names, with the module's class, and
    is refused by a model in which they differ.
    """

    recorded_settings: Sequence[str]


@runtime_checkable
class StagedBackbone(Protocol):
    """A backbone that an encoder can run one stage at a time, to fuse between the stages.

    `channels` lists each stage's width. For InterleavedEncoder it also has `pooled`, which is True
    if the stages do not stride, so that the encoder has to max-pool between them.
    """

    in_channels: int
    channels: Sequence[int]

    def stage(self, index: int, maps: Tensor) -> Tensor:
        """Compute one stage's (B, C, H, W) map.

        Args:
            index: The stage, counted from 0.
            maps: The image, or the map of the stage before.
        """


@runtime_checkable
class FrozenBackbone(Protocol):
    """A timm backbone with a frozen part, which can be cached and left out of a model file.

    `FeatureCacheHook` sets `cache`, which `forward` then calls in place of `frozen_part`.
    """

    name: str
    pretrained: bool | str | None
    cache: Callable[[Tensor], Tensor] | None

    def frozen_part(self, image: Tensor) -> Tensor:
        """Compute the features that training never changes.

        Args:
            image: A normalised (B, 3, H, W) batch.
        """

    def frozen_settings(self) -> tuple[Any, ...]:
        """Return whatever, besides the weights and the image, decides those features."""

    def frozen_weights(self) -> dict[str, Tensor]:
        """Return the frozen parameters by name."""

    def matching_hub_revision(self) -> str | None:
        """Return the hub revision that holds exactly these frozen weights, or None."""

    def load_pretrained(self, source: bool | str, fix: str, revision: str | None = None) -> None:
        """Load pretrained weights.

        Args:
            source: True for the model hub, or the path of a local copy.
            fix: The advice that ends the message if they cannot be loaded.
            revision: The hub's commit to take them from.
        """


@runtime_checkable
class IndependentColour(Protocol):
    """An encoder whose `rgb` backbone never sees depth, if `colour_is_independent` is True.

    `robustness` then encodes a frame's colour once for all of its corrupted depth maps.
    """

    colour_is_independent: bool


@runtime_checkable
class UsesIntrinsics(Protocol):
    """A depth encoding that also takes the frame's `Intrinsics`, if `uses_intrinsics` is True."""

    uses_intrinsics: bool


@runtime_checkable
class Deterministic(Protocol):
    """A transform or depth encoding that draws no random numbers, if `is_deterministic` is True.

    `FrameCacheHook` then keeps its results between epochs.
    """

    is_deterministic: bool


@runtime_checkable
class KeepsDepthAligned(Protocol):
    """A transform that is safe in an RGB-D pipeline, if `keeps_depth_aligned` is True.

    It must move every array that `results["seg_fields"]` names along with `results["img"]`.
    """

    keeps_depth_aligned: bool


def split_modalities(inputs: Tensor, *, depth_channels: int) -> tuple[Tensor, Tensor]:
    """Split a model's input into its colour and its depth.

    Args:
        inputs: The (B, 3+D, H, W) batch.
        depth_channels: How many channels the depth branch reads. A single one is repeated.
    """
    given = inputs.shape[1] - 3
    if given not in (1, depth_channels):
        raise UserError(
            f"The encoder reads 3 colour channels and 1 or {depth_channels} of depth, but the "
            f"input has {inputs.shape[1]} in all. End the pipeline with PackRGBDInputs, and set "
            "the encoder's depth_in_channels, or its depth backbone's in_channels or in_chans, to "
            "what the depth encoding gives."
        )
    rgb, depth = inputs[:, :3], inputs[:, 3:].expand(-1, depth_channels, -1, -1)
    # Either slice has to be copied to be dense, so choose the layout that convolves fastest.
    layout = torch.channels_last
    return rgb.contiguous(memory_format=layout), depth.contiguous(memory_format=layout)
