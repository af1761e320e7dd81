"""Write a checkpoint as a model file, which needs no config."""

import argparse
from pathlib import Path

from .options import add_config_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="+", metavar="MODEL", help="CONFIG CHECKPOINT, or a run's work folder"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.safetensors")
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.export import export
    from ..apis.loading import load_models
    from ..errors import UserError
    from ..files.atomic import require_not_an_input

    require_not_an_input([args.out], args.models)
    model, *others = load_models(args.models, args.cfg_options, device="cpu")
    if others:
        raise UserError("A model file holds one model. Export each to its own file.")
    export(model, args.out)
    print(f"Wrote {args.out}, {args.out.stat().st_size / 1e6:.1f} MB")
