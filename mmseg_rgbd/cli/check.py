"""Read a whole data set, and report all its problems."""

import argparse
from pathlib import Path
from typing import Any

from ..errors import UserError
from .options import add_classes, add_depth_options, add_json, add_out, given_classes, positive_int


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, help="a folder with rgb/, depth/ and label/")
    add_classes(parser, required=False)
    add_depth_options(parser)
    parser.add_argument(
        "--picture",
        type=positive_int,
        metavar="CHANNELS",
        help="in place of depth there is a picture, such as HHA (3) or a thermal image (1)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_arguments(parser)
    add_out(parser, "work_dirs/check")
    add_json(parser)


def surveyed(args: argparse.Namespace) -> Any:
    from ..apis.check import check
    from ..files.depth import MAX_DEPTH, DepthFormat

    max_depth = MAX_DEPTH if args.max_depth is None else args.max_depth
    form = DepthFormat(args.depth_scale, max_depth, args.picture)
    return check(args.root, form, classes=given_classes(args), ids_from_zero=args.ids_from_zero)


def require_sound(survey: Any) -> None:
    from ..apis.check_report import shortened

    if count := len(survey.problems):
        title = f"{survey.root} has {count} problem{'s' * (count > 1)}."
        raise UserError("\n".join([title, *shortened(survey.problems)]))


def run(args: argparse.Namespace) -> None:
    from ..apis.check_report import as_json, contact_sheet, summary
    from ..files.atomic import require_not_an_input, write_json
    from ..files.images import write_image

    survey = surveyed(args)
    print(summary(survey))
    if args.json:
        write_json(args.json, as_json(survey))
    if (sheet := contact_sheet(survey)) is not None:
        path = args.out / f"{args.root.resolve().name}.png"
        require_not_an_input([path], (p for f in survey.frames.values() for p in f.paths.values()))
        write_image(path, sheet)
        print(f"Look at {path} to see whether depth and labels line up with colour.")
    require_sound(survey)
    print("No problems.")
