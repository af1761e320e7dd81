"""Train a narrow SPGNet and its RGB-only twin on generated rooms, and compare them."""

import argparse
from pathlib import Path

from .options import add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("work_dirs/demo"),
        metavar="DIR",
        help="default: %(default)s",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.demo import run_demo
    from ..files.atomic import write_json

    reports = run_demo(args.out)
    if args.json:
        write_json(args.json, {**reports["RGB-D"], "rgb_only": reports["RGB only"]})
