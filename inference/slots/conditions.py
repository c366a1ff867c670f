"""A simple condition that holds for just some given rows."""

from __future__ import annotations

import datetime
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.core.table import Column
from unwrangle.emit.frames import to_series
from unwrangle.inference.hints import Hints
from unwrangle.inference.slots.guess import ENOUGH_ROWS, Ground
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Field, Items
from unwrangle.tables.cells import is_numeric, is_text
from unwrangle.tables.equality import Mask, missing

MOST_VALUES = 5
MOST_COLUMNS = 60
_COMPARISONS = {
    fn.equal: operator.eq,
    fn.greater: operator.gt,
    fn.less: operator.lt,
    fn.greater_equal: operator.ge,
    fn.less_equal: operator.le,
    fn.not_equal: operator.ne,
}
Test = tuple[Expression, Mask]


def find_condition(
    column: Callable[[str], Column], names: Sequence[str], passes: Mask, hints: Hints
) -> tuple[Expression, Ground] | None:
    """From the columns and constants that the code mentions if possible, else from the values."""
    if passes.all() or not passes.any():
        return None
    usable = [name for name in names[:MOST_COLUMNS] if column(name).type not in ("list", "other")]
    mentioned = [name for name in usable if name in hints.words]
    tests = list(_mentioned_tests([column(name) for name in mentioned[:6] or usable[:12]], hints))
    if found := _combined(tests, passes, most=3 if mentioned else 1):
        return found, Ground.FIRM if mentioned or len(passes) >= ENOUGH_ROWS else Ground.FITTED
    fitted = [
        test
        for name in mentioned or (usable if len(passes) >= ENOUGH_ROWS else ())
        for test in _fitted_tests(column(name), passes, hints, bool(mentioned))
    ]
    if fitted:
        return min(fitted, key=lambda test: test[0])[1], Ground.FITTED
    return None


def _mask(series: Any) -> Mask:
    mask: Mask = series.to_numpy(dtype=bool, na_value=False)
    return mask


def _series(column: Column) -> Any:
    series = to_series(column)
    return series.astype("string") if column.type == "category" else series


def _mentioned_tests(columns: Sequence[Column], hints: Hints) -> Iterator[Test]:
    for column in columns:
        field, series, present = Field(column.name), _series(column), ~missing(column.values)
        constants: list[Any] = hints.numbers[:8] if is_numeric(column) else []
        if column.type in ("date", "datetime"):
            constants = list(_dates(hints, series.dt.tz))
        for value in constants:
            for function, compare in _COMPARISONS.items():
                yield function(field, hints.fixed(value)), _mask(compare(series, value)) & present
        if column.type == "boolean":
            yield field, _mask(series)
            yield fn.not_(field), _mask(~series)
        listed = hints.texts if is_text(column) else hints.numbers if is_numeric(column) else []
        occurring = set(series[series.isin(listed)].unique()) if listed else set()
        if values := [value for value in listed if value in occurring]:
            among = _mask(series.isin(values))
            yield _among(field, values, hints), among
            yield _not_among(field, values, hints), ~among & present
            yield fn.not_(fn.is_in(field, Items((*map(hints.fixed, values),)))), ~among
        for text in hints.texts[:4] if is_text(column) else ():
            if text and text not in occurring and text != column.name:
                found = series.str.contains(text, regex=False)
                contains = fn.contains(field, hints.fixed(text), regex=False)
                yield fn.starts_with(field, hints.fixed(text)), _mask(series.str.startswith(text))
                yield contains, _mask(found)
                yield fn.not_(contains), _mask(~found)
        if column.name in hints.words and not present.all():
            yield fn.is_missing(field), ~present
    numeric = [column for column in columns if is_numeric(column) and column.name in hints.words]
    for first, second in permutations(numeric[:3], 2):
        for function, compare in _COMPARISONS.items():
            test = function(Field(first.name), Field(second.name))
            yield test, _mask(compare(to_series(first), to_series(second)))


def _dates(hints: Hints, zone: Any) -> Iterator[datetime.datetime]:
    for given in hints.constants[:8]:
        with suppress(ValueError):
            date = datetime.datetime.fromisoformat(str(given))
            if isinstance(given, str | datetime.date) and date.tzinfo is None:
                yield pd.Timestamp(date, tz=zone).to_pydatetime()


def _among(field: Field, values: Sequence[Any], hints: Hints) -> Expression:
    if len(values) == 1:
        return fn.equal(field, hints.fixed(values[0]))
    return fn.is_in(field, Items(tuple(map(hints.fixed, values))))


def _not_among(field: Field, values: Sequence[Any], hints: Hints) -> Expression:
    tests: list[Expression] = [fn.not_equal(field, hints.fixed(value)) for value in values[:9]]
    return reduce(fn.and_, tests)


def _combined(tests: list[Test], passes: Mask, most: int) -> Expression | None:
    """The fewest tests that, all together or any one of them, pick the rows."""
    for function, wanted in ((fn.and_, passes), (fn.or_, ~passes)):
        masks = [(test, mask if function is fn.and_ else ~mask) for test, mask in tests]
        masks = [(test, mask) for test, mask in masks if mask[wanted].all()]
        left = np.ones(len(passes), bool)
        chosen: list[Expression] = []
        while masks and len(chosen) < most:
            test, mask = min(masks, key=lambda pair: np.count_nonzero(left & pair[1]))
            left, chosen = left & mask, [*chosen, test]
            if np.array_equal(left, wanted):
                chosen.sort(key=[test for test, _ in tests].index)
                return reduce(function, chosen)
    return None


def _fitted_tests(
    column: Column, passes: Mask, hints: Hints, is_mentioned: bool
) -> Iterator[tuple[int, Expression]]:
    """Tests with constants from the data, each with how many constants it needs."""
    field, series, present = Field(column.name), _series(column), ~missing(column.values)
    if not present[passes].any() and present[~passes].all():
        yield 0, fn.is_missing(field)
    kept, dropped = series[passes], series[~passes & present]
    if not present[passes].all() or dropped.empty:
        return
    if column.type == "boolean":
        if kept.nunique() == 1 and not (dropped == kept.iloc[0]).any():
            yield 0, field if kept.iloc[0] else fn.not_(field)
        return
    if not is_text(column):
        low, high = _plain(kept.min()), _plain(kept.max())
        if not dropped.between(low, high).any():
            if low == high and len(kept) > 1:
                yield 1, fn.equal(field, hints.fixed(low))
            elif dropped.max() < low:
                yield 2, fn.greater_equal(field, hints.fixed(low))
            elif dropped.min() > high:
                yield 2, fn.less_equal(field, hints.fixed(high))
            elif len(kept) > 2:
                yield 4, fn.between(field, hints.fixed(low), hints.fixed(high))
    if column.type == "number" and not is_mentioned:
        return
    for side, other, test in ((kept, dropped, _among), (dropped, kept, _not_among)):
        if side.iloc[:200].nunique() > MOST_VALUES:
            continue
        values = [_plain(value) for value in side.unique()[: MOST_VALUES + 1]]
        # Listing a value for each row would fit any choice of rows.
        is_rule = is_mentioned or 2 * len(values) <= len(side)
        if is_rule and len(values) <= MOST_VALUES and not other.isin(values).any():
            yield 2 * len(values) - (side is kept), test(field, values, hints)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime(warn=False)
    if isinstance(value, pd.Timedelta):
        return value.to_pytimedelta()
    return value.item() if isinstance(value, np.generic) else value
