"""The learning rate schedule."""

from typing import Any

from mmengine.optim.scheduler.lr_scheduler import LRSchedulerMixin
from mmengine.optim.scheduler.param_scheduler import _ParamScheduler
from mmseg.registry import PARAM_SCHEDULERS

from ..errors import UserError


@PARAM_SCHEDULERS.register_module()
class WarmupPolyLR(LRSchedulerMixin, _ParamScheduler):
    """A learning rate schedule with a linear warm-up, then polynomial decay towards 0.

    The warm-up is a fraction of the run, so the schedule fits a run of any length. No step runs at
    a learning rate of 0.

    Args:
        optimizer: The optimizer, or its wrapper. The runner passes it.
        warmup_share: The fraction of the steps that the warm-up takes, from 0 to below 1.
        end: The step at which the schedule ends. The runner sets it to the length of the run,
            unless the config gives it.
        power: The exponent of the decay. 1 makes it linear.
        stairs: If set, the rate is held constant over this many equally long intervals of the
            decay. By default it falls at every step.
        **span: The other options of MMEngine's schedulers, such as `begin` and `by_epoch`.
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
            stair = (self.last_step - self.warmup_steps) * stairs // steps
            factor = (1 - stair / stairs) ** self.power
        return [base * factor for base in self.base_values]
