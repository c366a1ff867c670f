"""The numbers that a script prints last, where they are no table."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from typing import NamedTuple

from unwrangle.core.syntax import Assignment, Node
from unwrangle.port.compare.results import printed_name
from unwrangle.port.compare.run import Run

_TAIL = 4096
_NOISE = r"^\s*\[\d+\]|np\.\w+\("
_NUMBER = r"(?<![\w.])(?:-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?|NA|NaN|nan|None)(?!\w)"


class Printed(NamedTuple):
    statement: Node
    line: str
    numbers: list[Decimal | None]
    tables: list[str]
    """Those that the statement names."""


def printed_last(run: Run) -> Printed | None:
    """The last line of the output, if the last statement printed it and it has numbers."""
    statements = [each for program in run.programs for each in program.body.statements]
    if not statements or isinstance(last := statements[-1], Assignment):
        return None
    steps = [made for made in run.passes if last.span.contains(made.statement)]
    if printed_name(last) in run.end.variables or any(made.written for made in steps):
        return None
    if any(len(run.outlines[table].names) > 1 for made in steps[-1:] for table in made.outputs):
        return None
    with run.printed.open("rb") as file:
        file.seek(max(0, run.printed.stat().st_size - _TAIL))
        lines = file.read().decode(errors="replace").strip().splitlines()
    found = re.findall(_NUMBER, re.sub(_NOISE, "", lines[-1])) if lines else []
    if not found:
        return None
    numbers = [Decimal(text.replace(",", "")) if text[-1].isdigit() else None for text in found]
    words = re.findall(r"[\w.]+", last.span.text) + re.findall(r"\w+", last.span.text)
    tables = [run.end.variables[word] for word in words if word in run.end.variables]
    return Printed(last, lines[-1], numbers, [table for table in tables if table in run.outlines])


def same_numbers(first: Printed, second: Printed) -> bool:
    """Equal to the digits of the one that shows fewer."""
    return all(map(_same, first.numbers, second.numbers))


def _same(first: Decimal | None, second: Decimal | None) -> bool:
    if first is None or second is None:
        return first is second
    last_digit = max(int(number.as_tuple().exponent) for number in (first, second))
    # R shows seven digits, so a whole number below that size is one.
    slack = 0.501 * 10.0**last_digit if last_digit else 0
    return math.isclose(
        first, second, rel_tol=1e-6 if first % 1 or second % 1 else 0, abs_tol=slack
    )
