"""`unwrangle diff`."""

from __future__ import annotations

import argparse
from pathlib import Path

from unwrangle.cli.options import add_format, add_output


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, help="a CSV, TSV, Parquet, Arrow or Excel file")
    parser.add_argument("after", type=Path, help="the same table after the change")
    add_format(parser, "text", "json")
    add_output(parser)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.diff import diff
    from unwrangle.cli.console import deliver, look, protect
    from unwrangle.report.json import to_json
    from unwrangle.report.text import change_to_text

    protect(options, [options.before, options.after])
    change = diff(options.before, options.after)
    as_json = options.format == "json"
    deliver(options, to_json(change) if as_json else change_to_text(change, **look(options)))
    return 0
