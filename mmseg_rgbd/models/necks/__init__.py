"""Modules that turn a pair of pyramids into one."""
