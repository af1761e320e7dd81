"""Arguments that several commands share."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..datasets.classes import CLASSES
from ..errors import UserError


class _ConfigOptions(argparse.Action):
    """MMEngine's KEY=VALUE parser, imported only when the flag is given."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        from mmengine.config import DictAction

        if not all("=" in value for value in values):
            parser.error("--cfg-options takes KEY=VALUE pairs, after the positional arguments")
        DictAction(self.option_strings, self.dest)(parser, namespace, values, option_string)


def positive_int(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give 1 or more")
    return int(text)


def count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("give 0 or more")
    return int(text)


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**32:
        raise argparse.ArgumentTypeError("give 0 to 4294967295")
    return int(text)


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action=_ConfigOptions,
        metavar="KEY=VALUE",
        help="override settings, such as train_dataloader.batch_size=4",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")


def add_classes(parser: argparse.ArgumentParser, *, required: bool) -> None:
    classes = parser.add_mutually_exclusive_group(required=required)
    classes.add_argument("--dataset", choices=CLASSES)
    classes.add_argument("--classes", type=Path, metavar="FILE", help="one name a line, from id 1")
    parser.add_argument("--ids-from-zero", action="store_true", help="0 is a class, and 255 void")


def given_classes(args: argparse.Namespace) -> Sequence[str]:
    from ..files.frames import read_list

    return read_list(args.classes) if args.classes else CLASSES.get(args.dataset, ())


def add_extras(parser: argparse.ArgumentParser) -> None:
    for name, adds in ("boundaries", "Boundary IoU and F1"), ("sizes", "recall by object size"):
        parser.add_argument(
            f"--{name}", dest="extras", action="append_const", const=name, help=f"add {adds}"
        )


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--epochs", type=positive_int, metavar="N", help="rescales the schedule")
    parser.add_argument("--no-pretrained", action="store_true", help="start from random weights")
    parser.add_argument("--amp", action="store_true", help="train in mixed precision")


def add_data_root(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data-root", metavar="DIR", help="the data set's folder")


def add_out(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path(default), metavar="DIR", help=f"default: {default}"
    )


def add_speed_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", action="store_true", help="compute in half precision")
    parser.add_argument(
        "--compile", action="store_true", help="use torch.compile, for GPUs; it starts slowly"
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="default: a GPU if there is one")


def add_depth_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--depth-scale",
        type=float,
        metavar="UNITS_PER_METRE",
        help="default: 1000 for integers and 1 for floats, unless a model was trained on another",
    )
    parser.add_argument(
        "--max-depth",
        type=float,
        metavar="METRES",
        help="farther is missing; default: 10, likewise",
    )


def add_intrinsics(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--intrinsics",
        type=float,
        nargs=4,
        metavar=("FX", "FY", "CX", "CY"),
        help="the colour camera's, in pixels",
    )


def add_encoder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", metavar="PATH", help="a model file's frozen weights; default: the model hub's"
    )


def add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="*",
        metavar="MODEL",
        help="for each model, CONFIG CHECKPOINT, or its run's work folder",
    )
    parser.add_argument(
        "--model",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME_OR_FILE",
        help="nyuv2-small, nyuv2-base or model files",
    )
    add_encoder(parser)
    add_data_root(parser)
    add_device(parser)
    add_config_options(parser)


def loaded_models(args: argparse.Namespace) -> list[Any]:
    if not (paths := args.models + args.model):
        raise UserError("Give a model: CONFIG CHECKPOINT, a work folder, or --model NAME_OR_FILE.")
    if args.model and not args.data_root:
        raise UserError("A model file does not know where its data is. Give --data-root.")

    from ..apis.loading import load_models

    return load_models(
        paths, args.cfg_options, encoder=args.encoder, data_root=args.data_root, device=args.device
    )


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or the name of one of ours")
    parser.add_argument("--work-dir", metavar="DIR", help="default: work_dirs/CONFIG_NAME")
    add_data_root(parser)
    parser.add_argument("--seed", type=seed, metavar="N")
    add_config_options(parser)
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        help="how the processes were started; default: pytorch under torchrun, otherwise none",
    )
    parser.add_argument("--local-rank", "--local_rank", type=int, default=0, help=argparse.SUPPRESS)


def run_options(args: argparse.Namespace) -> dict[str, Any]:
    launcher = args.launcher or ("pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none")
    if launcher != "none":
        os.environ.setdefault("LOCAL_RANK", str(args.local_rank))
    return {
        "work_dir": args.work_dir,
        "data_root": args.data_root,
        "seed": args.seed,
        "launcher": launcher,
    }
