"""Scores from a confusion matrix."""
