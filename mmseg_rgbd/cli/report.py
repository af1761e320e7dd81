"""Compare finished runs in tables and figures: HTML, Markdown, CSV and LaTeX."""

import argparse
from pathlib import Path

from .options import add_json, add_out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="WORK_DIR",
        help="folders, searched at any depth, or JSON files of test, profile and robustness",
    )
    add_out(parser, "work_dirs/report")
    parser.add_argument("--baseline", metavar="NAME", help="to test against; default: the best")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.report import Report
    from ..files.atomic import require_not_an_input, write_json
    from ..reporting.blocks import Section, Table
    from ..reporting.document import write_document
    from ..reporting.formats import as_text

    require_not_an_input([args.json] if args.json else [], args.sources)
    report = Report(args.sources, baseline=args.baseline)
    if args.json:
        write_json(args.json, report.as_json())
    page = write_document(report.blocks, args.out, "report")
    for block in report.blocks:
        if isinstance(block, Table) and not block.name.startswith(("classes", "modules")):
            print(f"{as_text(block)}\n")
        elif isinstance(block, Section) and block.note:
            print(block.note)
    print(f"Wrote {page}, and the files beside it")
