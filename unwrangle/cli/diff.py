"""`unwrangle diff`."""

from __future__ import annotations

import argparse
from pathlib import Path

from unwrangle.cli.console import deliver, look, protect
from unwrangle.cli.options import add_format, add_output


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, help="a CSV, TSV, Parquet, Arrow or Excel file")
    parser.add_argument("after", type=Path, help="the same table after the change")
    add_format(parser, "text", "json")
    add_output(parser)
    add_tolerance(parser, "none")


def add_tolerance(parser: argparse.ArgumentParser, default: str) -> None:
    meaning = "let numbers differ by this share of their size, or below 1 by this much"
    parser.add_argument(
        "--tolerance", type=float, metavar="NUMBER", help=f"{meaning}; default: {default}"
    )


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.diff import diff
    from unwrangle.report.changes import diff_to_text
    from unwrangle.report.json import to_json

    protect(options, [options.before, options.after])
    change = diff(options.before, options.after, tolerance=options.tolerance)
    as_json = options.format == "json"
    deliver(options, to_json(change) if as_json else diff_to_text(change, **look(options)))
    return 0
