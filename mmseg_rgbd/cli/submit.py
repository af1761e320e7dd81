"""Write the archive for ScanNet's 2-D benchmark."""

import argparse
from pathlib import Path

from .options import add_config_options
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a ScanNet config file, or the name of one of ours")
    parser.add_argument("checkpoint")
    parser.add_argument("--out", type=_zip_path, required=True, metavar="FILE.zip")
    parser.add_argument("--data-root", type=Path, metavar="DIR", help="the data set's folder")
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    load_libraries()
    from ..apis.config import load_config
    from ..apis.submit import write_submission

    config = load_config(args.config, args.cfg_options)
    count = write_submission(config, args.checkpoint, args.out, data_root=args.data_root)
    print(f"Wrote {count} frames to {args.out}")


def _zip_path(text: str) -> Path:
    path = Path(text)
    if path.suffix != ".zip" or path.exists():
        raise argparse.ArgumentTypeError("give a new file that ends in .zip")
    return path
