"""`unwrangle follow`."""

from __future__ import annotations

import argparse
from pathlib import Path

from unwrangle.cli.console import deliver, from_run_folder, look, protect
from unwrangle.cli.options import add_format, add_output, add_running, how_to_run
from unwrangle.cli.progress import Progress
from unwrangle.core.errors import Refusal


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT")
    parser.add_argument(
        "--where",
        action="append",
        required=True,
        metavar="COLUMN=VALUE",
        help="the rows to follow; repeat it to name more columns",
    )
    back = parser.add_argument_group("from a row of a result back to its sources")
    back.add_argument("--backward", action="store_true", help="start at the last table with it")
    back.add_argument("--line", type=int, metavar="N", help="start at the table made on this line")
    back.add_argument("--cell", type=int, metavar="N", help="in this cell of a notebook")
    add_format(parser, "text", "json")
    add_output(parser)
    add_running(parser)


def _conditions(texts: list[str]) -> dict[str, str]:
    where: dict[str, str] = {}
    for text in texts:
        name, sign, value = text.partition("=")
        if not (name and sign):
            raise Refusal(f"{text!r} names no row. Write it as COLUMN=VALUE, such as id=1042.")
        if where.setdefault(name, value) != value:
            raise Refusal(f"No row has two values of {name}. Follow one at a time.")
    return where


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.follow import follow
    from unwrangle.report.follow import journey_to_json, journey_to_text

    where = _conditions(options.where)
    protect(options, [options.script])
    with Progress(options.script.name) as progress:
        journey = follow(
            options.script,
            where,
            backward=options.backward,
            line=options.line,
            cell=options.cell,
            watchers=[progress],
            **how_to_run(options),
        )
    is_json = options.format == "json"
    text = journey_to_json(journey) if is_json else journey_to_text(journey, **look(options))
    deliver(options, text, from_run_folder(options, options.script, journey.files))
    return 1 if journey.error else 0
