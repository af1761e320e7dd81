"""Importers for the checkpoints of each method's authors, read from `importers.yml`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..files.key_tables import KeyTable
from ..models.backbones.mix_transformer import MIT_KEYS
from ..models.backbones.resnets import FACTORISED_KEYS
from ..models.encoders.dformerv2 import DFORMERV2_KEYS

_Statistics = tuple[Sequence[float], Sequence[float]]
_BACKBONE_TABLES = {"mit": MIT_KEYS, "factorised": FACTORISED_KEYS, "dformerv2": DFORMERV2_KEYS}


@dataclass(frozen=True)
class Importer:
    """An importer says how a method's authors name its weights and prepare its input.

    Args:
        keys: The table that renames the authors' weights to ours.
        encodings: The depth encodings that give the input the weights were trained on. A config
            must use one of them. There are none if the model reads colour alone.
        colour: The means and standard deviations of the colour channels, on a scale from 0 to 1.
            The default is ImageNet's.
        depth: The means and standard deviations of the encoded depth, on a scale from 0 to 1.
        reversed_stems: Our names for the weights of the first convolutions, if the authors fed
            them OpenCV's BGR order. The colour stem comes before the depth stem.
    """

    keys: KeyTable
    encodings: Sequence[Mapping[str, object]] = ()
    colour: _Statistics = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    depth: _Statistics = ((0.48,), (0.28,))
    reversed_stems: Sequence[str] = ()


def _build_importer(keys: Sequence[KeyTable | str], **fields: Any) -> Importer:
    """Return the importer for one entry of the YAML file, with its key tables joined in order."""
    tables = [_BACKBONE_TABLES[table] if isinstance(table, str) else table for table in keys]
    return Importer({pattern: new for table in tables for pattern, new in table.items()}, **fields)


_ENTRIES = yaml.safe_load(Path(__file__).with_suffix(".yml").read_bytes())["importers"]
IMPORTERS = {name: _build_importer(**entry) for name, entry in _ENTRIES.items()}
