"""Where a command's result and messages go."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from unwrangle.api.writing import check_destination, write_whole
from unwrangle.report.escaping import several_lines

if TYPE_CHECKING:
    from unwrangle.core.event import Failure
    from unwrangle.core.explanation import Explanation

WIDEST = 110


class Look(TypedDict):
    width: int
    colour: bool


def complain(message: str) -> None:
    print(f"unwrangle: {several_lines(message)}", file=sys.stderr)


def complain_of(failure: Failure) -> None:
    where = f" at {failure.place}" if failure.place else ""
    complain(f"The script failed{where}: {failure.message}")


def look(options: argparse.Namespace) -> Look:
    """The width and the colours that suit where the result goes."""
    if getattr(options, "output", None):
        return {"width": 80, "colour": False}
    wanted = bool(os.environ.get("FORCE_COLOR")) or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )
    width = min(shutil.get_terminal_size().columns, WIDEST)
    return {"width": width, "colour": wanted and not os.environ.get("NO_COLOR")}


def protect(options: argparse.Namespace, files: Iterable[str | Path]) -> None:
    """Refuse an `-o` that names one of these files. Call it before a script runs, too."""
    if options.output:
        check_destination(options.output, files)


def protect_used(options: argparse.Namespace, explanation: Explanation) -> None:
    protect(options, [file.path for file in explanation.files])
    protect(options, [source.path for source in explanation.sources])


def deliver_rewritten(options: argparse.Namespace, content: bytes) -> None:
    if not options.write:
        deliver(options, content)
    elif content != options.script.read_bytes():
        write_whole(options.script, content)


def deliver(options: argparse.Namespace, result: str | bytes) -> None:
    """Write the result to the `-o` file, or to standard output."""
    if getattr(options, "output", None):
        write_whole(options.output, result)
        return
    if isinstance(result, str):
        for_eyes = getattr(options, "format", "text") == "text"
        result = result.encode(sys.stdout.encoding if for_eyes else "utf-8", "replace")
    sys.stdout.flush()
    sys.stdout.buffer.write(result)
