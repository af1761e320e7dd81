"""Arguments that several commands share. Each is named as the command's function names it."""

import os
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from ..datasets.classes import CLASSES
from .values import SEED, ConfigOptions, integer

FLAG: dict[str, Any] = {"action": "store_true"}
_EXTRA = {"dest": "extras", "action": "append_const"}
_ANY_MODEL = "nyuv2-small, nyuv2-base, a model file or a work folder"
_SHARED: dict[str, dict[str, Any]] = {
    "--cfg-options": dict(
        dest="options",
        nargs="+",
        action=ConfigOptions,
        metavar="KEY=VALUE",
        help="change settings of the config, such as train_dataloader.batch_size=4",
    ),
    "--data-root": dict(metavar="DIR", help="the data set's folder, in place of the config's"),
    "--device": dict(help="where the model runs; the default is a CUDA GPU if there is one"),
    "--encoder": dict(metavar="PATH", help="a local copy of a model file's frozen weights"),
    "--model": dict(metavar="MODEL", help=_ANY_MODEL),
    "--overwrite": dict(FLAG, help="allow replacing results that other work made"),
    "--epochs": dict(type=integer(1), metavar="N", help="train N epochs, and rescale the schedule"),
    "--no-pretrained": dict(dest="pretrained", action="store_false", help="start from scratch"),
    "--amp": dict(FLAG, help="train in mixed precision"),
    "--compile": dict(FLAG, help="use torch.compile, which is meant for GPUs and starts slowly"),
    "--ids-from-zero": dict(FLAG, help="in the labels, 0 is a class and 255 is void"),
    "--boundaries": dict(_EXTRA, const="boundaries", help="add Boundary IoU and F1"),
    "--sizes": dict(_EXTRA, const="sizes", help="add recall by object size"),
    "--confidence": dict(_EXTRA, const="confidence", help="also write each pixel's probability"),
    "--areas": dict(_EXTRA, const="areas", help="also write each class's pixel count, as JSON"),
    "--point-cloud": dict(_EXTRA, const="clouds", help="also write labelled points, as PLY"),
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
    meaning = f"the folder for the results; default: {default}"
    parser.add_argument("--out", type=Path, default=default, metavar="DIR", help=meaning)


def add_classes(parser: ArgumentParser, *, required: bool) -> None:
    """Add the options that name the classes.

    Args:
        parser: A command's parser.
        required: Whether one of them must be given.
    """
    add = parser.add_mutually_exclusive_group(required=required).add_argument
    add("--dataset", choices=CLASSES, help="use this data set's class names")
    add("--classes", dest="classes_file", type=Path, metavar="FILE", help="one class name a line")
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
    add = parser.add_argument
    launcher = "pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none"
    add("--work-dir", metavar="DIR", help="default: work_dirs/CONFIG_NAME")
    add("--seed", type=SEED, metavar="N", help="a seed in place of the config's")
    meaning = "how the processes were started; default: pytorch under torchrun, otherwise none"
    add("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default=launcher, help=meaning)
    add("--local-rank", "--local_rank", dest="local_rank", help=SUPPRESS)
    add_shared(parser, "--data-root --device --cfg-options")
