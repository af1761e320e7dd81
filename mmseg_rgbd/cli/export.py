"""Write a trained model as a model file, or as ONNX. Neither needs a config."""

import argparse
from pathlib import Path

from ..errors import UserError
from .options import add_config_options, add_encoder, add_intrinsics, positive_int
from .startup import load_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="CONFIG CHECKPOINT, or a run's work folder"
    )
    parser.add_argument(
        "--model", metavar="NAME_OR_FILE", help="or a shipped model, or a model file"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".safetensors or .onnx"
    )
    parser.add_argument(
        "--size",
        type=positive_int,
        nargs=2,
        metavar=("HEIGHT", "WIDTH"),
        help="ONNX for frames of this size alone; default: any size",
    )
    add_intrinsics(parser)
    add_encoder(parser)
    add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..files.atomic import require_not_an_input

    paths, is_onnx = [*args.models, *filter(None, [args.model])], args.out.suffix == ".onnx"
    if not is_onnx and args.out.suffix != ".safetensors":
        raise UserError(f"Cannot write {args.out.name}. End the name in .safetensors or .onnx.")
    if not is_onnx and (args.size or args.intrinsics):
        raise UserError("--size and --intrinsics are for ONNX. End the name in .onnx.")
    require_not_an_input([args.out], paths)

    load_libraries()
    from ..apis.export import export
    from ..apis.export_onnx import export_onnx
    from ..apis.loading import load_models

    models = load_models(paths, args.cfg_options, encoder=args.encoder, device="cpu")
    if len(models) != 1:
        raise UserError(
            "Give one model: CONFIG CHECKPOINT, a work folder, or --model NAME_OR_FILE."
        )
    if is_onnx:
        shares = export_onnx(models[0], args.out, size=args.size, intrinsics=args.intrinsics)
        for (height, width), share in shares.items():
            print(
                f"At {width}x{height}, ONNX Runtime and PyTorch agree on {share:.2%} of the labels."
            )
    else:
        export(models[0], args.out)
    print(f"Wrote {args.out}, {args.out.stat().st_size / 1e6:.1f} MB")
