"""The learning rate schedule."""

from typing import Any

from mmengine.optim.scheduler.lr_scheduler import LRSchedulerMixin
from mmengine.optim.scheduler.param_scheduler import _ParamScheduler
from mmseg.registry import PARAM_SCHEDULERS

from ..errors import UserError


@PARAM_SCHEDULERS.register_module()
class WarmupPolyLR(LRSchedulerMixin, _ParamScheduler):
    """A linear warm-up over `warmup_share` of the run, then polynomial decay towards 0.

    It names no epoch, so it fits a run of any length, and no step runs at a rate of 0. With
    `stairs`, the decay is that many equal steps.
    """

    def __init__(
        self,
        optimizer: Any,
        *,
        warmup_share: float,
        end: int,
        power: float = 0.9,
        stairs: int | None = None,
        **span: Any,
    ) -> None:
        if not 0 <= warmup_share < 1:
            raise UserError(f"warmup_share is {warmup_share}. Give a share of the run, below 1.")
        self.total_steps = end - span.get("begin", 0)
        self.warmup_steps = min(round(warmup_share * self.total_steps), self.total_steps - 1)
        self.power = power
        self.stairs = stairs
        super().__init__(optimizer, end=end, **span)

    def _get_value(self) -> list[float]:
        if self.last_step < self.warmup_steps:
            factor = (self.last_step + 1) / self.warmup_steps
        else:
            steps = self.total_steps - self.warmup_steps
            stairs = self.stairs or steps
            descended = (self.last_step - self.warmup_steps) * stairs // steps
            factor = (1 - descended / stairs) ** self.power
        return [base * factor for base in self.base_values]
