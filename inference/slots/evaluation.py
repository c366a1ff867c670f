"""Running a candidate formula on the few columns that it names."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from pyarrow import ArrowException

from unwrangle.core.table import Column, Table
from unwrangle.emit.frames import to_column
from unwrangle.emit.givens import Givens
from unwrangle.emit.verbs import emit_plan
from unwrangle.plan.expression import Expression, Given
from unwrangle.plan.inspection import columns_in
from unwrangle.plan.operation import Compute, Output, Plan
from unwrangle.plan.scope import Unreadable

_RESULT = "\0result"


def evaluate(value: Expression, column: Callable[[str], Column], rows: int) -> Column | None:
    """A formula's values, or None if it makes no sense for these columns."""
    table, givens = Table(tuple(map(column, columns_in(value))), rows), Givens()
    plan = Plan(Given("table", table), (Compute((Output(_RESULT, value),)),))
    try:
        code = emit_plan(plan, givens.context()).code
    except Unreadable:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            result = givens.evaluate(code)
    except (ArithmeticError, TypeError, ValueError, ArrowException):  # such as text that is no date
        return None
    return to_column(result[_RESULT])
