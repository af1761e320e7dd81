"""Conversion between class ids on disk and class indices in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import UserError, first_few

IGNORED = 255


@dataclass(frozen=True)
class LabelCoding:
    """Converts between the class ids in label files and the class indices in memory.

    Indices count from 0, and 255 is ignored.

    Args:
        num_classes: The number of classes, at most 255.
        reduce_zero_label: If True, ids count from 1 and 0 is void. If False, they count from 0 and
            255 is void.
        label_map: mmseg's table from original to new indices, if only some of the classes are used.
    """

    num_classes: int
    reduce_zero_label: bool = True
    label_map: Mapping[int, int] | None = None

    def __post_init__(self) -> None:
        if self.num_classes > IGNORED:
            raise UserError(f"There are {self.num_classes} classes. Merge them to 255 or fewer.")

    @classmethod
    def of(cls, metainfo: Mapping[str, Any]) -> "LabelCoding":
        """Read the coding from an mmseg data set's `metainfo`."""
        reduce_zero_label = bool(metainfo.get("reduce_zero_label"))
        return cls(len(metainfo["classes"]), reduce_zero_label, metainfo.get("label_map"))

    def to_indices(self, ids: np.ndarray, source: object) -> np.ndarray:
        """Return the uint8 indices of stored ids, and refuse unknown ids in the file `source`.

        The range is checked before narrowing to uint8, in which 256 would become 0.
        """
        index_of, void = self._index_of_id(), 0 if self.reduce_zero_label else IGNORED
        # Unknown ids map to -1, and every id above 255 is clipped to the last entry.
        table = np.full(257, -1, np.int16)
        table[list(index_of)] = list(index_of.values())
        table[void] = IGNORED
        indices = table.take(ids, mode="clip")
        if indices.min(initial=0) < 0 or ids.min(initial=0) < 0:
            unknown = np.unique(ids[(indices < 0) | (ids < 0)]).tolist()
            hint = " If ids count from 0 and 255 is void, set reduce_zero_label=False, or "
            hint += "give `check`, `init` or `score` --ids-from-zero."
            raise UserError(
                f"{source} holds the label {first_few(unknown)}, but classes are {min(index_of)} "
                f"to {max(index_of)} and void is {void}. Correct the file or the class list."
                + (hint if IGNORED in unknown else "")
            )
        return indices.astype(np.uint8)

    def to_ids(self, indices: np.ndarray) -> np.ndarray:
        """Return the ids that the data set's label files use for these predicted indices."""
        table = np.zeros(256, np.uint8)
        table[list(self._index_of_id().values())] = list(self._index_of_id())
        return table[indices]

    def _index_of_id(self) -> dict[int, int]:
        mapping = self.label_map or {index: index for index in range(self.num_classes)}
        return {stored + self.reduce_zero_label: index for stored, index in mapping.items()}
