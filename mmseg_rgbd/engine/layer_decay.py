"""Layer-wise decay of the learning rate, for any backbone in any of our encoders."""

import math
import re
from collections import defaultdict
from typing import Any

from mmengine.optim import DefaultOptimWrapperConstructor
from mmseg.registry import OPTIM_WRAPPER_CONSTRUCTORS
from torch import nn

_BRANCH = re.compile(r"backbone\.(?:(?:rgb|depth|merged|backbone)\.|(?=entries|stages))")
_STAGE = r"(?:stages?|layers?|blocks|entries|features)[._]?\d+"
_BLOCK = _STAGE + r"(?:(?:\.blocks)?\.\d+)?"


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class LayerDecayConstructor(DefaultOptimWrapperConstructor):
    """mmseg's LearningRateDecayOptimizerConstructor, which knows only three backbones, for ours.

    Its `paramwise_cfg` has the same `num_layers`, `decay_rate` and `decay_type`. Each backbone's
    blocks, or with "stage_wise" its stages, are spread evenly over layers 1 to `num_layers`. Its
    stem is layer 0. Layer i learns at `decay_rate ** (num_layers + 1 - i)` times the base rate, and
    fusion blocks and heads at the base rate. Biases and norms have no weight decay.
    """

    def add_params(self, params: list[dict[str, Any]], module: nn.Module, **_: Any) -> None:
        layers, rate = self.paramwise_cfg["num_layers"], self.paramwise_cfg["decay_rate"]
        unit = _STAGE if self.paramwise_cfg.get("decay_type") == "stage_wise" else _BLOCK
        units: dict[str, list[str]] = defaultdict(list)  # Each backbone's blocks, in order.
        places = {}
        for name, _weight in module.named_parameters():
            if branch := _BRANCH.match(name):
                seen, found = units[branch[0]], re.search(unit, name)
                if found and found[0] not in seen:
                    seen.append(found[0])
                places[name] = seen, len(seen)
        for name, weight in module.named_parameters():
            layer = layers + 1
            if name in places:
                layer = math.ceil(layers * places[name][1] / max(len(places[name][0]), 1))
            group = {"params": [weight], "lr": self.base_lr * rate ** (layers + 1 - layer)}
            if weight.requires_grad:
                params.append({**group, "weight_decay": 0.0} if weight.ndim <= 1 else group)
