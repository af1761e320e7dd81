"""A plain vision transformer from timm, frozen or with its last blocks tuned."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import timm
import torch
from mmseg.registry import MODELS
from timm.models import is_model_in_modules
from torch import Tensor

from ...errors import UserError
from ...interfaces import Pyramid
from ...internals.torch_parts import embedded_patches
from ...layers.free_size import free_size
from ...layers.low_rank import add_low_rank
from ...layers.resize import resize_to
from .timm_model import TimmModel


@MODELS.register_module()
class PlainViT(TimmModel):
    """A plain vision transformer (ViT) from timm, frozen or with its last blocks fine-tuned.

    It resizes the image to the nearest whole number of patches, and returns the layer-normalised
    patch tokens of the chosen blocks as (B, C, h, w) maps.

    Args:
        name: The timm model, which must be one of its `vision_transformer` module.
        blocks: The blocks whose outputs are returned, counted from 1. Later ones do not run.
        tuned_blocks: How many blocks are trained, counting back from the last of `blocks`.
        rank: If given, those blocks learn only a LoRA update of this rank in each linear layer.
        **options: `pretrained`, as for TimmPyramid, and options for `timm.create_model`.
    """

    recorded_settings = ("blocks",)

    def __init__(
        self,
        *,
        name: str,
        blocks: Sequence[int],
        tuned_blocks: int = 0,
        rank: int | None = None,
        **options: Any,
    ) -> None:
        if timm.is_model(name) and not is_model_in_modules(name, ["vision_transformer"]):
            raise UserError(f"{name} is no plain vision transformer. Use TimmPyramid for it.")
        super().__init__(name=name, num_classes=0, dynamic_img_size=True, **options)
        depth, self.blocks = len(self.model.blocks), sorted(blocks)
        if not blocks or not 0 < self.blocks[0] <= self.blocks[-1] <= depth:
            raise UserError(f"blocks is {list(blocks)}, but {self.name} has blocks 1 to {depth}.")
        if not 0 <= tuned_blocks <= self.blocks[-1]:
            raise UserError(f"tuned_blocks is {tuned_blocks}. Give 0 to {self.blocks[-1]}.")
        self.frozen_blocks = self.blocks[-1] - tuned_blocks
        # The frozen blocks whose tokens are needed: those returned, and the last one.
        self.kept = sorted({*(b for b in blocks if b < self.frozen_blocks), self.frozen_blocks})
        self.channels = [self.model.embed_dim] * len(blocks)
        self.model.requires_grad_(False)
        tuned = self.model.blocks[self.frozen_blocks : self.blocks[-1]]
        if rank:
            add_low_rank(tuned, rank)
        else:
            tuned.requires_grad_(True)
        # FeatureCacheHook sets this to a function that is called in place of `frozen_part`.
        self.cache: Callable[[Tensor], Tensor] | None = None
        self.train()

    def train(self, mode: bool = True) -> "PlainViT":
        """Set the mode of the blocks after the frozen ones. The rest stay in evaluation mode."""
        super().train(mode)
        self.model.eval()
        self.model.blocks[self.frozen_blocks :].train(mode)
        return self

    def forward(self, image: Tensor) -> Pyramid:
        patch = self.model.patch_embed.patch_size[0]
        rows, columns = free_size([max((n + patch // 2) // patch, 1) for n in image.shape[2:]])
        image = resize_to(image, (rows * patch, columns * patch))
        frozen = (self.cache or self.frozen_part)(image)
        tokens = dict(zip(self.kept, frozen.unbind(1), strict=True))
        for block in range(self.frozen_blocks, self.blocks[-1]):
            tokens[block + 1] = self.model.blocks[block](tokens[block])
        patches = (tokens[block][:, self.model.num_prefix_tokens :] for block in self.blocks)
        grids = (self.model.norm(level).unflatten(1, (rows, columns)) for level in patches)
        return tuple(grid.permute(0, 3, 1, 2) for grid in grids)

    @torch.no_grad()
    def frozen_part(self, image: Tensor) -> Tensor:
        """Run the frozen blocks on (B, 3, H, W), and return (B, len(kept), tokens, C)."""
        tokens = embedded_patches(self.model, image)
        kept = [] if self.frozen_blocks else [tokens]
        for number, block in enumerate(self.model.blocks[: self.frozen_blocks], 1):
            tokens = block(tokens)
            if number in self.kept:
                kept.append(tokens)
        return torch.stack(kept, 1)

    def frozen_weights(self) -> dict[str, Tensor]:
        """Return the frozen parameters by name."""
        return {name: p for name, p in self.named_parameters() if not p.requires_grad}

    def frozen_settings(self) -> tuple[Any, ...]:
        """Return the settings that decide the output of `frozen_part`."""
        return self.name, self.options, self.kept

    def matching_hub_revision(self) -> str | None:
        """Return the hub revision that holds exactly these frozen weights, or None."""
        # The weights are compared, since the run may have used --no-pretrained or load_from.
        if self.pretrained is not True:
            return None
        fix = "To hold them in the model file, set this backbone's `pretrained` to False."
        theirs = self._pretrained_model(True, fix).state_dict(prefix="model.")
        if not all(ours.cpu().equal(theirs[key]) for key, ours in self.frozen_weights().items()):
            return None
        return Path(cached).parent.name if (cached := self._cached_hub_file()) else "main"
