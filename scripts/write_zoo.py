"""Writes model-index.yml and docs/zoo.md from the configs and configs/scores.yml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import yaml

from mmseg_rgbd.apis.profile import example_input
from mmseg_rgbd.checkpoints.conditions import dataset_name
from mmseg_rgbd.config import build_dataset, build_model, load_config
from mmseg_rgbd.evaluation.costs import WHOLE, count_multiply_adds, count_parameters
from mmseg_rgbd.inference.fast.folding import fold

REPOSITORY = Path(__file__).parent.parent
# These check the code or serve to make choices, and have no result to list.
_UNLISTED = ("_val", "_four_frames", "_rooms", "_rooms_rgb_only")
_COLLECTIONS = [
    {
        "Name": "SPGNet",
        "README": "docs/spgnet.md",
        "Paper": "https://doi.org/10.3390/jimaging12080394",
    },
    {"Name": "DDNet", "README": "docs/ddnet.md"},
    {"Name": "Guided", "README": "docs/guided.md"},
    {"Name": "Baselines", "README": "docs/baselines.md"},
]
_INTRODUCTION = """\
# Model zoo

<!-- `make zoo` writes this page from the configs and configs/scores.yml. -->

    mim search mmseg_rgbd --model ddnet

Multiply-adds are for one 640×480 frame, attention included, as [`profile`](analysis.md#profile)
counts them, although DDNet and the guided, laptop and study configs run on smaller frames.
Each measured score links to its method: the data and label sizes differ, so these columns rank
nothing. Published scores of 100 epochs, from SPGNet's tables, do not compare with the
authors' own, of [far longer runs](baselines.md#protocols).
Weights ship for [two guided configs](models.md).

| Config | Data | Parameters (M) | Multiply-adds (G) | Published mIoU | Measured mIoU |
|---|---|---:|---:|---|---|
"""


def zoo_files(known: Mapping[str, Any]) -> dict[Path, str]:
    """The sizes of the configs that are `known` are not measured again."""
    scores = yaml.safe_load((REPOSITORY / "configs/scores.yml").read_text())
    paths = [
        path
        for path in (REPOSITORY / "configs").rglob("*.py")
        if "_base_" not in path.parts and not path.stem.endswith(_UNLISTED)
    ]
    if unknown := {*scores["published"], *scores["measured"]} - {path.stem for path in paths}:
        raise SystemExit(f"configs/scores.yml names configs that do not exist: {sorted(unknown)}")
    models, rows = [], []
    for path in sorted(paths, key=lambda p: (_collection(p) != "SPGNet", p.parent.parts, p.name)):
        published, measured = (scores[kind].get(path.stem) for kind in ("published", "measured"))
        models.append(model := _entry(path, published, measured, known.get(path.stem)))
        facts = model["Metadata"]
        cells = [
            f"[{path.stem}](../{model['Config']})",
            facts["Training Data"],
            f"{facts['Parameters'] / 1e6:.2f}",
            f"{facts['Multiply-adds'] / 1e9:.1f}",
            "{}, {}".format(*published) if published else "",
            "[{:.2f}]({})".format(*measured) if measured else "not trained",
        ]
        rows.append(f"| {' | '.join(cells)} |\n")
    index = yaml.safe_dump({"Collections": _COLLECTIONS, "Models": models}, sort_keys=False)
    return {
        REPOSITORY / "model-index.yml": f"# Written by `make zoo`.\n{index}",
        REPOSITORY / "docs/zoo.md": _INTRODUCTION + "".join(rows),
    }


def _collection(path: Path) -> str:
    place = path.relative_to(REPOSITORY).as_posix()
    return next(
        (name for name in ("Baselines", "DDNet", "Guided") if name.lower() in place), "SPGNet"
    )


def _sizes(cfg: Any) -> dict[str, int]:
    with torch.device("meta"):  # Shapes alone: no memory, and no arithmetic.
        model = build_model(cfg)
    parameters, inputs = count_parameters(model), example_input(cfg, (480, 640)).to("meta")
    fold(model)
    return {"Parameters": parameters, "Multiply-adds": count_multiply_adds(model, inputs)[WHOLE]}


def _entry(path: Path, published: Any, measured: Any, sizes: Any) -> dict[str, Any]:
    cfg = load_config(path)
    data = dataset_name(build_dataset(cfg, "test", lazy_init=True))
    scores = {"published mIoU": published, "measured mIoU": measured}
    metrics = {name: score[0] for name, score in scores.items() if score}
    results = [{"Task": "Semantic Segmentation", "Dataset": data, "Metrics": metrics}]
    return {
        "Name": path.stem,
        "In Collection": _collection(path),
        "Config": path.relative_to(REPOSITORY).as_posix(),
        "Metadata": {**(sizes or _sizes(cfg)), "Training Data": data},
        **({"Results": results} if metrics else {}),
    }


if __name__ == "__main__":
    for file, text in zoo_files({}).items():
        file.write_text(text, encoding="utf-8")
