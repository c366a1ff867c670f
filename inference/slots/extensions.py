"""Where new rows and columns came from, and how a table was taken apart."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from unwrangle.core.table import Column, Table
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Ground, Guess, firm_if
from unwrangle.inference.slots.rows import revisions
from unwrangle.inference.slots.trying import apply
from unwrangle.plan.expression import Expression, Field, Fixed
from unwrangle.plan.operation import (
    AddRows,
    Beside,
    Complete,
    Grouping,
    Output,
    Relocate,
    RepeatRows,
    SplitTable,
    Stack,
)
from unwrangle.plan.parts import UNSEEN, named
from unwrangle.tables.cells import as_numbers, is_numeric
from unwrangle.tables.change import distinct_values, share_found
from unwrangle.tables.equality import same_values
from unwrangle.tables.keys import Rows
from unwrangle.tables.lineage import Lineage, Link, find_link

_STATISTICS: dict[str, Callable[..., Any]] = {
    "sum": np.nansum,
    "mean": np.nanmean,
    "median": np.nanmedian,
    "max": np.nanmax,
    "min": np.nanmin,
}


def stacks(case: Case) -> Iterator[Guess]:
    inputs, after = case.inputs, case.after
    if len(inputs) < 2 or len(case.outputs) != 1 or after.rows != sum(t.rows for t in inputs):
        return
    first, *others = inputs
    extra = [name for name in after.names if not any(name in table for table in inputs)]
    source = extra[0] if len(extra) == 1 else None
    givens = tuple(map(case.given, others))
    for by_name in (True, False):
        stack = Stack(givens, by_name, source)
        yield Guess((stack, Relocate(named(after.names))), Ground.FIRM, first)
    if all(_has_rows_of(table, after) for table in inputs):
        yield Guess((Stack(givens, True, source),), Ground.FORM, first, Lineage())


def _has_rows_of(table: Table, after: Table) -> bool:
    names = [name for name in table.names if name in after]
    return any(share_found(table[name], after[name]) == 1 for name in names) or not table.rows


def besides(case: Case) -> Iterator[Guess]:
    inputs, after = case.inputs, case.after
    if len(inputs) < 2 or len(case.outputs) != 1 or any(t.rows != after.rows for t in inputs):
        return
    first, *others = inputs
    columns = [*first.columns, *(c for table in others for c in table.columns[table.index :])]
    if len(columns) == len(after.columns) and all(map(same_values, columns, after.columns)):
        beside = Beside(tuple(map(case.given, others)))
        yield Guess((beside,), Ground.FIRM, first)
        yield Guess((beside,), Ground.FORM, first, Lineage(tuple(map(Link.row_for_row, inputs))))


def _new_rows(case: Case) -> Rows | None:
    """The output rows that are new, if all the input's rows are there too."""
    before, after = case.before, case.after
    if len(case.outputs) != 1 or not case.inputs or after.rows <= before.rows:
        return None
    if not before.rows:
        return np.arange(after.rows) if case.change.shared else None
    link = case.change.link
    if (
        link is None
        or len(link.lost)
        or set(case.change.lost_names) - {*before.names[: before.index]}
    ):
        return None
    # A new row may happen to equal an old one.
    firsts = np.full(before.rows, -1)
    firsts[link.pairs[0][::-1]] = link.pairs[1][::-1]
    return np.setdiff1d(np.arange(after.rows), firsts)


def _cell(column: Column, row: int, case: Case) -> Expression:
    value = column.values[row].as_py()
    return Fixed(None) if value is None else case.hints.fixed(value)


def summary_row(case: Case) -> AddRows | None:
    """The one new row, if each of its numbers is the same statistic of its column."""
    rows = case.once(_new_rows)
    if rows is None or len(rows) != 1 or case.before.rows < 2:
        return None
    before, after, row = case.before, case.after, int(rows[0])
    filled = [name for name in case.change.shared if after[name].values[row].is_valid]
    numbers = [name for name in filled if is_numeric(before[name]) and is_numeric(after[name])]
    for function, statistic in _STATISTICS.items():
        matching = [
            name
            for name in numbers
            if before[name].values.null_count < before.rows
            and np.isclose(statistic(as_numbers(before[name])), after[name].values[row].as_py())
        ]
        # Any new row may well repeat one column's largest value.
        enough = len(matching) > 1 or (len(numbers) == 1 and function in ("sum", "mean"))
        if matching and enough and (function in ("sum", "mean") or matching == numbers):
            outputs = [
                Output(name, apply(function, Field(name), skip_missing=True))
                if name in matching
                else Output(name, _cell(after[name], row, case))
                for name in filled
            ]
            return AddRows(tuple(outputs), None if row == before.rows else Fixed(row))
    return None


def summary_rows(case: Case) -> Iterator[Guess]:
    if added := summary_row(case):
        yield Guess((added,), Ground.FIRM)
        yield Guess((added,), Ground.FORM)


def new_rows(case: Case) -> Iterator[Guess]:
    rows, change = case.once(_new_rows), case.change
    if rows is None or change.edited or change.renamed:
        yield from revisions(case)
        if len(change.new_rows) or rows is None:
            return
    before, after, link = case.before, case.after, case.change.link
    if link is not None and (link.origins >= 0).all() and len(rows) > 1:
        is_plain = not case.change.edited and len(case.change.new_names) < 2
        yield from _repeats(link, case) if is_plain else ()
        return
    if len(rows) == 1 and not case.change.new_names:
        row = int(rows[0])
        plain = [
            c for c in after.columns if c.values[row].is_valid and c.type not in ("list", "other")
        ]
        outputs = tuple(Output(column.name, _cell(column, row, case)) for column in plain)
        ground = firm_if(all(case.hints.gives(column.values[row].as_py()) for column in plain))
        yield Guess((AddRows(outputs, None if row == before.rows else Fixed(row)),), ground)
    keys = [name for name in case.hints.columns(before) if name in after]
    keys = keys or [n for n in case.change.shared if share_found(after[n], before[n]) == 1][:3]
    if len(keys) > 1 and np.prod([distinct_values(before[key]) for key in keys]) == after.rows:
        complete = Complete(tuple(Output(key, Field(key)) for key in keys))
        yield Guess((complete, Relocate(named(after.names))), Ground.FIRM)
        yield Guess((complete,), Ground.FORM)
    yield Guess((AddRows(()),), Ground.FORM)


def _repeats(link: Link, case: Case) -> Iterator[Guess]:
    uses = link.uses
    for column in case.before.columns:
        if is_numeric(column) and np.array_equal(as_numbers(column), uses):
            yield Guess((RepeatRows(Field(column.name)),), Ground.FIRM)
    if uses.min() == uses.max():
        times = int(uses[0])
        yield Guess((RepeatRows(Fixed(times)),), firm_if(case.hints.gives(times)))
    yield Guess((RepeatRows(UNSEEN),), Ground.FORM)


def splits(case: Case) -> Iterator[Guess]:
    before, outputs = case.before, case.outputs
    if len(outputs) < 2 or not case.inputs:
        return
    if sum(table.rows for table in outputs) <= before.rows:
        names = dict.fromkeys([*case.hints.columns(before), *before.groups, *before.names[:50]])
        filled = [table for table in outputs if table.rows]
        keys = [n for n in names if all(n not in t or distinct_values(t[n]) == 1 for t in filled)]
        mentioned = [key for key in keys if key in case.hints.words or key in before.groups]
        for chosen in dict.fromkeys([tuple(mentioned), *((key,) for key in keys[:5]), tuple(keys)]):
            for order in ("sorted", "appearance") if chosen else ():
                split = SplitTable(Grouping(named(chosen), order), chosen[0] in outputs[0])
                yield Guess((split,), Ground.FIRM)
    if all(_is_part_of(table, case) for table in outputs[:20]):
        yield Guess((SplitTable(Grouping(named(()))),), Ground.FORM, None, Lineage())


def _is_part_of(part: Table, case: Case) -> bool:
    return any(
        (find_link(whole, part).origins >= 0).all()
        for whole in case.inputs
        if {*whole.names} & {*part.names}
    )
