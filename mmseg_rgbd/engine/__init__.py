"""The runner, and the optimisers and schedules that configs can name."""

from ..plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
