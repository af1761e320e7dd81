"""Train a config."""

import argparse

from .options import add_run_arguments, add_training_arguments, run_options
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    add_training_arguments(parser)
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--compile", action="store_true", help="use torch.compile, which takes minutes to start"
    )


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.config import load_config
    from ..apis.train import train

    train(
        load_config(args.config, args.cfg_options),
        epochs=args.epochs,
        pretrained=not args.no_pretrained,
        resume=args.resume,
        amp=args.amp,
        compile=args.compile,
        **run_options(args),
    )
