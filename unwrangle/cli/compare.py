"""`unwrangle compare`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from unwrangle.cli.console import deliver, from_run_folder, look, protect
from unwrangle.cli.diff import add_tolerance
from unwrangle.cli.options import add_format, add_output, add_running, how_to_run
from unwrangle.cli.progress import Progress

_STATUS = {"failed": 1, "differ": 3}


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first", type=Path, metavar="SCRIPT", help="a .R, .py, .Rmd, .qmd or .ipynb file"
    )
    parser.add_argument(
        "second", type=Path, metavar="OTHER", help="one that should give the same results"
    )
    add_format(parser, "text", "json", "html")
    add_output(parser)
    parser.add_argument("--ignore-order", action="store_true", help="let rows come in any order")
    add_tolerance(parser, "rounding errors only")
    parser.add_argument("--no-data", action="store_true", help="show no value from the data")
    add_running(parser, confined=True)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.compare import compare
    from unwrangle.report.compare import comparison_to_json, comparison_to_text

    protect(options, [options.first, options.second])
    how = how_to_run(options)
    if options.output:
        how["stdout"] = sys.stdout.fileno()
    with Progress("compare") as progress:
        comparison = compare(
            options.first,
            options.second,
            data=not options.no_data,
            ignore_order=options.ignore_order,
            tolerance=options.tolerance,
            watchers=[progress],
            **how,
        )
    if options.format == "html":
        from unwrangle.report.html.compare import comparison_to_html

        report = comparison_to_html(comparison)
    elif options.format == "json":
        report = comparison_to_json(comparison)
    else:
        report = comparison_to_text(comparison, **look(options))
    used = (
        file
        for path, ran in zip((options.first, options.second), comparison.scripts, strict=True)
        for file in from_run_folder(options, path, [*ran.files, *(s.path for s in ran.sources)])
    )
    deliver(options, report, used)
    return _STATUS.get(comparison.verdict, 0 if comparison.could_check else 4)
