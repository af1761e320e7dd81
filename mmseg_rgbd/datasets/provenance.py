"""The record that `prepare` leaves in a data set's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import UserError, require_known_format
from ..files.atomic import read_json, write_json

PREPARED_FORMAT = 1
_FILE = "prepared.json"


def write_provenance(root: Path, record: Mapping[str, Any], *, finished: bool) -> None:
    """Write `prepared.json`, which records how a data set was prepared.

    Args:
        root: The data set's folder.
        record: The request, classes, split sizes and source files.
        finished: Whether all of the data set has been written.
    """
    write_json(root / _FILE, {"format": PREPARED_FORMAT, "finished": finished, **record})


def read_provenance(root: Path) -> dict[str, Any] | None:
    """Return the record in `prepared.json`, or None if `prepare` did not make the data set.

    Args:
        root: The data set's folder.
    """
    path = root / _FILE
    if not path.is_file():
        return None
    record = read_json(path, fix := "Prepare the data set in a new folder.")
    if not isinstance(record, dict) or "format" not in record:
        raise UserError(f"{path} is damaged. {fix}")
    require_known_format(record["format"], PREPARED_FORMAT, root)
    return record


def require_prepared_for(root: Path, classes: Sequence[str]) -> None:
    """Refuse a data set that is only partly prepared, or prepared for another number of classes.

    Args:
        root: The data set's folder. One that `prepare` did not make is always accepted.
        classes: The class names that the config expects.
    """
    record = read_provenance(root)
    if record and not record["finished"]:
        raise UserError(f"{root} is only partly prepared. Run the same `prepare` command again.")
    # Labels with fewer classes would pass every range check, and be scored under the wrong names.
    if record and len(record["classes"]) != len(classes):
        raise UserError(
            f"{root} was prepared with {len(record['classes'])} classes ({record['request']}), but "
            f"the config's data set has {len(classes)}. Change --data-root or the data set's type."
        )
