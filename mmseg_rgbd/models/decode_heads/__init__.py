"""Modules that turn a pyramid into logits."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
