"""The groups and the aggregates of a summary."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.core.table import Column
from unwrangle.emit.frames import to_column, to_series
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Ground, Guess, firm_if
from unwrangle.inference.slots.order import sort_orders
from unwrangle.inference.slots.shapes import is_named_after_values
from unwrangle.inference.slots.trying import ENOUGH_ROWS, apply
from unwrangle.plan.expression import Expression, Field
from unwrangle.plan.operation import Fold, Grouping, Output, Relocate, Summarise, SummaryRows
from unwrangle.plan.parts import UNSEEN, aggregates_in, columns_in, named
from unwrangle.tables.cells import as_text, is_numeric, is_text
from unwrangle.tables.change import share_found
from unwrangle.tables.equality import same_values
from unwrangle.tables.keys import Rows, is_key, row_codes
from unwrangle.tables.lineage import Lineage, Link, take
from unwrangle.wording.counts import count

MOST_KEYS = 6
MOST_SEARCHES = 24
_GLANCE = 8
_OF_NUMBERS = {"sum": "sum", "mean": "mean", "median": "median", "std": "std", "variance": "var"}
_OF_ANY = {
    "max": "max",
    "min": "min",
    "count_distinct": "nunique",
    "count_values": "count",
    "first": "first",
    "last": "last",
}


def summaries(case: Case) -> Iterator[Guess]:
    if len(case.outputs) != 1 or not case.inputs or not case.after.rows or _keeps_rows(case):
        return
    if is_named_after_values(case):
        return
    yield from _of_each_column(case)
    found = [_summary(keys, groups, case) for keys, groups in _groupings(case)]
    found = [summary for summary in found if summary[0].outputs]
    for summary, ground in sorted(found, key=lambda pair: _unseen(pair[0]))[:2]:
        yield from _arranged(summary, ground, case)
    yield from _of_each_statistic(case)
    yield from _of_other_groups(case)


def _keeps_rows(case: Case) -> bool:
    """Whether the output's rows are the input's, and not figures about them."""
    change = case.change
    if change.in_place and not (case.before.groups and (change.added or change.edited)):
        return bool(change.shared)
    if change.link is None or change.origins is None or change.lost_names or change.edited:
        return False
    return not (change.added and change.link.ambiguous)


def _unseen(summary: Summarise) -> int:
    return sum(isinstance(output, Output) and output.value == UNSEEN for output in summary.outputs)


def _groupings(case: Case) -> Iterator[tuple[tuple[str, ...], Rows]]:
    """Keys that tell the output's rows apart, with each input row's output row or -1."""
    before, after = case.before, case.after
    intact = [name for name in after.names[: MOST_KEYS * 3] if name in before]
    intact = [name for name in intact if share_found(after[name], before[name]) == 1]
    mentioned = [name for name in intact if name in case.hints.words]
    choices = [before.groups] if before.groups else []
    choices += [tuple(intact[:size]) for size in range(min(len(intact), MOST_KEYS) + 1)]
    choices += [tuple(mentioned), *((name,) for name in intact[:MOST_KEYS])]
    yielded = 0
    for keys in dict.fromkeys(choices):
        if not all(key in after for key in keys) or yielded == 3:
            continue
        inputs, outputs = row_codes([(before[k], after[k]) for k in keys], before.rows, after.rows)
        if (known := pd.Index(outputs)).is_unique:
            groups = known.get_indexer(inputs)
            lost = groups < 0
            for key in keys:
                lost &= before[key].values.is_valid().to_numpy(zero_copy_only=False)
            if not lost.any() and (after.rows < before.rows or keys == before.groups):
                yielded += 1
                yield keys, groups


def _summary(keys: tuple[str, ...], groups: Rows, case: Case) -> tuple[Summarise, Ground]:
    before, after = case.before, case.after
    outputs = []
    for place, name in enumerate(name for name in after.names if name not in keys):
        similar = [source for source in before.names if source and source in name]
        own = [name] if name in before else []
        sources = [*own, *similar[::-1], *case.hints.columns(before), *before.names[:30]]
        sources = [s for s in dict.fromkeys(sources) if s not in keys and before[s].type != "list"]
        sources = sources if place < MOST_SEARCHES else own
        outputs.append(Output(name, _aggregate(after[name], sources, groups, case) or UNSEEN))
    by = Grouping(named(keys), missing="drop" if (groups < 0).any() else "last") if keys else None
    summary = Summarise(tuple(outputs), by, in_turn=False)
    if any(output.value == UNSEEN for output in outputs):
        return summary, Ground.FORM
    # In a group of two or three, any one value is likely to be the first, last, least or greatest.
    picks = {each.function for each in aggregates_in(summary)} & {"min", "max", "first", "last"}
    if before.rows < ENOUGH_ROWS * after.rows and not case.hints.names_all(picks):
        return summary, Ground.FITTED
    return summary, firm_if(before.rows >= ENOUGH_ROWS or case.hints.names_all(columns_in(summary)))


def _aggregate(new: Column, sources: Sequence[str], groups: Rows, case: Case) -> Expression | None:
    size = len(new.values)
    sizes = np.bincount(groups[groups >= 0], minlength=size)
    if is_numeric(new) and same_values(to_column(pd.Series(sizes)), new):
        return apply("count_rows")
    # The largest groups tell aggregates apart best, and a few of them are quick to try.
    glanced = np.argsort(-sizes, kind="stable")[:_GLANCE]
    rows = np.flatnonzero(np.isin(groups, glanced))
    for source in sources:
        old = case.before[source]
        functions = (
            {**_OF_NUMBERS, **_OF_ANY} if is_numeric(old) or old.type == "boolean" else _OF_ANY
        )
        grouped = to_series(take(old, rows)).groupby(groups[rows])
        for function, method in sorted(functions.items(), key=lambda f: f[1] not in new.name):
            for skips in (
                (True, False) if old.values.null_count and "count" not in function else (True,)
            ):
                if _gives(grouped, method, skips, take(new, glanced), glanced) and (
                    size <= _GLANCE
                    or _gives(to_series(old).groupby(groups), method, skips, new, np.arange(size))
                ):
                    options = {} if function == "count_values" else {"skip_missing": skips}
                    return apply(function, Field(source), **options)
    return None


def _gives(grouped: Any, method: str, skips: bool, new: Column, groups: Rows) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            values = getattr(grouped, method)(**({} if skips else {"skipna": False}))
    except TypeError:  # such as the largest of categories that have no order
        return False
    return same_values(to_column(values.reindex(groups)), new)


def _arranged(summary: Summarise, ground: Ground, case: Case) -> Iterator[Guess]:
    before, after = case.before, case.after
    layout = Relocate(named(after.names))
    keys = columns_in(summary.by)
    if ground > Ground.FORM:
        yield Guess((summary, layout), ground)
        if summary.by:
            for order, collation in (
                ("appearance", "bytes"),
                ("sorted", "locale"),
                ("last_key_first", "locale"),
            ):
                by = Grouping(summary.by.keys, order, collation, summary.by.missing)  # type: ignore[arg-type]
                yield Guess((Summarise(summary.outputs, by, False), layout), ground)
            for sort in sort_orders(
                after, None, [name for name in after.names if name not in keys]
            ):
                yield Guess((summary, type(sort)(sort.keys, sort.collation, False), layout), ground)
    link = Link.by_keys(before, after.rows, lambda: [(before[key], after[key]) for key in keys])
    yield Guess((summary,), Ground.FORM, None, Lineage((link,)))


def _labels(case: Case) -> list[str] | None:
    first = case.after.columns[0] if case.after.columns else None
    if first is None or not is_text(first) or case.after.rows > 5000:
        return None
    if first.name in case.before and not case.words.is_unnamed(first.name):
        return None
    return [str(label) for label in as_text(first).to_pylist()]


def _of_each_column(case: Case) -> Iterator[Guess]:
    """A row for each column of the input, as `colMeans` and `df.sum()` give."""
    before, after, labels = case.before, case.after, _labels(case)
    if not labels or len(after.columns) < 2 or not all(label in before for label in labels):
        return
    if len(after.columns) == 2 and len(set(labels)) == len(labels) and after.rows <= 200:
        new, groups = after.columns[1], np.zeros(before.rows, np.int64)
        values = [
            _aggregate(take(new, np.array([row])), [label], groups, case)
            for row, label in enumerate(labels)
        ]
        if None not in values and len({getattr(value, "function", "") for value in values}) == 1:
            summary = Summarise(tuple(map(Output, labels, values)))
            fold = Fold(named(labels), (after.names[0],), new.name)
            yield Guess((summary, fold), firm_if(before.rows >= ENOUGH_ROWS))
    summary = Summarise(tuple(Output(label, UNSEEN) for label in dict.fromkeys(labels)))
    yield Guess((summary,), Ground.FORM, None, Lineage())


def _of_each_statistic(case: Case) -> Iterator[Guess]:
    """A row for each statistic of the columns, as `describe` gives."""
    after, labels = case.after, _labels(case)
    columns = after.names[1:]
    if (
        labels
        and after.index
        and after.rows <= 20
        and columns
        and {*columns} <= {*case.before.names}
    ):
        outputs = tuple(Output(name, Field(name)) for name in columns)
        # The labels are taken to be words such as "mean", unless the input holds them.
        is_data = any(is_text(c) and share_found(after.columns[0], c) for c in case.before.columns)
        if not is_data:
            shown = labels if case.words.data else [count(len(labels), "statistic")]
            rows = tuple((label, outputs) for label in shown)
            yield Guess((SummaryRows(after.names[0], rows),), Ground.FORM, None, Lineage())


def _of_other_groups(case: Case) -> Iterator[Guess]:
    """Figures for some of the groups, or for groups by something computed, such as a month."""
    before, after = case.before, case.after
    is_subset = case.change.origins is not None and not case.change.added
    if after.rows >= before.rows or is_subset or any(t.rows != before.rows for t in case.others):
        return
    keys = after.names[: max(after.index, 1)] if after.rows > 1 else ()
    rest = [name for name in after.names if name not in keys]
    if not any(is_numeric(after[name]) for name in rest):
        return
    mentioned = case.hints.columns(before)
    if keys and not (mentioned or {*after.names} & {*before.names}):
        return
    known = [key for key in keys if key in before and not before.groups]
    if known and is_key(before, known):
        return  # such keys make no groups
    if is_key(after, keys):
        # A first column that the input lacks may be a computed key, or no key at all.
        by = Grouping(named(keys)) if before.groups or {*keys} & {*before.names} else None
        summary = Summarise(
            tuple(Output(name, UNSEEN) for name in (rest if by else after.names)), by
        )
        yield Guess((summary,), Ground.FORM, None, Lineage())
