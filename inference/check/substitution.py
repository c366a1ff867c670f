"""Checking the rest of a plan that holds a part that cannot be replayed.

Such a part gives way to what the output shows of it: the rows that were kept, the values of a
column. The check of the new plan says nothing about that part, and as much as ever about the rest.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa

from unwrangle.core.event import Vector
from unwrangle.core.table import Column, Table
from unwrangle.inference.step_view import StepView
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Apply, Expression, Fixed, Given, terms
from unwrangle.plan.functions import FUNCTIONS
from unwrangle.plan.inspection import (
    columns_in,
    conjuncts,
    constant,
    group_keys,
    is_repeatable,
    names_in,
)
from unwrangle.plan.typed_plan import TypedPlan
from unwrangle.tables.keys import Rows
from unwrangle.tables.lineage import Link, find_link


class NoStandIn(Exception):
    """The output does not show what the part did."""


class Misfit(Exception):
    """Whatever the part means, the output is not one that it could give."""


def take_positions(rows: Rows) -> op.TakeRows:
    return op.TakePositions(Given("rows", Vector(Column("", pa.array(rows), "integer"))))


def with_stand_ins(plan: TypedPlan, step: StepView) -> tuple[TypedPlan, Table]:
    """A plan that can be replayed, and the table that it must give."""
    operations: list[op.Operation] = []
    blank: set[str] = set()
    last = len(plan.operations) - 1
    for place, operation in enumerate(plan.operations):
        if isinstance(operation, op.Compute | op.Summarise):
            operations.append(_without_quoted_values(operation, blank, step, place == last))
        elif isinstance(operation, op.Filter | op.Sort | op.TakeRows | op.TopRows) and (
            not is_repeatable(operation)
            or isinstance(operation, op.Sample)
            or blank & {*columns_in(operation)}
        ):
            if any(isinstance(earlier, op.Summarise | op.TakeRows) for earlier in operations):
                raise NoStandIn
            operations += _by_position(operation, plan, step)
        elif not is_repeatable(operation):
            raise NoStandIn
        else:
            if isinstance(operation, op.Rename):
                renamed = {
                    n: str(constant(new)) for old, new in operation.pairs for n in names_in(old)
                }
                blank = {renamed.get(name, name) for name in blank}
            operations.append(operation)
    after = step.after
    nothing = pa.nulls(after.rows, pa.bool_())
    columns = (Column(c.name, nothing, "boolean") if c.name in blank else c for c in after.columns)
    return TypedPlan.of(plan.table, operations), replace(after, columns=tuple(columns))


def _without_quoted_values(
    operation: op.Compute | op.Summarise, blank: set[str], step: StepView, is_last: bool
) -> op.Operation:
    if not is_repeatable(operation.by) or blank & {*group_keys(operation.by)}:
        raise NoStandIn
    outputs = [output for output in operation.outputs if isinstance(output, op.Output)]
    names = [output.name for output in outputs]
    where = operation.where if isinstance(operation, op.Compute) else None
    lost = where is not None and not is_repeatable((where, *outputs))
    # Later outputs can be checked where an unknown column's real values can stand in for it.
    copies = isinstance(operation, op.Compute) and is_last and not group_keys(operation.by)
    copies = copies and step.before.rows == step.after.rows
    changed = []
    for output in outputs:
        name, value = str(output.name), output.value
        if value is not None and (lost or not is_repeatable(value) or blank & {*columns_in(value)}):
            column = step.after[name] if name in step.after and names.count(name) == 1 else None
            if copies and column is not None and column.type not in ("list", "other"):
                value = Given(name, Vector(column))
            else:
                value = Fixed(None, "boolean")
                blank.add(name)
        else:
            blank.discard(name)
        changed.append(op.Output(name, value))
    if isinstance(operation, op.Compute) and lost:
        operation = replace(operation, where=None, where_first=False)
    return replace(operation, outputs=tuple(changed))


def _by_position(
    operation: op.Filter | op.Sort | op.TakeRows | op.TopRows, plan: TypedPlan, step: StepView
) -> list[op.Operation]:
    before, after = step.before, step.after
    computed = {term.name for term in terms(plan.operations) if isinstance(term, op.Output)}
    names = [name for name in before.names if name in after and name not in computed]
    if not names:
        raise NoStandIn
    link = find_link(before, after, names)
    if (link.origins < 0).any():
        if isinstance(operation, op.Filter) and operation.when_missing == "blank_row":
            raise NoStandIn
        raise Misfit("the output has rows that the input lacks")
    _hold_to_form(operation, link, len(plan.operations) == 1)
    known = conjuncts(operation.condition) if isinstance(operation, op.Filter) else []
    # Rows that pass the whole condition pass each part of it, so these must drop none.
    return [take_positions(link.origins), *(op.Filter(part) for part in known if _is_rowwise(part))]


def _hold_to_form(operation: op.Operation, link: Link, is_alone: bool) -> None:
    origins = link.origins
    if isinstance(operation, op.Filter | op.Sort) and link.uses.max(initial=0) > 1:
        raise Misfit("the output repeats rows")
    if not is_alone:
        return
    if isinstance(operation, op.Filter) and not link.ambiguous and (np.diff(origins) < 0).any():
        raise Misfit("the rows are in another order")
    keeps_all = isinstance(operation, op.Sort) and all(k.missing != "drop" for k in operation.keys)
    if keeps_all and len(link.lost):
        raise Misfit("the output lacks rows")
    if isinstance(operation, op.Sample) and not group_keys(operation.by):
        asked = constant(operation.rows)
        if isinstance(asked, int | float) and asked > 0:
            asked *= 1 if operation.size == "count" else link.table.rows
            if len(origins) != link.table.rows and abs(len(origins) - asked) >= 1:
                raise Misfit(f"the output has {len(origins):,} rows, not {asked:,.0f}")


def _is_rowwise(condition: Expression) -> bool:
    applied = (term for term in terms(condition) if isinstance(term, Apply))
    captured = (term for term in terms(condition) if isinstance(term, Given))
    return (
        is_repeatable(condition)
        and all(FUNCTIONS[apply.function].kind == "elementwise" for apply in applied)
        and all(constant(given) is not None for given in captured)
    )
