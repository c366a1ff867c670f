"""The keys by which a table's rows are in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from unwrangle.core.table import Column, Table
from unwrangle.inference.step_view import StepView
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Apply, Expression, Field, Fixed, Given
from unwrangle.plan.operation import Collation, Reindex, Sort, SortKey, TakeRows
from unwrangle.tables.cells import as_numbers, is_numeric
from unwrangle.tables.equality import Mask, missing, same_values
from unwrangle.tables.keys import Rows

MOST_KEYS = 4
_SAMPLE_ROWS = 500


def _steps(column: Column, collation: Collation) -> np.ndarray:
    """From each row to the next: 1 up, -1 down, 0 the same, and NaN at a missing value."""
    values = column.values
    if column.type == "text":
        values = pc.utf8_lower(values) if collation == "locale" else values
        up, down = (test(values[1:], values[:-1]).cast("float64") for test in (pc.greater, pc.less))
        steps: np.ndarray = pc.subtract(up, down).to_numpy(zero_copy_only=False, writable=True)
    else:
        codes = column if column.type != "category" else Column("", values.indices, "integer")
        numbers = as_numbers(codes)
        steps = (numbers[1:] > numbers[:-1]).astype(float) - (numbers[1:] < numbers[:-1])
    nulls = missing(values)
    steps[nulls[1:] != nulls[:-1]] = np.nan
    steps[nulls[1:] & nulls[:-1]] = 0
    return steps


def _key(column: Column, tied: Mask, collation: Collation) -> tuple[SortKey, Mask] | None:
    """The column as the next key, if it is in order wherever the earlier keys tie."""
    sample = Column("", column.values[:_SAMPLE_ROWS], column.type)
    for part in (sample, column) if len(tied) > _SAMPLE_ROWS else (column,):
        steps = _steps(part, collation)
        open_steps = steps[tied[: len(steps)]]
        if (open_steps > 0).any() and (open_steps < 0).any():
            return None
    if not np.nansum(np.abs(open_steps)):
        return None
    nulls = missing(column.values)
    into_null = (tied & nulls[1:] & ~nulls[:-1]).any()
    out_of_null = (tied & nulls[:-1] & ~nulls[1:]).any()
    if into_null and out_of_null:
        return None
    key = SortKey(
        Field(column.name), bool((open_steps < 0).any()), "first" if out_of_null else "last"
    )
    return key, tied & (steps == 0)


def sort_orders(table: Table, origins: Rows | None, first: Sequence[str]) -> Iterator[Sort]:
    """Sorts that put rows from these places in the table's order, trying some columns first."""
    names = list(dict.fromkeys([*first, *table.names[:100]]))
    names = [name for name in names if table[name].type not in ("list", "other")]
    if table.rows < 2:
        return
    moved = np.zeros(table.rows - 1, bool) if origins is None else np.diff(origins) < 0
    collations: tuple[Collation, ...] = ("bytes", "locale")
    for collation in collations:
        keys: list[SortKey] = []
        tied = np.ones(table.rows - 1, bool)
        while len(keys) < MOST_KEYS and (not keys or (tied & moved).any()):
            found = [(name, key) for name in names if (key := _key(table[name], tied, collation))]
            # Only the code's word shows that a key was meant to order a handful of ties.
            enough = not keys or np.count_nonzero(tied) >= 4
            found = [pair for pair in found if pair[0] in first] or (found if enough else [])
            if not found:
                break
            if found[0][0] not in first:
                found.sort(key=lambda pair: np.count_nonzero(pair[1][1] & moved) > 0)
            chosen, tied = found[0][1]
            keys.append(chosen)
        if keys:
            yield Sort(tuple(keys), collation, stable=not (tied & moved).any())


def keys_behind(picking: TakeRows | Reindex, step: StepView) -> tuple[SortKey, ...]:
    """The key of a sort that is written as picking rows in the order of another, sorted column."""
    match picking.labels if isinstance(picking, Reindex) else picking.rows:
        case Apply("subtract", (Apply("order", (key,), options), Fixed(1))):
            return (SortKey(key),) if options.keys() <= {"collation"} else ()
        case Field(_, Given(_, Table(form="series") as series) as given):
            column = series.columns[-1]
            for sort in sort_orders(Table((column,), series.rows), None, ()):
                return (replace(sort.keys[0], value=_as_column_of(step.after, column) or given),)
    return ()


def _as_column_of(table: Table, key: Column) -> Expression | None:
    if key.name not in table or table.rows != len(key.values):
        return None
    own = table[key.name]
    if same_values(own, key):
        return Field(key.name)
    if is_numeric(own) and same_values(replace(own, values=pc.abs(own.values)), key):
        return fn.abs(Field(key.name))
    return None
