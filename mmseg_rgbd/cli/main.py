"""Runs a command, and turns a user's mistake into a short message."""

import argparse
import sys
import traceback
import warnings
from collections.abc import Sequence

from ..errors import UserError
from . import (
    check,
    demo,
    evaluate,
    explain,
    export,
    importing,
    init,
    predict,
    prepare,
    profile,
    report,
    robustness,
    score,
    submit,
    sweep,
    train,
)

_COMMANDS = {
    "demo": demo,
    "prepare": prepare,
    "check": check,
    "init": init,
    "train": train,
    "test": evaluate,
    "sweep": sweep,
    "report": report,
    "robustness": robustness,
    "profile": profile,
    "explain": explain,
    "predict": predict,
    "export": export,
    "import": importing,
    "score": score,
    "submit": submit,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m mmseg_rgbd", description="RGB-D semantic segmentation for MMSegmentation."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        )
    args = parser.parse_args(arguments)
    # mmcv says this on import whenever it lacks compiled ops, which we never use.
    warnings.filterwarnings("ignore", message="Fail to import ``MultiScaleDeformableAttention``")
    try:
        _COMMANDS[args.command].run(args)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # A reader such as `head` has seen enough.
        return 141
    except Exception as error:
        if (message := _users_mistake(error)) is None:
            raise
        print(f"error: {message}", file=sys.stderr)
        return 1
    return 0


def _users_mistake(error: Exception) -> str | None:
    if isinstance(error, UserError):
        return error.without_traceback
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if traceback.extract_tb(error.__traceback__)[-1].name == "build_from_cfg":
        # The registry itself raised: the config names a class or an option that does not exist.
        problem = str(error.args[0]).partition(". Please check")[0]
        return f"{problem}. Correct it in the config."
    return None
