"""A plain vision transformer from timm, frozen or with its last blocks tuned."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import timm
import torch
from mmseg.registry import MODELS
from torch import Tensor

from ...errors import UserError
from ...interfaces import Pyramid
from ...layers.free_size import free_size
from ...layers.low_rank import add_low_rank
from ...layers.resize import resize_to
from .timm_model import TimmModel


@MODELS.register_module()
class PlainViT(TimmModel):
    """An image in; the normalised tokens after each of `blocks`, counted from 1, as maps out.

    The image is resized to whole patches. Only the last `tuned_blocks` blocks learn: whole, or
    with `rank` through a low-rank addition to each matrix.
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
        if timm.is_model(name) and not timm.models.is_model_in_modules(
            name, ["vision_transformer"]
        ):
            raise UserError(f"{name} is no plain vision transformer. Use TimmPyramid for it.")
        super().__init__(name=name, num_classes=0, dynamic_img_size=True, **options)
        depth, self.blocks = len(self.model.blocks), sorted(blocks)
        if not blocks or not 0 < self.blocks[0] <= self.blocks[-1] <= depth:
            raise UserError(f"blocks is {list(blocks)}, but {self.name} has blocks 1 to {depth}.")
        if not 0 <= tuned_blocks <= self.blocks[-1]:
            raise UserError(f"tuned_blocks is {tuned_blocks}. Give 0 to {self.blocks[-1]}.")
        self.frozen_blocks = self.blocks[-1] - tuned_blocks
        self.kept = sorted({*(b for b in blocks if b < self.frozen_blocks), self.frozen_blocks})
        self.channels = [self.model.embed_dim] * len(blocks)
        self.model.requires_grad_(False)
        tuned = self.model.blocks[self.frozen_blocks : self.blocks[-1]]
        if rank:
            add_low_rank(tuned, rank)
        else:
            tuned.requires_grad_(True)
        # FeatureCacheHook sets it, to stand in for `frozen_part`.
        self.cache: Callable[[Tensor], Tensor] | None = None
        self.train()

    def train(self, mode: bool = True) -> "PlainViT":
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
        return tuple(
            self.model.norm(level).unflatten(1, (rows, columns)).permute(0, 3, 1, 2)
            for level in patches
        )

    @torch.no_grad()
    def frozen_part(self, image: Tensor) -> Tensor:
        """(B, 3, H, W) in; (B, len(kept), tokens, C) out."""
        tokens = self.model.norm_pre(self.model._pos_embed(self.model.patch_embed(image)))
        kept = [] if self.frozen_blocks else [tokens]
        for number, block in enumerate(self.model.blocks[: self.frozen_blocks], 1):
            tokens = block(tokens)
            if number in self.kept:
                kept.append(tokens)
        return torch.stack(kept, 1)

    def frozen_weights(self) -> dict[str, Tensor]:
        return {name: p for name, p in self.named_parameters() if not p.requires_grad}

    def frozen_settings(self) -> tuple[Any, ...]:
        return self.name, self.options, self.kept

    def matching_hub_revision(self) -> str | None:
        # The config cannot tell, as the run may have had --no-pretrained, or a load_from.
        if self.pretrained is not True:
            return None
        fix = "To hold them in the model file, set this backbone's `pretrained` to False."
        theirs = self._pretrained_model(True, fix).state_dict(prefix="model.")
        if not all(
            weight.cpu().equal(theirs[key]) for key, weight in self.frozen_weights().items()
        ):
            return None
        return Path(cached).parent.name if (cached := self._cached_hub_file()) else "main"
