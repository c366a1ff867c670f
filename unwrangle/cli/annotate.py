"""`unwrangle annotate`."""

from __future__ import annotations

import argparse
from pathlib import Path

from unwrangle.cli.options import add_rewriting, add_running, how_to_run


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT", help=".R, .py, .Rmd, .qmd or .ipynb")
    add_rewriting(parser)
    parser.add_argument("--remove", action="store_true", help="take the comments out; run nothing")
    add_running(parser)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.annotate import annotate
    from unwrangle.cli.console import complain_of, deliver_rewritten, protect, protect_used

    protect(options, [options.script])
    annotated = annotate(options.script, remove=options.remove, **how_to_run(options))
    if explanation := annotated.explanation:
        protect_used(options, explanation)
        if explanation.error:
            complain_of(explanation.error)
            if options.write:  # the comments below the failure would be lost
                return 1
    deliver_rewritten(options, annotated.content)
    return 1 if explanation and explanation.error else 0
