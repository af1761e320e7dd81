"""Segment a pair of files, or two folders of them."""

import argparse
from functools import partial
from pathlib import Path

from .options import add_config_options, add_device, add_encoder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rgb", type=Path, help="a colour image, or a folder of them")
    parser.add_argument("depth", type=Path, help="its depth image, or a folder with the same names")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model",
        metavar="NAME_OR_FILE",
        help="nyuv2-small (the default), nyuv2-base or a model file",
    )
    source.add_argument("--config", help="a config file, or the name of one of ours")
    parser.add_argument("--checkpoint", help="goes with --config")
    add_encoder(parser)
    parser.add_argument(
        "--depth-scale",
        type=float,
        metavar="UNITS_PER_METRE",
        help="default: the config's, or else 1000 for integer files and 1 for float ones",
    )
    add_device(parser)
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.predict import plan_jobs, run_jobs

    jobs = plan_jobs(args.rgb, args.depth, args.out)  # A wrong path fails before torch loads.

    from ..apis.inferencer import RGBDInferencer

    inferencer = RGBDInferencer(
        model=args.model,
        config=args.config,
        checkpoint=args.checkpoint,
        encoder=args.encoder,
        device=args.device,
        options=args.cfg_options,
    )
    run_jobs(jobs, partial(inferencer, depth_scale=args.depth_scale))
    print(f"Wrote {args.out / 'labels'} and {args.out / 'overlays'}")
