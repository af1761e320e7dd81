"""Renders blocks as a Markdown page, a self-contained HTML page, and a file for each block."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from io import BytesIO
from pathlib import Path

from matplotlib import rc_context

from .blocks import Block, Plot, Section, Table
from .formats import as_csv, as_html, as_latex, as_markdown, escape_markdown

_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
{Path(__file__).with_suffix(".css").read_text(encoding="utf-8")}</style>"""


def document_files(blocks: Sequence[Block], name: str) -> dict[str, bytes]:
    """Return, by name, a Markdown and an HTML page, and each block's CSV, LaTeX, PNG or PDF.

    Args:
        blocks: The sections, tables and plots, in order.
        name: The pages' title, and their file name without its suffix.
    """
    title, files = name.capitalize(), {}
    markdown, html = [f"# {title}"], [_HEAD, f"<title>{title}</title>", f"<h1>{title}</h1>"]
    for block in blocks:
        level = 2 if isinstance(block, Section) else 3
        markdown.append(f"{'#' * level} {escape_markdown(block.title)}")
        html.append(f"<h{level}>{escape(block.title)}</h{level}>")
        if isinstance(block, Table):
            files[f"{block.name}.csv"] = as_csv(block).encode()
            files[f"{block.name}.tex"] = as_latex(block).encode()
            markdown.append(as_markdown(block))
            html.append(f"<div>{as_html(block)}</div>")
        elif isinstance(block, Plot):
            pictures = _render(block)
            files |= {f"{block.name}.{suffix}": pictures[suffix] for suffix in ("png", "pdf")}
            markdown.append(f"![{escape_markdown(block.title)}]({block.name}.png)")
            source = f"data:image/svg+xml;base64,{b64encode(pictures['svg']).decode()}"
            html.append(f'<img alt="{escape(block.title)}" src="{source}">')
        if block.note:
            markdown.append(escape_markdown(block.note))
            html.append(f"<p>{escape(block.note)}</p>")
    files[f"{name}.md"] = ("\n\n".join(markdown) + "\n").encode()
    return {**files, f"{name}.html": "\n".join([*html, "</html>\n"]).encode()}


def _render(plot: Plot) -> dict[str, bytes]:
    """Return the plot's PNG, PDF and SVG files, by suffix."""
    pictures = {}
    with rc_context(fname=Path(__file__).with_suffix(".mplstyle")):
        figure = plot.draw()
        for suffix in "png", "pdf", "svg":
            figure.savefig(content := BytesIO(), format=suffix, dpi=150)
            figure.set_layout_engine("none")  # Laying out takes most of the time; once is enough.
            pictures[suffix] = content.getvalue()
    return pictures
