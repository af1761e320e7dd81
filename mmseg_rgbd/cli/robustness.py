"""Score models with noisy, shifted, holed, rescaled or missing depth, and in poor light."""

import argparse

from .options import add_json, add_models, add_out, loaded_models, seed
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_models(parser)
    add_out(parser, "work_dirs/robustness")
    parser.add_argument("--seed", type=seed, default=0, metavar="N", help="of the perturbations")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.robustness import robustness
    from ..files.atomic import write_json
    from ..reporting.document import write_document
    from ..reporting.formats import as_text
    from ..reporting.robustness import robustness_blocks

    models = loaded_models(args)
    args.out.mkdir(parents=True, exist_ok=True)  # A wrong path should not wait for the scores.
    rows = robustness(models, seed=args.seed)
    for path in filter(None, [args.out / "robustness.json", args.json]):
        write_json(path, rows)
    table, plot = robustness_blocks(rows)
    page = write_document([table, plot], args.out, "robustness")
    print(f"{as_text(table)}\nWrote {page}, and the files beside it")
