"""Arguments that several commands share. Each is named as the command's function names it."""

import math
import os
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..datasets.classes import CLASSES


class _ConfigOptions(Action):
    """MMEngine's KEY=VALUE parser, imported only when the flag is given."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        from mmengine.config import DictAction

        if not all("=" in value for value in values):
            parser.error("--cfg-options takes KEY=VALUE pairs, after the positional arguments")
        DictAction(self.option_strings, self.dest)(parser, namespace, values, option_string)


def integer(least: int, most: float = math.inf) -> Callable[[str], int]:
    """Return an argument type for whole numbers in a range.

    Args:
        least: The lowest number that is allowed.
        most: The highest.
    """

    def whole_number(text: str) -> int:
        if not least <= int(text) <= most:
            raise ArgumentTypeError(
                f"give {least} or more" if int(text) < least else f"give at most {most}"
            )
        return int(text)

    return whole_number


def existing(text: str) -> Path:
    """Return the path of an input, so that a wrong one fails before torch is loaded.

    Args:
        text: The argument.
    """
    Path(text).stat()
    return Path(text)


SEED = integer(0, 2**32 - 1)
SIZE: dict[str, Any] = {"type": integer(1), "nargs": 2, "metavar": ("HEIGHT", "WIDTH")}
FLAG: dict[str, Any] = {"action": "store_true"}
_ANY_MODEL = "nyuv2-small, nyuv2-base, a model file or a work folder"
_SHARED: dict[str, dict[str, Any]] = {
    "--cfg-options": dict(
        dest="options",
        nargs="+",
        action=_ConfigOptions,
        metavar="KEY=VALUE",
        help="change settings of the config, such as train_dataloader.batch_size=4",
    ),
    "--data-root": dict(metavar="DIR", help="the data set's folder, in place of the config's"),
    "--device": dict(help="where the model runs; the default is a CUDA GPU if there is one"),
    "--encoder": dict(metavar="PATH", help="a local copy of a model file's frozen weights"),
    "--model": dict(metavar="MODEL", help=_ANY_MODEL),
    "--overwrite": dict(FLAG, help="allow replacing results that other work made"),
    "--epochs": dict(
        type=integer(1), metavar="N", help="train for N epochs, and rescale the schedule"
    ),
    "--no-pretrained": dict(
        dest="pretrained", action="store_false", help="start from random weights"
    ),
    "--amp": dict(FLAG, help="train in mixed precision"),
    "--compile": dict(FLAG, help="use torch.compile, which is meant for GPUs and starts slowly"),
    "--ids-from-zero": dict(FLAG, help="in the labels, 0 is a class and 255 is void"),
    "--boundaries": dict(
        dest="extras", action="append_const", const="boundaries", help="add Boundary IoU and F1"
    ),
    "--sizes": dict(
        dest="extras", action="append_const", const="sizes", help="add recall by object size"
    ),
    "--depth-scale": dict(
        type=float,
        metavar="UNITS_PER_METRE",
        help="the default is the model's, or else 1000 for integers and 1 for floats",
    ),
    "--max-depth": dict(
        type=float,
        metavar="METRES",
        help="farther readings count as missing; the default is the model's, or else 10",
    ),
    "--intrinsics": dict(
        type=float,
        nargs=4,
        metavar=("FX", "FY", "CX", "CY"),
        help="the colour camera's focal lengths and centre, in pixels",
    ),
}


def add_shared(parser: ArgumentParser, flags: str) -> None:
    """Add some of the shared options.

    Args:
        parser: A command's parser.
        flags: Their names, with spaces between them.
    """
    for flag in flags.split():
        parser.add_argument(flag, **_SHARED[flag])


def add_json(parser: ArgumentParser, subject: str) -> None:
    """Add --json and --overwrite.

    Args:
        parser: A command's parser.
        subject: The names of the arguments that say what is measured. A command in which they are
            all the same may replace its earlier JSON file.
    """
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser.set_defaults(subject=subject.split())
    add_shared(parser, "--overwrite")


def add_out(parser: ArgumentParser, default: str) -> None:
    """Add --out, for a folder of results.

    Args:
        parser: A command's parser.
        default: The folder to use without it.
    """
    parser.add_argument(
        "--out", type=Path, default=Path(default), metavar="DIR", help=f"default: {default}"
    )


def add_classes(parser: ArgumentParser, *, required: bool) -> None:
    """Add the options that name the classes.

    Args:
        parser: A command's parser.
        required: Whether one of them must be given.
    """
    add = parser.add_mutually_exclusive_group(required=required).add_argument
    add("--dataset", choices=CLASSES, help="use this data set's class names")
    add(
        "--classes",
        dest="classes_file",
        type=Path,
        metavar="FILE",
        help="a class name on each line",
    )
    add_shared(parser, "--ids-from-zero")


def add_models(parser: ArgumentParser, what: str = "a config and then its checkpoint") -> None:
    """Add the ways to name one or more models.

    Args:
        parser: A command's parser.
        what: The form that the command takes besides a model.
    """
    many: dict[str, Any] = {"action": "extend", "metavar": "MODEL", "default": []}
    parser.add_argument("models", nargs="*", help=f"{_ANY_MODEL}, or {what}", **many)
    parser.add_argument("--model", dest="models", nargs="+", help="the same", **many)
    add_shared(parser, "--cfg-options")


def add_run_arguments(parser: ArgumentParser) -> None:
    """Add the options that `train` and `test` share with mmseg's own scripts.

    Args:
        parser: A command's parser.
    """
    add, under_torchrun = parser.add_argument, "TORCHELASTIC_RUN_ID" in os.environ
    add("--work-dir", metavar="DIR", help="default: work_dirs/CONFIG_NAME")
    add("--seed", type=SEED, metavar="N", help="a seed in place of the config's")
    add(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        default="pytorch" if under_torchrun else "none",
        help="how the processes were started; default: pytorch under torchrun, otherwise none",
    )
    add("--local-rank", "--local_rank", dest="local_rank", help=SUPPRESS)
    add_shared(parser, "--data-root --device --cfg-options")
