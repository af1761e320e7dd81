"""Argument parsing. Nothing here imports torch before the arguments are read."""
