"""Write a config that fine-tunes the small model on a folder of your own."""

import argparse
import shlex
from pathlib import Path

from ..errors import UserError
from .check import add_folder_arguments, require_sound, surveyed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.py", help="default: finetune_ROOT.py")


def run(args: argparse.Namespace) -> None:
    from ..apis.check_report import shortened
    from ..apis.init import default_config_path, write_config

    out = args.out or default_config_path(args.root)
    if out.exists():
        raise UserError(f"{out} exists. Delete it, or give another --out.")
    if out.suffix != ".py" or "." in out.stem:
        raise UserError(f"A config cannot be named {out.name}. Give NAME.py, with no other dot.")
    survey = surveyed(args)
    for warning in shortened(survey.warnings):
        print(f"warning: {warning}")
    require_sound(survey)
    had_splits = bool(survey.splits)
    write_config(survey, out)
    if not had_splits:
        print(f"Wrote train.txt and val.txt in {args.root}. The last fifth of the frames is val.")
    print(f"Wrote {out}. Now run: python -m mmseg_rgbd train {shlex.quote(str(out))}")
