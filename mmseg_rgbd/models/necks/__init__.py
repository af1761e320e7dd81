"""Modules that turn a pair of pyramids into one."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
