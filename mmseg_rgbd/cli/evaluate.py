"""Score a checkpoint on a config's test split."""

import argparse

from .options import add_extras, add_json, add_run_arguments, run_options
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("checkpoint", nargs="?", help="default: the work folder's last")
    parser.add_argument("--checkpoint", dest="named_checkpoint", help=argparse.SUPPRESS)
    parser.add_argument("--tta", action="store_true", help="average over scales and flips")
    parser.add_argument("--out", metavar="DIR", help="save each prediction as a label PNG")
    parser.add_argument("--show-dir", metavar="DIR", help="save a picture of each frame")
    parser.add_argument("--show", action="store_true", help="show each frame in a window")
    parser.add_argument("--wait-time", type=float, default=2, help="seconds a frame, with --show")
    add_extras(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mmengine.dist import is_main_process

    load_libraries()
    from ..apis.config import load_config
    from ..apis.evaluate import evaluate
    from ..files.atomic import write_json

    report = evaluate(
        load_config(args.config, args.cfg_options),
        args.checkpoint or args.named_checkpoint,
        tta=args.tta,
        extras=args.extras or (),
        out=args.out,
        show_dir=args.show_dir,
        show=args.show,
        wait_time=args.wait_time,
        **run_options(args),
    )
    if args.json and is_main_process():
        write_json(args.json, report)
