"""The numbers that a script prints last, where they are no table."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from typing import NamedTuple

from unwrangle.core.syntax import Assignment, Name, Node, walk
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
    """Those from which the numbers were worked out."""
    words: set[str]

    @property
    def summed_up(self) -> list[str]:
        """The tables, unless the line may be a remark on their size."""
        return [] if self.words & {"nrow", "len", "shape", "dim"} else self.tables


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
    code = _worked_out_in(run, statements)
    names = [node.id for part in code for node in walk(part) if isinstance(node, Name)]
    tables = [table for name in names if (table := run.end.variables.get(name, "")) in run.outlines]
    words = {word for part in code for word in re.findall(r"\w+", part.span.text)}
    return Printed(code[-1], lines[-1], numbers, tables, words)


def _worked_out_in(run: Run, statements: list[Node]) -> list[Node]:
    """The last statement, then those that set the plain variables that went into it."""
    code = [statements[-1]]
    for statement in reversed(statements):
        if isinstance(statement, Assignment) and isinstance(target := statement.targets[0], Name):
            used = {node.id for part in code for node in walk(part) if isinstance(node, Name)}
            if target.id in used - run.end.variables.keys():
                code.append(statement)
    return code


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
