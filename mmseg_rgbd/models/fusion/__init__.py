"""Blocks that correct or fuse the two modalities at one scale."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
