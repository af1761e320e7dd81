"""Modules that turn a pyramid into logits."""
