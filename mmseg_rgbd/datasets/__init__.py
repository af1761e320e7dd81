"""Data sets, their transforms and their depth encodings."""

from ..plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
