"""NYU Depth V2's official split and class mappings, read from `nyuv2_tables.yml`.

They ship with the package, so that one download is enough to prepare the data set.
"""

from pathlib import Path

import yaml

_TABLES = yaml.safe_load(Path(__file__).with_suffix(".yml").read_bytes())
TEST_RUNS: list[list[int]] = _TABLES["test_runs"]
CLASS_40_OF_894: list[int] = _TABLES["class_40_of_894"]
CLASS_13_OF_40: list[int] = _TABLES["class_13_of_40"]
