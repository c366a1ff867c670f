"""`unwrangle explain`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from unwrangle.cli.options import add_output, add_running, how_to_run


def define(parser: argparse.ArgumentParser) -> None:
    kinds = "a .R, .py, .Rmd, .qmd or .ipynb file, or a folder of them"
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help=kinds)
    formats = ("text", "json", "markdown", "html")
    parser.add_argument("--format", choices=formats, help="default: text, or html for many scripts")
    add_output(parser, "the result (for many scripts, a folder of reports)")
    parser.add_argument("--all", action="store_true", help="show steps that change nothing too")
    parser.add_argument("--no-data", action="store_true", help="show no value from the data")
    many = parser.add_argument_group("many scripts")
    many.add_argument("--yes", action="store_true", help="run a folder's scripts without asking")
    many.add_argument("--jobs", type=int, default=1, metavar="N", help="run this many at a time")
    many.add_argument("--scheduler", metavar="ADDRESS", help="run them on this Dask cluster")
    add_running(parser)


def run(options: argparse.Namespace) -> int:
    settings: dict[str, Any] = {**how_to_run(options)}
    if len(options.paths) > 1 or options.paths[0].is_dir() or options.scheduler:
        from unwrangle.cli.many import explain_all

        return 1 if any(outcome.error for outcome in explain_all(options, settings)) else 0

    from unwrangle.api.explain import explain
    from unwrangle.api.formats import Report
    from unwrangle.cli.console import deliver, look, protect, protect_used
    from unwrangle.cli.progress import Progress

    (path,) = options.paths
    options.format = options.format or "text"
    protect(options, [path])
    report = Report(options.format, not options.no_data, not options.all, **look(options))
    with Progress(path.name) as progress:
        explanation = explain(path, data=report.data, watchers=[progress, report], **settings)
    protect_used(options, explanation)
    deliver(options, report.write(explanation))
    return 1 if explanation.error else 0
