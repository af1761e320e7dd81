"""Convert a checkpoint that a baseline's authors published."""

import argparse
from pathlib import Path

from .options import add_config_options
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="the method's, such as cmx_nyu_b2")
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="the authors' file")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the work folder to write"
    )
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.config import load_config
    from ..apis.importing import import_checkpoint

    path = import_checkpoint(load_config(args.config, args.cfg_options), args.checkpoint, args.out)
    print(f"Wrote {path}. Use it with {args.out / 'config.py'}, which has its preprocessing.")
