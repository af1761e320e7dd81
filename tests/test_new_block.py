"""Follows docs/new-block.md, on generated rooms."""

import json
import re
import shlex
from pathlib import Path

import pytest
from helpers import REPOSITORY, run

PAGE = (REPOSITORY / "docs/new-block.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_page_compares_a_new_block_over_three_seeds(tiny, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("baseline.py").write_text(f"_base_ = {str(tiny)!r}\nmodel = dict(neck=dict(correct=None))")
    for name, text in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(re.sub("(?m)^_base_ = .*", '_base_ = "baseline.py"', text))
    quick = {
        "sweep": ["--epochs", 1],
        "profile": ["--size", 32, 32],
        "report": ["--json", "r.json"],
    }
    for line in re.findall(r"^    python -m mmseg_rgbd (.*)", PAGE, re.MULTILINE):
        named = "baseline" if line.startswith("report") else "baseline.py"
        command, *rest = shlex.split(line.replace("spgnet_nyu_study_baseline", named))
        assert run(command, *rest, *quick[command]) == 0
    assert [row["seeds"] for row in json.loads(Path("r.json").read_text())] == [[0, 1, 2]] * 2
    assert "agreement_nyu" in Path("report/report.md").read_text()
    assert run("explain", "runs/agreement_nyu/seed_0", "--worst", 0, "--out", "seen") == 0
    assert len(list(Path("seen/maps/agreement_nyu").iterdir())) == 4
