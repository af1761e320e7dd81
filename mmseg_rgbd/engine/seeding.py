"""Random draws that depend only on the run's seed and on where the run stands.

Nothing carries over from one sample or step to the next, so a resumed run repeats the unbroken one
with any number of loader workers, and no epoch repeats another's augmentation.
"""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from mmengine.dist import get_rank
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import DATA_SAMPLERS, DATASETS, HOOKS
from torch.utils.data import Dataset, Sampler

_SAMPLE, _STEP = 0, 1


def _seed_at(run_seed: int, *position: int) -> int:
    return int(np.random.SeedSequence([run_seed, get_rank(), *position]).generate_state(1)[0])


def _seed_host(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)


def seeded_dataloader(dataloader: dict[str, Any]) -> dict[str, Any]:
    """Rewrite a dataloader's config so that every draw brings its own seed.

    Args:
        dataloader: The training loader's config.
    """
    return {
        **dataloader,
        "dataset": {"type": _SeededDataset, "dataset": dataloader["dataset"]},
        "sampler": {"type": _SeededSampler, "sampler": dataloader["sampler"]},
    }


class _SeededDataset(Dataset[Any]):
    def __init__(self, dataset: Any) -> None:
        self.dataset = DATASETS.build(dataset) if isinstance(dataset, dict) else dataset
        self.metainfo = self.dataset.metainfo

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, draw: tuple[int, int]) -> Any:
        index, seed = draw
        _seed_host(seed)
        return self.dataset[index]


class _SeededSampler(Sampler[tuple[int, int]]):
    def __init__(self, sampler: dict[str, Any], dataset: _SeededDataset, seed: int | None) -> None:
        self.sampler = DATA_SAMPLERS.build(sampler, default_args={"dataset": dataset, "seed": seed})
        self.seed = self.sampler.seed if seed is None else seed
        self.epoch = 0
        self.skipped = 0
        if hasattr(self.sampler, "skip"):  # How the fork's iteration-based loop catches up.
            self.skip = self._skip

    def __len__(self) -> int:
        return len(self.sampler)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for draw, index in enumerate(self.sampler, self.skipped):
            yield index, _seed_at(self.seed, _SAMPLE, self.epoch, draw)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch
        self.sampler.set_epoch(epoch)

    def _skip(self, draws: int) -> None:
        self.skipped = draws
        self.sampler.skip(draws)


@HOOKS.register_module()
class StepSeedHook(Hook):
    """Seeds each step's random draws, such as dropout's, by the step's place in the run."""

    priority = "HIGHEST"

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        seed = _seed_at(runner.seed, _STEP, runner.iter)
        _seed_host(seed)
        if torch.cuda.is_initialized():
            torch.cuda.manual_seed(seed)
