"""`unwrangle unchain`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from unwrangle.cli.console import before_rewriting, complain, complain_of, deliver_rewritten
from unwrangle.cli.options import add_rewriting, add_running, how_to_run
from unwrangle.core.errors import Refusal
from unwrangle.wording.counts import count

if TYPE_CHECKING:
    from unwrangle.api.rerun import Rerun


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT", help="a file, or - for stdin")
    add_rewriting(parser)
    parser.add_argument("--line", type=int, metavar="N", help="only the pipe at this line")
    parser.add_argument("--cell", type=int, metavar="N", help="only this cell of a notebook")
    parser.add_argument("--check", action="store_true", help="run both versions and compare them")
    parser.add_argument(
        "--stdin-name", type=Path, metavar="NAME", help="the name of the file that comes on stdin"
    )
    add_running(parser, confined=True)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.unchain import script_from, unchain

    script = options.script
    if str(script) == "-":
        if options.write:
            raise Refusal("There is no file to write when the script comes on stdin. Use -o FILE.")
        script = script_from(sys.stdin.buffer.read(), options.stdin_name)
    original = before_rewriting(options)
    unchained = unchain(
        script, line=options.line, cell=options.cell, check=options.check, **how_to_run(options)
    )
    for kept in unchained.kept:
        complain(f"{kept.place}: not split: {kept.reason}")
    status = _report(unchained.check) if unchained.check else 0
    if not (status and options.write):
        deliver_rewritten(options, original, unchained.content)
    return status


def _report(check: Rerun) -> int:
    from unwrangle.inference.findings.unexamined import located

    if check.differences and not check.repeatable:
        complain("Not comparable: the script reads the clock or draws unseeded random numbers.")
    elif check.differences:
        complain("The unchained script differs:\n  " + "\n  ".join(check.differences))
        return 3
    elif not check.failure:
        complain(f"Both versions give the same output, files and {count(check.tables, 'table')}.")
    for remark in (*check.notes, *(f"Not examined: {located(gap)}" for gap in check.unexamined)):
        complain(remark)
    if check.failure:
        complain_of(check.failure)
    return 1 if check.failure else 0
