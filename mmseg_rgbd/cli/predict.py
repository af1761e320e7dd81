"""Segment a pair of files, or two folders of them."""

import argparse
from pathlib import Path

from ..errors import UserError
from .options import (
    add_config_options,
    add_depth_options,
    add_device,
    add_encoder,
    add_intrinsics,
    add_speed_options,
)
from .startup import load_libraries

_EXTRAS = (
    ("--confidence", "confidence", "each pixel's probability, as a PNG"),
    ("--areas", "areas", "each class's pixels, as JSON"),
    ("--point-cloud", "clouds", "labelled points, as PLY"),
)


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
    add_depth_options(parser)
    add_intrinsics(parser)
    for flag, folder, what in _EXTRAS:
        parser.add_argument(
            flag,
            dest="extras",
            action="append_const",
            const=folder,
            default=[],
            help=f"also write {what}",
        )
    parser.add_argument("--skip-done", action="store_true", help="skip frames that have results")
    add_device(parser)
    add_speed_options(parser)
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.predict import plan_frames, require_no_problems, run_plan

    # A wrong path fails before torch loads.
    plan = plan_frames(args.rgb, args.depth, args.out, extras=args.extras, skip_done=args.skip_done)
    if "clouds" in args.extras and not (args.intrinsics or plan.cameras.exist):
        raise UserError("--point-cloud needs the camera's --intrinsics FX FY CX CY.")
    if not plan.pairs:
        require_no_problems(plan, [])
        print(f"{args.out} already holds every frame's results.")
        return

    load_libraries()
    from ..apis.inferencer import RGBDInferencer

    inferencer = RGBDInferencer(
        model=args.model,
        config=args.config,
        checkpoint=args.checkpoint,
        encoder=args.encoder,
        device=args.device,
        options=args.cfg_options,
        half=args.half,
        compile=args.compile,
    )
    reading = {key: getattr(args, key) for key in ("depth_scale", "max_depth", "intrinsics")}
    require_no_problems(plan, run_plan(plan, inferencer, **reading))
    print("Wrote", ", ".join(str(args.out / kind) for kind in plan.kinds))
