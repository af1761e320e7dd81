"""The `sweep` command."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from mmengine.config import Config

from ..checkpoints.conditions import describe_frames, scoring_settings, training_settings
from ..checkpoints.record import record_of
from ..checkpoints.resolver import latest_checkpoint
from ..config import build_dataset, config_name, load_config, set_data_root
from ..engine.defaults import with_defaults
from ..engine.edits import adjust_training, use_tta
from ..errors import UserError, first_few
from ..files.atomic import read_json
from ..files.checkpoints import read_checkpoint
from .evaluate import evaluate
from .train import train


@dataclass(frozen=True)
class _Job:
    cfg: Config
    seed: int
    folder: Path
    training_frames: dict[str, Any]
    test_frames: dict[str, Any]


def sweep(
    configs: Sequence[str | Path | Config],
    seeds: Sequence[int],
    *,
    options: Mapping[str, Any] | None = None,
    work_dir: str | Path = "work_dirs/sweep",
    data_root: str | Path | None = None,
    epochs: int | None = None,
    pretrained: bool = True,
    amp: bool = False,
    device: str | None = None,
) -> list[Path]:
    """Train and test each config with each seed, and return the runs' folders.

    Finished runs are skipped. Several processes that make the same call share the runs.

    Args:
        configs: Config files, names of ours, or loaded configs.
        seeds: The seeds.
        options: Settings to change in the config, by dotted key.
        work_dir: Each run goes into `work_dir/CONFIG_NAME/seed_N`.
        data_root: The data set's folder, in place of the configs'.
        epochs: A new length for the runs. The schedules are rescaled to it.
        pretrained: If False, the backbones start from random weights.
        amp: Whether to train in mixed precision.
        device: Where to train. The default is a GPU if there is one.
    """
    prepared = {}
    for config in configs:  # Every config and data set is checked before any trains.
        cfg = load_config(config, {**(options or {}), **({"device": device} if device else {})})
        if (name := config_name(cfg)) in prepared:
            raise UserError(f"Two configs are named {name}. Rename one, or give it once.")
        set_data_root(cfg, data_root)
        adjust_training(cfg, epochs=epochs, pretrained=pretrained, amp=amp)
        prepared[name] = cfg, [describe_frames(build_dataset(cfg, s)) for s in ("train", "test")]
    # Seed by seed, so that a sweep cut short still compares all its configs.
    jobs = [
        _Job(cfg, seed, Path(work_dir, name, f"seed_{seed}"), *frames)
        for seed in dict.fromkeys(seeds)
        for name, (cfg, frames) in prepared.items()
    ]

    failures, queue = [], [(job, False) for job in jobs]
    for job, wait in queue:
        job.folder.mkdir(parents=True, exist_ok=True)
        lock = job.folder / ".sweep.lock"
        if wait:
            print(f"Waiting for the sweep that holds {lock}. If it died, delete that.", flush=True)
        try:
            with FileLock(lock).acquire(blocking=wait):
                print(f"Run {jobs.index(job) + 1} of {len(jobs)}: {job.folder}", flush=True)
                _finish(job)
        except Timeout:
            queue.append((job, True))  # Come back to it, in case the other process dies.
        except UserError as error:  # One diverging seed should not cost the night's other runs.
            failures.append(f"{job.folder}: {error.without_traceback}")
            print(failures[-1], flush=True)
    if failures:
        raise UserError("\n".join([f"{len(failures)} of {len(jobs)} runs failed.", *failures]))
    print(f"Every run is done. The `report` command compares them: give it {work_dir}")
    return [job.folder for job in jobs]


def _finish(job: _Job) -> None:
    run = _last_record(job)
    if not run or run["iteration"] < run["iterations"]:
        train(job.cfg, work_dir=job.folder, seed=job.seed, resume=True)
        run = _last_record(job)
    # The last validation of a paper's config is its test already.
    if (tested := load_config(job.cfg)).get("tta"):
        use_tta(tested)
    scoring = {"frames": job.test_frames, **scoring_settings(tested, "test")}
    saved = (read_json(path, "Remove it.") for path in job.folder.glob("*/*scores*.json"))
    if not any(s.get("run") == run and scoring.items() <= s["scoring"].items() for s in saved):
        evaluate(job.cfg, work_dir=job.folder, seed=job.seed)


def _last_record(job: _Job) -> dict[str, Any] | None:
    """Return the record in the folder's last checkpoint, which must be of this very experiment."""
    if (checkpoint := latest_checkpoint(job.folder)) is None:
        return None
    run = record_of(read_checkpoint(checkpoint)).get("run", {})
    then = {**run.get("settings", {}), "seed": run.get("seed"), "frames": run.get("frames")}
    now = training_settings(with_defaults(job.cfg))
    now |= {"seed": job.seed, "frames": job.training_frames}
    if changed := sorted(k for k in {*then, *now} - {"processes"} if then.get(k) != now.get(k)):
        raise UserError(
            f"it holds a run with other {first_few(changed)}. Go on with the settings and data "
            "that it began with, or give another --work-dir."
        )
    return run
