"""The sections, tables and plots that make up a document.

All text in them is plain. Each output format escapes it in its own way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.figure import Figure

from .statistics import Sample


@dataclass(frozen=True)
class Number:
    """A numeric table cell.

    Args:
        value: The unrounded value, which is what a CSV file gets.
        text: What every other format shows.
        details: Further values by name, such as a standard deviation. Each gets its own CSV column.
        bold: Whether to show the text in bold.
    """

    value: float
    text: str
    details: Mapping[str, float] = field(default_factory=dict)
    bold: bool = False


Cell = str | Number | None


@dataclass(frozen=True)
class Section:
    """A heading that starts a new part of a document.

    Args:
        title: The heading's text.
        note: A paragraph to show under it.
    """

    title: str
    note: str = ""


@dataclass(frozen=True)
class Table:
    """A table, independent of the format that it is written in.

    Args:
        name: The name of its CSV and LaTeX files, without a suffix.
        title: Its heading.
        columns: The column titles.
        rows: The cells, row by row. None stands for a missing value.
        note: A paragraph to show under it.
    """

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds any `Number`, in which case it is aligned to the right."""
        cells = zip(*self.rows, strict=True)
        return [any(isinstance(cell, Number) for cell in column) for column in cells]


@dataclass(frozen=True)
class Plot:
    """A figure that is drawn only when the document is written.

    Args:
        name: The name of its PNG and PDF files, without a suffix.
        title: Its heading.
        draw: A function that draws the figure.
        note: A paragraph to show under it.
    """

    name: str
    title: str
    draw: Callable[[], Figure]
    note: str = ""


Block = Section | Table | Plot


def new_figure(width: float, height: float) -> Figure:
    """Return an empty figure with constrained layout, without using pyplot's global state.

    Args:
        width: Its width in inches.
        height: Its height in inches.
    """
    return Figure(figsize=(width, height), layout="constrained")


def number(value: float | None, digits: int = 2) -> Number | None:
    """Return a cell that shows a value, or None if the value is missing.

    Args:
        value: The value.
        digits: How many decimal places to show.
    """
    return None if value is None else Number(value, f"{value:.{digits}f}")


def mean_and_deviation(sample: Sample | None, digits: int = 2) -> Number | None:
    """Return a cell that shows "mean ± standard deviation", or only the mean of a single run.

    Args:
        sample: The statistics over runs. None gives None.
        digits: How many decimal places to show.
    """
    if sample is None or sample.deviation is None:
        return number(sample.mean if sample else None, digits)
    text = f"{sample.mean:.{digits}f} ± {sample.deviation:.{digits}f}"
    return Number(sample.mean, text, {"sd": sample.deviation})


def best_in_bold(cells: Sequence[Number | None]) -> list[Number | None]:
    """Return the cells with the highest value in bold, unless all values are equal.

    Args:
        cells: The cells to compare. None stands for a missing value.
    """
    values = {cell.value for cell in cells if cell}
    return [
        replace(cell, bold=True) if cell and len(values) > 1 and cell.value == max(values) else cell
        for cell in cells
    ]
