"""Formats a table as Markdown, CSV, LaTeX, HTML or terminal text, escaping all text in it."""

import csv
import html
import io
import re
from collections.abc import Callable

from prettytable import PrettyTable

from .blocks import Cell, Number, Table

_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # After \\, these would be its argument.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
    }
)


def escape_markdown(text: str) -> str:
    """Return text on one line, with every character that Markdown would interpret escaped.

    Args:
        text: The plain text.
    """
    # An underscore inside a word is not markup, and config names are full of them.
    markup = r"[\\`*\[\]<>|#&~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"
    return re.sub(markup, r"\\\g<0>", _one_line(text))


def as_markdown(table: Table) -> str:
    """Return a table in GitHub's Markdown, without its title and note.

    Args:
        table: The table.
    """
    header, *rows = _texts(table, escape_markdown, "**{}**")
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def as_latex(table: Table) -> str:
    """Return a LaTeX `table` environment, which needs the booktabs package.

    Args:
        table: The table. Its title and note become the caption.
    """
    texts = _texts(table, _escape_latex, r"\textbf{{{}}}")
    header, *rows = (" & ".join(row) + r" \\" for row in texts)
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    caption = _escape_latex(f"{table.title}. {table.note}")
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def as_html(table: Table) -> str:
    """Return an HTML `<table>` element, without the title and note.

    Args:
        table: The table.
    """
    lines: list[str] = []
    for row in _texts(table, html.escape, "<b>{}</b>"):
        tag = "td" if lines else "th"
        cells = (
            f'<{tag} class="{"number" if numeric else "text"}">{text}</{tag}>'
            for text, numeric in zip(row, table.numeric, strict=True)
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join(["<table>", *lines, "</table>"])


def as_csv(table: Table) -> str:
    """Return a table as CSV, with unrounded values and an extra column for each of their details.

    Args:
        table: The table.
    """
    columns: list[list[object]] = []
    for title, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        columns.append([title, *(c.value if isinstance(c, Number) else c for c in cells)])
        details = [cell.details if isinstance(cell, Number) else {} for cell in cells]
        for key in dict.fromkeys(key for detail in details for key in detail):
            columns.append([f"{title} {key}", *(detail.get(key) for detail in details)])
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape_formula, row) for row in zip(*columns, strict=True))
    return text.getvalue()


def as_text(table: Table) -> str:
    """Return a table as text for a terminal, between its title and its note.

    Args:
        table: The table.
    """
    header, *rows = _texts(table, _one_line, "{}")
    # The header goes in as a row, as PrettyTable refuses two columns of one name.
    grid = PrettyTable(header=False)
    grid.add_row(header, divider=True)
    grid.add_rows(rows)
    for name, numeric in zip(grid.field_names, table.numeric, strict=True):
        grid.align[name] = "r" if numeric else "l"
    return f"{_one_line(table.title)}\n{grid}\n{_one_line(table.note)}".rstrip()


def _texts(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """Return the header and the rows as escaped text. `bold` is the template for a bold cell."""

    def text(cell: Cell) -> str:
        if isinstance(cell, Number):
            return (bold if cell.bold else "{}").format(escape(cell.text))
        return "-" if cell is None else escape(cell)

    return [[text(cell) for cell in row] for row in (table.columns, *table.rows)]


def _one_line(text: str) -> str:
    """Replace line breaks and other control characters with spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _escape_latex(text: str) -> str:
    return _one_line(text).strip().translate(_LATEX)


def _escape_formula(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
