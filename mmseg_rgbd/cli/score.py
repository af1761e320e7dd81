"""Score a folder of predicted label PNGs against a folder of true ones."""

import argparse
from pathlib import Path

from .options import add_classes, add_extras, add_json, given_classes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path)
    parser.add_argument("labels", type=Path)
    add_classes(parser, required=True)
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

    scores, frames = score_folders(
        args.predictions,
        args.labels,
        given_classes(args),
        split=args.split,
        ids_from_zero=args.ids_from_zero,
        absent_classes=args.absent_classes,
        extras=args.extras or (),
    )
    print(f"Frames: {frames}\n{scores.table()}")
    if args.json:
        write_json(args.json, {**scores.as_json(), "frames": frames})
