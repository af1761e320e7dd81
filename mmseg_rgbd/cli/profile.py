"""Measure parameters, multiply-adds, latency and peak memory, in all and by module."""

import argparse

from .options import add_config_options, add_device, add_json, count, positive_int
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="files, or names of ours")
    parser.add_argument(
        "--size",
        type=positive_int,
        nargs=2,
        default=[480, 640],
        metavar=("HEIGHT", "WIDTH"),
        help="default: 480 640",
    )
    parser.add_argument("--warmup", type=count, metavar="N", help="default: 50, or 2 on a CPU")
    parser.add_argument(
        "--passes",
        type=positive_int,
        metavar="N",
        help="in each of three timed runs; default: 500, or 3 on a CPU",
    )
    parser.add_argument(
        "--plain", action="store_true", help="time the model without optimize_for_inference"
    )
    add_device(parser)
    add_config_options(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.config import load_config
    from ..apis.profile import profile
    from ..files.atomic import write_json
    from ..reporting.costs import cost_tables
    from ..reporting.formats import as_text

    configs = [load_config(config, args.cfg_options) for config in args.configs]
    rows = profile(
        configs,
        size=args.size,
        device=args.device,
        warmup=args.warmup,
        passes=args.passes,
        plain=args.plain,
    )
    if args.json:
        write_json(args.json, rows)
    print("\n\n".join(map(as_text, reversed(cost_tables(rows)))))
