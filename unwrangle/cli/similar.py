"""`unwrangle similar`."""

from __future__ import annotations

import argparse

from unwrangle.cli.console import deliver, look
from unwrangle.cli.options import add_format


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "code", metavar="CODE", help="one step in R or Python, or a function's name"
    )
    parser.add_argument(
        "--in", dest="language", choices=("r", "python"), help="default: the other language"
    )
    add_format(parser, "text", "json")


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.similar import similar
    from unwrangle.report.json import dump, plain_data
    from unwrangle.report.similar import similar_to_text

    found = similar(options.code, options.language)
    as_json = options.format == "json"
    deliver(
        options, dump(plain_data(found)) if as_json else similar_to_text(found, **look(options))
    )
    return 0
