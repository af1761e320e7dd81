"""What we add to a run, as hooks that a config lists."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
