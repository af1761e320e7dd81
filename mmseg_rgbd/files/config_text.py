"""Writing a config file."""

from pathlib import Path

from .atomic import write_bytes


def write_config_text(path: Path, text: str) -> None:
    """MMEngine would take a {{ in a class's or a folder's name for a template, so it is escaped."""
    write_bytes(path, text.replace("{{", r"\x7b\x7b").encode())
