"""The steps of a data pipeline."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
