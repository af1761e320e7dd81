"""What a document is made of. All text is plain: each format escapes it in its own way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.figure import Figure

from .statistics import Sample


@dataclass(frozen=True)
class Number:
    """CSV gets `value` unrounded, and a further column for each of `details`."""

    value: float
    text: str
    details: Mapping[str, float] = field(default_factory=dict)
    bold: bool = False


Cell = str | Number | None


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""


@dataclass(frozen=True)
class Table:
    name: str  # Of its files.
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        cells = zip(*self.rows, strict=True)
        return [any(isinstance(cell, Number) for cell in column) for column in cells]


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    draw: Callable[[], Figure]
    note: str = ""


Block = Section | Table | Plot


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def number(value: float | None, digits: int = 2) -> Number | None:
    return None if value is None else Number(value, f"{value:.{digits}f}")


def mean_and_deviation(sample: Sample | None, digits: int = 2) -> Number | None:
    if sample is None or sample.deviation is None:
        return number(sample.mean if sample else None, digits)
    text = f"{sample.mean:.{digits}f} ± {sample.deviation:.{digits}f}"
    return Number(sample.mean, text, {"sd": sample.deviation})


def best_in_bold(cells: Sequence[Number | None]) -> list[Number | None]:
    values = {cell.value for cell in cells if cell}  # If all tie, none is best.
    return [
        replace(cell, bold=True) if cell and len(values) > 1 and cell.value == max(values) else cell
        for cell in cells
    ]
