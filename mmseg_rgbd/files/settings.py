"""Walking and simplifying the nested dictionaries that configs are made of."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


def nested_dicts(value: Any) -> Iterator[Any]:
    """Yield every dictionary in a piece of config, outermost first.

    Args:
        value: A dictionary, a list or a single setting.
    """
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from nested_dicts(item)


def class_name(block: Mapping[str, Any]) -> str:
    """Return the name of the class that a block builds, without any scope in front of it.

    Args:
        block: A dictionary of a config. Its `type` may be a name or the class itself.
    """
    kind = block.get("type", "")
    return getattr(kind, "__name__", str(kind)).rpartition(".")[2]


def plain_data(value: Any) -> Any:
    """Replace config dictionaries and NumPy values with types that torch.load reads safely.

    Args:
        value: A dictionary, a list or a single setting.
    """
    if isinstance(value, Mapping):
        return {key: plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
