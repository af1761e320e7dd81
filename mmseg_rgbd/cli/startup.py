"""Loading torch and mmseg quickly."""

import gc
import sys

from ..plugin import register_all_modules


def load_libraries() -> None:
    """They make a million lasting objects, which the garbage collector would otherwise search many
    times over, and again at exit.
    """
    if "torch" not in sys.modules:
        gc.disable()
        register_all_modules(init_default_scope=False)
        gc.freeze()
        gc.enable()
