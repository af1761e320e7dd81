"""The `report` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..files.results import ResultsFolder
from ..reporting.blocks import Section, Table
from ..reporting.document import document_files
from ..reporting.formats import as_text
from ..reporting.report import Report


def report(
    sources: Sequence[Path], out: Path, *, baseline: str | None = None, overwrite: bool = False
) -> list[dict[str, Any]]:
    """Compare finished runs in tables and figures, and return a row for each method.

    Args:
        sources: Work folders, which are searched at any depth, and JSON files of results.
        out: The folder for the report.
        baseline: The method to test the others against. The default is each table's best.
        overwrite: Whether files that other work made may be replaced.
    """
    made = Report(sources, baseline=baseline)
    work = {"sources": sorted(str(Path(source).resolve()) for source in sources)}
    with ResultsFolder(out, "report", work, overwrite) as folder:
        folder.write(document_files(made.blocks, "report"))
    for block in made.blocks:
        if isinstance(block, Table) and not block.name.startswith(("classes", "modules")):
            print(f"{as_text(block)}\n")
        elif isinstance(block, Section) and block.note:
            print(block.note)
    print(f"Wrote {out / 'report.html'}, and the files beside it")
    return made.as_json()
