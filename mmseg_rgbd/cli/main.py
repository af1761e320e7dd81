"""Runs a command, and turns a user's mistake into a short message."""

import gc
import inspect
import io
import logging
import os
import sys
import traceback
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import OUT_OF_SPACE, FindingsError, UserError
from ..files.atomic import write_json
from ..files.results import claim_file
from ..plugin import register_all_modules
from .commands import COMMANDS

# A command runs the function of its own name in the `apis` module of its own name, but for these.
_FUNCTIONS = {"test": "evaluate.evaluate", "import": "importing.import_checkpoint"}
_WITHOUT_TORCH = ("prepare", "check", "init", "report", "score")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    Args:
        arguments: The command and its arguments. The default is the process's own.
    """
    parser = ArgumentParser("python -m mmseg_rgbd", description="RGB-D semantic segmentation.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, add_arguments in COMMANDS.items():
        summary = add_arguments.__doc__
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    try:
        given = vars(parser.parse_args(arguments))
        _run(**{name: value for name, value in given.items() if value is not None})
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


def _run(command: str, json: Path | None = None, subject: Sequence[str] = (), **given: Any) -> None:
    local_rank = given.pop("local_rank", "0")
    if json:
        work = [command, Path.cwd(), *map(given.get, subject)]
        mark = claim_file(json, work, overwrite=given["overwrite"])
    if given.get("launcher", "none") != "none":
        os.environ.setdefault("LOCAL_RANK", local_rank)
    if "torch" not in sys.modules:
        _set_up_process(with_torch=command not in _WITHOUT_TORCH)
    module, name = _FUNCTIONS.get(command, f"{command}.{command}").split(".")
    function = getattr(import_module(f"..apis.{module}", __package__), name)
    if "overwrite" not in inspect.signature(function).parameters:
        given.pop("overwrite", None)  # It was for --json alone.
    figures = None
    try:
        figures = function(**given)
    except FindingsError as error:
        figures = error.figures
        raise
    finally:
        if json and figures is not None and os.environ.get("RANK", "0") == "0":
            for row in figures if isinstance(figures, list) else [figures]:
                row["made_by"] = mark
            write_json(json, figures)


def _set_up_process(*, with_torch: bool) -> None:
    """Make the settings that suit a process which only runs this command."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a class's letters.
    # A full disk would print a traceback for every line of the log.
    logging.raiseExceptions = False
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # The profiler calls the lack of a GPU an error.
    # mmcv says this on import whenever it lacks compiled ops, which we never use.
    warnings.filterwarnings("ignore", message="Fail to import ``MultiScaleDeformableAttention``")
    if with_torch:
        # The libraries make a million lasting objects, which the collector would search many times.
        gc.disable()
        register_all_modules(init_default_scope=False)
        gc.freeze()
        gc.enable()


def _users_mistake(error: Exception) -> str | None:
    if isinstance(error, UserError):
        return error.without_traceback
    if isinstance(error, OSError) and error.errno in OUT_OF_SPACE:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}. Make room and run it again; for `train`, add --resume."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if traceback.extract_tb(error.__traceback__)[-1].name == "build_from_cfg":
        # The registry itself raised: the config names a class or an option that does not exist.
        problem = str(error.args[0]).partition(". Please check")[0]
        return f"{problem}. Correct it in the config."
    return None
