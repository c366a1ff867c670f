"""`unwrangle explain`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from unwrangle.cli.options import add_format, add_output, add_running, how_to_run

if TYPE_CHECKING:
    from unwrangle.core.explanation import Explanation


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help=".R, .py, .Rmd, .qmd or .ipynb")
    add_format(parser, "text", "json", "markdown")
    add_output(parser)
    parser.add_argument("--all", action="store_true", help="show steps that change nothing too")
    parser.add_argument("--no-data", action="store_true", help="show no value from the data")
    add_running(parser)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.explain import explain
    from unwrangle.cli.console import deliver, protect, protect_used
    from unwrangle.cli.progress import Progress

    protect(options, [options.path])
    with Progress(options.path.name) as progress:
        explanation = explain(
            options.path, data=not options.no_data, watchers=[progress], **how_to_run(options)
        )
    protect_used(options, explanation)
    deliver(options, _render(explanation, options))
    return 1 if explanation.error else 0


def _render(explanation: Explanation, options: argparse.Namespace) -> str:
    if options.format == "json":
        from unwrangle.report.json import to_json

        return to_json(explanation)
    if options.format == "markdown":
        from unwrangle.report.markdown import to_markdown

        return to_markdown(explanation, fold=not options.all)
    from unwrangle.cli.console import look
    from unwrangle.report.text import to_text

    return to_text(explanation, fold=not options.all, **look(options))
