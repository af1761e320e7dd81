"""Building a timm model, and loading its pretrained weights strictly."""

from pathlib import Path
from typing import Any

import timm
import torch
from huggingface_hub import try_to_load_from_cache
from mmengine.logging import print_log
from mmengine.model import BaseModule
from torch import nn

from ...errors import UserError, first_few, first_line

_COMPARISON_SEED = 0x5EED
_FIX = (
    "Set this backbone's `pretrained` to a local copy of the model's weights (such as "
    "--cfg-options model.backbone.rgb.pretrained=model.safetensors), or train with --no-pretrained."
)


class TimmModel(BaseModule):
    """The base of the backbones that wrap a timm model.

    Pretrained weights are loaded in `init_weights()`, so testing downloads nothing.

    Args:
        name: The model's name in timm.
        pretrained: True for the model hub's weights, or the path of a local copy. None or False
            leaves the weights random.
        **options: Passed to `timm.create_model`.
    """

    def __init__(self, *, name: str, pretrained: bool | str | None = None, **options: Any) -> None:
        super().__init__()
        self.name = name
        self.pretrained = pretrained
        self.options = options
        if ":" not in name and not timm.is_model(name):
            raise UserError(f"timm has no model '{name}'. Choose one from timm.list_models().")
        self.model: Any = timm.create_model(name, **self.options)

    def init_weights(self) -> None:
        # The parent's method is skipped: it would call timm's init_weights() and erase the weights.
        if self.pretrained:
            self.load_pretrained(self.pretrained, _FIX)
            self._require_all_loaded(self.pretrained)
            count = len(self.model.state_dict())
            print_log(f"{self.name}: loaded {count} pretrained tensors", logger="current")
        self.is_init = True

    def load_pretrained(self, source: bool | str, fix: str, revision: str | None = None) -> None:
        """Load pretrained weights, as `FrozenBackbone.load_pretrained` describes.

        Keys that the source lacks stay random, so the caller must check the result.
        """
        theirs = self._pretrained_model(source, fix, revision).state_dict()
        # Our keys may differ from timm's: LoRA adds weights, and ThreeStreamEncoder drops a stem.
        ours = self.model.state_dict()
        self.model.load_state_dict({key: theirs.get(key, value) for key, value in ours.items()})

    def _cached_hub_file(self, revision: str | None = None) -> str | None:
        """Return the path of the hub's weights if they are cached, without contacting the hub."""
        if not (repository := self.model.pretrained_cfg.get("hf_hub_id")):
            return None
        found = try_to_load_from_cache(repository, "model.safetensors", revision=revision)
        return found if isinstance(found, str) else None

    def _pretrained_model(
        self, source: bool | str, fix: str, revision: str | None = None
    ) -> nn.Module:
        """Build a second model that holds the source's weights."""
        overlay: dict[str, Any] = {}
        if source is not True:
            overlay = {"file": str(Path(str(source)).expanduser())}
        elif cached := self._cached_hub_file(revision):
            overlay = {"file": cached, "custom_load": False}
        elif revision:
            overlay = {"hf_hub_id": f"{self.model.pretrained_cfg.get('hf_hub_id')}@{revision}"}
        try:
            return self._seeded_model(pretrained=True, pretrained_cfg_overlay=overlay)
        except Exception as error:  # The hub client, safetensors and torch each have their own.
            raise UserError(
                f"Cannot load the weights of {self.name} from {_name_of(source)}: "
                f"{first_line(error)}\n{fix}"
            ) from error

    def _require_all_loaded(self, source: bool | str) -> None:
        """Raise a UserError if a weight matrix did not come from the source."""
        blank = self._seeded_model().state_dict()
        # timm skips missing keys quietly. Both models drew the same random numbers, so a matrix
        # that still equals the blank model's did not come from the source.
        matrices = {k: v for k, v in self.model.named_parameters() if v.ndim > 1 and v.any()}
        if skipped := [k for k, v in matrices.items() if k in blank and v.cpu().equal(blank[k])]:
            raise UserError(f"{_name_of(source)} lacks {self.name}'s {first_few(skipped)}.\n{_FIX}")

    def _seeded_model(self, **loading: Any) -> nn.Module:
        """Build the model from a fixed seed, and leave the global random state as it was."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(_COMPARISON_SEED)
            return timm.create_model(self.name, **self.options, **loading)


def _name_of(source: bool | str) -> str:
    return "the model hub" if source is True else str(source)
