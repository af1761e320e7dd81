"""Everything that rests on private parts of torch, timm, MMEngine or mmseg.

The rest of the package uses only their public interfaces, so this is the place to look when an
upgrade breaks something. docs/install.md lists the versions that are tested.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

PROCESS_STATE = RLock()
"""Held while state that the whole process shares is borrowed, so that threads restore it right."""


@contextmanager
def swapped(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Replace an attribute inside the context, and put the original back afterwards.

    Args:
        owner: The object, class or module. Hold `PROCESS_STATE` if other threads can see it.
        name: The attribute's name.
        value: What stands in for it.
    """
    original = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if original is None:  # It came from the class.
            delattr(owner, name)
        else:
            setattr(owner, name, original)
