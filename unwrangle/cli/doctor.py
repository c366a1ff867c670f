"""`unwrangle doctor`."""

from __future__ import annotations

import argparse

from unwrangle import __version__
from unwrangle.cli.console import deliver, look
from unwrangle.cli.options import add_interpreters


def define(parser: argparse.ArgumentParser) -> None:
    add_interpreters(parser)


def run(options: argparse.Namespace) -> int:
    from unwrangle.api.doctor import doctor
    from unwrangle.report.terminal import Page

    checkups = doctor(python=options.python, r=options.r)
    page = Page(**look(options))
    page.heading(f"unwrangle {__version__}")
    for checkup in checkups:
        page.item(
            [("✗ ", "red") if checkup.problem else ("✓ ", "green"), (f"{checkup.part:<8}", "bold")],
            checkup.found,
        )
        for line in (checkup.problem or "").splitlines():
            page.item([(" " * 10, "")], line)
        for loss in checkup.losses:
            page.item([(" " * 10, ""), ("! ", "yellow")], loss)
    deliver(options, str(page))
    # One language is enough, unless the call asks about the other.
    asked = {"Python": options.python, "R": options.r}
    broken = [checkup.part for checkup in checkups if checkup.problem and checkup.part in asked]
    return 2 if len(broken) == len(asked) or any(map(asked.get, broken)) else 0
