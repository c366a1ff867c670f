"""`unwrangle annotate`."""

from __future__ import annotations

import argparse
from pathlib import Path

from unwrangle.cli.console import (
    before_rewriting,
    complain_of,
    deliver_rewritten,
    files_of,
    from_run_folder,
)
from unwrangle.cli.options import add_rewriting, add_running, how_to_run


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT", help=".R, .py, .Rmd, .qmd or .ipynb")
    add_rewriting(parser)
    parser.add_argument("--remove", action="store_true", help="take the comments out; run nothing")
    add_running(parser)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.annotate import annotate

    original = before_rewriting(options)
    annotated = annotate(options.script, remove=options.remove, **how_to_run(options))
    error = annotated.explanation.error if annotated.explanation else None
    if error:
        complain_of(error)
        if options.write:  # the comments below the failure would be lost
            return 1
    used = from_run_folder(options, options.script, files_of(annotated.explanation))
    deliver_rewritten(options, original, annotated.content, used)
    return 1 if error else 0
