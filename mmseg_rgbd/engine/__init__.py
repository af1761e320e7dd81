"""The runner and its hooks."""
