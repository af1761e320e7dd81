"""The registered parts of a segmentor."""

from ..plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
