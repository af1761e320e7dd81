"""Train and test configs over seeds, going on from where an earlier sweep stopped."""

import argparse

from .options import add_config_options, add_data_root, add_training_arguments, seed
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="files, or names of ours")
    parser.add_argument(
        "--seeds", type=seed, nargs="+", default=[0, 1, 2], metavar="N", help="default: 0 1 2"
    )
    parser.add_argument(
        "--work-dir", default="work_dirs/sweep", metavar="DIR", help="default: %(default)s"
    )
    add_data_root(parser)
    add_training_arguments(parser)
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.config import load_config
    from ..apis.sweep import sweep

    sweep(
        [load_config(config, args.cfg_options) for config in args.configs],
        args.seeds,
        work_dir=args.work_dir,
        data_root=args.data_root,
        epochs=args.epochs,
        pretrained=not args.no_pretrained,
        amp=args.amp,
    )
    print(f"Every run is done. The `report` command compares them: give it {args.work_dir}")
