"""Rows that went, or came, only because a value was missing.

- missing_dropped: rows went because a test or a group key was missing
- blank_rows: a missing test gave rows in which every value is missing
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa

from unwrangle.inference.findings.detection import (
    Alert,
    Detectors,
    OperationView,
    any_missing,
    how_many,
    keeps_result,
    with_nulls,
)
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Apply, Expression, Field, Term, rewrite
from unwrangle.plan.inspection import (
    calls,
    columns_in,
    conjuncts,
    constant,
    family,
    functions_in,
    group_keys,
    is_repeatable,
    names_in,
    table_in,
)
from unwrangle.tables.equality import Mask, missing

_MOST_MASKS = 8
_KEEP_OR_DROP = "Say what is to happen to them: fill in {}, or drop them in a step of their own."


def detectors() -> Detectors:
    return Detectors([in_filters, in_groups, Masks()])


def in_filters(view: OperationView) -> Iterator[Alert]:
    operation = view.operation
    if not isinstance(operation, op.Filter):
        return
    blanks = operation.when_missing == "blank_row"
    if not blanks and not view.earlier and view.after.rows == view.before.rows:
        return
    condition = operation.condition
    rows = _missing_tests(view, condition, lenient=not blanks)
    if rows is None:
        return
    tested = columns_in(condition)
    nulls = with_nulls(view.table, tested)
    which = view.words.names(nulls, last="or") or "the test's value"
    if blanks:
        message = f"{how_many(rows)} came out blank, because {which} is missing there"
        remedy = "Leave those rows out of the test, as which() or subset() does."
        yield view.alert("blank_rows", message, remedy, rows, tested)
        return
    if not view.earlier and (link := view.link) is not None:
        rows = rows & (link.uses == 0)
    if rows.any():
        yield _dropped_by_test(view, rows, which, tested)


def _dropped_by_test(view: OperationView, rows: Mask, which: str, tested: list[str]) -> Alert:
    message = f"{how_many(rows)} went because {which} is missing, not because the test was false"
    return view.alert("missing_dropped", message, _KEEP_OR_DROP.format(which), rows, tested)


class Masks:
    """Follows a test that is kept in a variable or a column to the filter that uses it."""

    def __init__(self) -> None:
        self._recent: deque[tuple[pa.Array, Mask, str, list[str]]] = deque(maxlen=_MOST_MASKS)

    def __call__(self, view: OperationView) -> Iterator[Alert]:
        match view.operation:
            case op.Compute(outputs, where=None) if not view.earlier:
                for output in outputs:
                    if isinstance(output, op.Output) and output.value is not None:
                        self._note(view, str(output.name), output.value)
            case op.Filter(Field(str(name), of)) if not view.earlier and view.link:
                table = table_in(of) or view.before
                for values, rows, which, tested in self._recent:
                    is_it = name in table and table[name].values is values
                    if is_it and len(rows) == view.before.rows:
                        yield _dropped_by_test(view, rows & (view.link.uses == 0), which, tested)

    def _note(self, view: OperationView, name: str, test: Expression) -> None:
        if family(test) not in ("comparison", "logic") or name not in view.after:
            return
        values, tested = view.after[name].values, columns_in(test)
        # A test that is itself missing there is seen when the filter runs.
        if not values.null_count and (rows := _missing_tests(view, test, lenient=True)) is not None:
            which = view.words.names(with_nulls(view.table, tested), last="or") or "a value"
            self._recent.append((values, rows, which, [name, *tested]))


def _missing_tests(view: OperationView, condition: Expression, *, lenient: bool) -> Mask | None:
    """The rows for which the test is neither true nor false, if there are any.

    With `lenient`, a test that picks a few rows by name is false where the name is missing.
    """
    shifts = functions_in(condition) & {"lag", "lead"}
    if not shifts and not with_nulls(view.table, columns_in(condition)):
        return None
    parts = [part for part in conjuncts(condition) if is_repeatable(part)]
    parts = [rewrite(part, _three_valued) for part in parts]
    if lenient:
        parts = [fn.coalesce(p, False) if _picks(view, p) else p for p in parts]
    if not parts:
        return None
    rows = missing(view.values(reduce(fn.and_, parts)).values)
    if not shifts:
        rows = rows & any_missing(view.table, columns_in(condition))
    return rows if rows.any() else None


def _three_valued(term: Term) -> Term | None:
    """pandas takes a comparison with a missing value for false, and so hides that it was."""
    if isinstance(term, Apply) and family(term) == "comparison" and "missing" in term.options:
        options = {name: value for name, value in term.options.items() if name != "missing"}
        return replace(term, options=options)
    if isinstance(term, Apply) and fn.FUNCTIONS[term.function].kind != "elementwise":
        return term
    return None


def _picks(view: OperationView, test: Expression) -> bool:
    """`port == "Oban"` asks for some rows; `fault == "none"` is a way to turn some away."""
    by_name = all(
        any(_is_name(side) for side in calls(part, fn.equal))
        or family(part) in ("tests_text", "membership")
        for part in conjuncts(test, fn.or_)
    )
    if not by_name or not with_nulls(view.table, columns_in(test)):
        return False
    if not keeps_result(view.examined):
        return True
    passed = view.values(test).values
    return bool(passed.true_count < passed.false_count)


def _is_name(side: Expression) -> bool:
    return not columns_in(side) and not isinstance(constant(side), bool)


def in_groups(view: OperationView) -> Iterator[Alert]:
    operation = view.operation
    match operation:
        case op.Summarise(by=by) | op.SplitTable(by) | op.TakeRows(by=by) | op.TopRows(by=by):
            if by is None or not by.drop_missing:
                return
            keys, why = group_keys(by), "in no group"
        case op.Unfold(drop_missing=True):
            keys, why = names_in(operation.keys) + names_in(operation.names_from), "in no cell"
        case op.DropMissing() if any(isinstance(later, op.Summarise) for later in view.later):
            # One column's missing values are skipped, but these rows take other values along.
            keys, why = names_in(operation.columns), "left out of every column's summary"
            if len(keys) < 2:
                return
        case _:
            return
    if not any(column.values.null_count for column in view.before.columns):
        return
    if not (nulls := with_nulls(view.table, keys)):
        return
    rows, which = any_missing(view.table, nulls), view.words.names(nulls, last="or")
    message = f"{how_many(rows)} with no {which} {'is' if np.sum(rows) == 1 else 'are'} {why}"
    yield view.alert("missing_dropped", message, _KEEP_OR_DROP.format(which), rows, keys)
