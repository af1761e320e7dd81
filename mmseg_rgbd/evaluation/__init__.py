"""Scores from a confusion matrix, and the cost of a model."""

from ..plugin import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
