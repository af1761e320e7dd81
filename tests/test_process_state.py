"""The package leaves the user's process as it found it, and its additions can be turned off."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import REPOSITORY
from mmengine.config import Config
from mmengine.registry import DefaultScope

from mmseg_rgbd import RGBDInferencer, load_config
from mmseg_rgbd.engine.defaults import our_hooks
from mmseg_rgbd.engine.runner import RGBDRunner


def test_loading_models_in_threads_changes_nothing_in_the_process(checkpoint):
    def state():
        allowed = set(torch.serialization.get_safe_globals())
        scope = DefaultScope.get_current_instance().instance_name
        generator = torch.get_rng_state().tolist()
        return allowed, dict(os.environ), generator, scope, vars(Config)["_get_cfg_path"]

    with torch.serialization.safe_globals([Fraction, np.ndarray]):  # We allow the second too.
        before = state()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: RGBDInferencer(model=checkpoint.parent), range(3)))
        assert state() == before


def test_the_saved_config_shows_every_hook_and_setting_of_a_run(tiny, checkpoint):
    saved = Config.fromfile(checkpoint.with_name("config.py"))
    assert saved.onednn is saved.fused_optimizer is True
    runner = RGBDRunner.from_cfg(load_config(tiny, {"work_dir": "run"}))
    ours = {type(hook) for hook in runner.hooks if type(hook).__module__.startswith("mmseg_rgbd")}
    shown = {hook["type"] for hook in saved.default_hooks.values()}
    assert len(ours) > 7 and {hook.__name__ for hook in ours} <= shown


@pytest.mark.parametrize("on", [True, False])
def test_each_addition_can_be_turned_off(tiny, on, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "mmseg_rgbd.engine.runner.accelerate", lambda _, onednn: calls.append(onednn)
    )
    cfg = load_config(tiny, {"work_dir": "run", "onednn": on, "fused_optimizer": on})
    del cfg.optim_wrapper.optimizer["fused"]
    if not on:
        cfg.default_hooks.update(dict.fromkeys(our_hooks()))
    runner = RGBDRunner.from_cfg(cfg)
    optimizer = runner.build_optim_wrapper(cfg.optim_wrapper).optimizer
    assert calls == [on] and bool(optimizer.defaults["fused"]) == on
    running = {type(hook).__name__ for hook in runner.hooks}
    assert all((hook["type"] in running) == on for hook in our_hooks().values())


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [("mmseg_rgbd", r"unittest|WIDENS_LATER"), ("configs", r"pipeline(\[-?\d|\.\d)")],
)
def test_nothing_is_patched_or_set_by_its_place_in_a_list(folder, pattern):
    files = list(Path(REPOSITORY, folder).rglob("*.py"))
    assert len(files) > 50
    assert not [path for path in files if re.search(pattern, path.read_text(encoding="utf-8"))]
