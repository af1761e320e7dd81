"""The architecture of the shipped models, with the layers that only it uses."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
