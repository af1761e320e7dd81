"""Networks that turn one modality into a pyramid."""

from ...plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
