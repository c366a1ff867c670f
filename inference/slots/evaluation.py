"""Running a candidate on the few columns that it names."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from unwrangle.core.table import Column, Table
from unwrangle.emit.frames import to_table
from unwrangle.emit.givens import Givens
from unwrangle.emit.verbs import emit_plan
from unwrangle.plan.expression import Expression, Given
from unwrangle.plan.operation import Compute, Operation, Output, Plan
from unwrangle.plan.parts import columns_in
from unwrangle.plan.scope import Unreadable

RESULT = "\0result"
ENOUGH_ROWS = 5
"""With fewer, a rule that the code does not hint at may well hold by chance."""


def run(operation: Operation, column: Callable[[str], Column], rows: int) -> Table | None:
    """The operation's result, or None if it makes no sense for these columns."""
    table = Table(tuple(map(column, columns_in(operation))), rows)
    givens = Givens()
    try:
        code = emit_plan(Plan(Given("table", table), (operation,)), givens.context()).code
        with warnings.catch_warnings(action="ignore"):
            return to_table(givens.evaluate(code))
    except (
        Unreadable,
        ArithmeticError,
        AttributeError,
        TypeError,
        ValueError,
        NotImplementedError,
    ):
        return None


def evaluate(value: Expression, column: Callable[[str], Column], rows: int) -> Column | None:
    result = run(Compute((Output(RESULT, value),)), column, rows)
    return None if result is None else result[RESULT]
