"""Depth encodings, which turn (B, 1, H, W) metres into (B, D, H, W) values from 0 to 1."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
