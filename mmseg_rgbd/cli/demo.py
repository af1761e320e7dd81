"""Train a narrow SPGNet and its RGB-only twin on generated rooms, and compare them."""

import argparse

from .options import add_json, add_out
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_out(parser, "work_dirs/demo")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.demo import run_demo
    from ..files.atomic import write_json

    reports = run_demo(args.out)
    if args.json:
        write_json(args.json, {**reports["RGB-D"], "rgb_only": reports["RGB only"]})
