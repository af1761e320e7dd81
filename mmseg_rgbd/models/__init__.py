"""Registered parts of a segmentor."""
