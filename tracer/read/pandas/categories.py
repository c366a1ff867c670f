"""Cutting numbers into bins, and the methods of `.cat`."""

from __future__ import annotations

from typing import Any

from unwrangle.tracer.read.pandas.frames import Frame
from unwrangle.tracer.read.pandas.operands import (
    Cell,
    Operand,
    Routine,
    as_list,
    cell,
    computed,
    is_dict,
    is_list,
    opened,
    typed,
)
from unwrangle.tracer.read.pandas.signature import LIBRARY, Entries, Harmless, Unread


def _as_bins(x: Frame, result: Cell, labels: Operand) -> Frame:
    return x.column(typed(result, "integer" if labels is False else "category"), x.name)


@LIBRARY("pandas.cut")
def cut(
    x: Frame,
    bins: Operand,
    right: bool = True,
    labels: Operand = None,
    retbins: Unread = False,
    precision: int = 3,
    include_lowest: bool = False,
    duplicates: str = "raise",
    ordered: Harmless = True,
) -> Frame:
    options = {"right": right, "include_lowest": include_lowest}
    if is_list(bins) and is_list(labels) and duplicates == "raise":
        return _as_bins(x, computed("cut", x.value, bins, labels=labels, **options), labels)
    result = computed("bins", x.value, bins, labels=labels, precision=precision, **options)
    return _as_bins(x, result if is_list(bins) else x.whole().within(result), labels)


@LIBRARY("pandas.qcut")
def qcut(
    x: Frame,
    q: Operand,
    labels: Operand = None,
    retbins: Unread = False,
    precision: int = 3,
    duplicates: Harmless = "raise",
) -> Frame:
    result = computed("bins", x.value, q, labels=labels, precision=precision, equal_counts=True)
    return _as_bins(x, x.whole().within(result), labels)


def _with_levels(x: Cell, new_categories: Operand, ordered: Any = None) -> Cell:
    return computed("to_category", x, levels=new_categories, ordered=ordered)


def _relabelled(x: Cell, new_categories: Operand) -> Cell:
    if is_dict(new_categories):
        return computed(
            "recode",
            x,
            list(opened(new_categories)),
            list(opened(new_categories).values()),
            keep=True,
        )
    if isinstance(new_categories, Routine):
        return typed(cell(new_categories(typed(x, "text"))), "category")
    return computed("to_category", x, labels=new_categories)


CATEGORY_METHODS = Entries(
    set_categories=_with_levels,
    reorder_categories=_with_levels,
    rename_categories=_relabelled,
    remove_categories=lambda x, removals: computed("missing_if", x, as_list(removals)),
    add_categories=lambda x, new_categories: computed("to_category", x),
    remove_unused_categories=lambda x: computed("to_category", x),
    as_ordered=lambda x: computed("to_category", x, ordered=True),
    as_unordered=lambda x: computed("to_category", x),
)
