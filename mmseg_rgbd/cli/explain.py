"""Draw models side by side, their structure priors and gates, and their worst frames."""

import argparse

from .options import add_models, add_out, count, loaded_models
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_models(parser)
    add_out(parser, "work_dirs/explain")
    parser.add_argument(
        "--frames", nargs="+", default=[], metavar="ID", help="default: four across the test split"
    )
    parser.add_argument(
        "--worst",
        type=count,
        default=4,
        metavar="N",
        help="also draw this many of the worst; 0 saves scoring every frame; default: 4",
    )


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.explain import explain

    if worst := explain(loaded_models(args), args.out, frames=args.frames, worst=args.worst):
        print(f"The worst frames: {', '.join(worst)}")
    print(f"Wrote the pictures in {args.out}")
