"""Score a folder of predicted label PNGs against a folder of true ones."""

import argparse
from pathlib import Path

from ..datasets.classes import CLASSES
from .options import add_extras, add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path)
    parser.add_argument("labels", type=Path)
    classes = parser.add_mutually_exclusive_group(required=True)
    classes.add_argument("--dataset", choices=CLASSES)
    classes.add_argument("--classes", type=Path, metavar="FILE", help="one name a line, from id 1")
    parser.add_argument("--split", type=Path, metavar="FILE", help="the IDs to score, one a line")
    parser.add_argument(
        "--absent-classes",
        choices=["skip", "zero"],
        default="skip",
        help="what a class in neither truth nor prediction adds to the means; default: skip",
    )
    add_extras(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.score import score_folders
    from ..files.atomic import write_json
    from ..files.frames import read_list

    scores, frames = score_folders(
        args.predictions,
        args.labels,
        read_list(args.classes) if args.classes else CLASSES[args.dataset],
        frames=read_list(args.split) if args.split else None,
        absent_classes=args.absent_classes,
        extras=args.extras or (),
    )
    print(f"Frames: {frames}\n{scores.table()}")
    if args.json:
        write_json(args.json, {**scores.as_json(), "frames": frames})
