"""Parsers for the values of arguments."""

import math
from argparse import Action, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any


class ConfigOptions(Action):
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
            fix = f"give {least} or more" if int(text) < least else f"give at most {most}"
            raise ArgumentTypeError(fix)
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
