"""The `robustness` command."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..files.atomic import json_bytes
from ..files.results import ResultsFolder
from ..inference.robustness import robustness_rows
from ..inference.trained import describe_models, load_models
from ..reporting.document import document_files
from ..reporting.formats import as_text
from ..reporting.robustness import robustness_blocks


def robustness(
    models: Sequence[Any],
    out: Path,
    *,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    **loading: Any,
) -> list[dict[str, Any]]:
    """Score models on corrupted frames, and return a row for each model and condition.

    Args:
        models: For each model its shipped name, model file or work folder, or a config and then its
            checkpoint.
        out: The folder for the table, the plot and `robustness.json`.
        seed: The seed of the corruptions, which are the same for every model.
        options: Settings to change in the config, by dotted key.
        overwrite: Whether files that other work made may be replaced.
        **loading: The `encoder`, `data_root` and `device` of `load_model`.
    """
    named = load_models(models, options, **loading)
    work = {"models": describe_models(named), "seed": seed}
    with ResultsFolder(out, "robustness", work, overwrite, ", ".join(named)) as folder:
        folder.claim({"robustness.json": ""})  # A refusal should not wait for the scores.
        table, plot = robustness_blocks(rows := robustness_rows(named, seed))
        pages = document_files([table, plot], "robustness")
        folder.write({"robustness.json": json_bytes(rows), **pages})
    print(f"{as_text(table)}\nWrote {out / 'robustness.html'}, and the files beside it")
    return rows
