"""Cutting numbers into bins, and the methods of `.cat`."""

from __future__ import annotations

from unwrangle.tracer.read.pandas.operands import (
    Callee,
    Computed,
    Operand,
    as_computed,
    as_dict,
    as_list,
    computed,
    is_dict,
    is_list,
    typed,
)
from unwrangle.tracer.read.pandas.signature import LIBRARY, DefaultOnly, Entries, Ignored
from unwrangle.tracer.read.pandas.views import View


def _as_bins(x: View, result: Computed, labels: Operand) -> View:
    return x.column(typed(result, "integer" if labels is False else "category"), x.name)


@LIBRARY("pandas.cut")
def cut(
    x: View,
    bins: Operand,
    right: bool = True,
    labels: Operand = None,
    retbins: DefaultOnly = False,
    precision: int = 3,
    include_lowest: bool = False,
    duplicates: str = "raise",
    ordered: Ignored = True,
) -> View:
    options = {"right": right, "include_lowest": include_lowest}
    if is_list(bins) and is_list(labels) and duplicates == "raise":
        return _as_bins(x, computed("cut", x.value, bins, labels=labels, **options), labels)
    result = computed("bins", x.value, bins, labels=labels, precision=precision, **options)
    return _as_bins(x, result if is_list(bins) else x.whole().within(result), labels)


@LIBRARY("pandas.qcut")
def qcut(
    x: View,
    q: Operand,
    labels: Operand = None,
    retbins: DefaultOnly = False,
    precision: int = 3,
    duplicates: Ignored = "raise",
) -> View:
    result = computed("bins", x.value, q, labels=labels, precision=precision, equal_counts=True)
    return _as_bins(x, x.whole().within(result), labels)


def _with_levels(x: Computed, new_categories: Operand, ordered: bool | None = None) -> Computed:
    return computed("to_category", x, levels=new_categories, ordered=ordered)


def _relabelled(x: Computed, new_categories: Operand) -> Computed:
    if is_dict(new_categories):
        return computed(
            "recode",
            x,
            list(as_dict(new_categories)),
            list(as_dict(new_categories).values()),
            keep=True,
        )
    if isinstance(new_categories, Callee):
        return typed(as_computed(new_categories(typed(x, "text"))), "category")
    return computed("to_category", x, labels=new_categories)


CATEGORY_METHODS = Entries[Operand](
    set_categories=_with_levels,
    reorder_categories=_with_levels,
    rename_categories=_relabelled,
    remove_categories=lambda x, removals: computed("missing_if", x, as_list(removals)),
    add_categories=lambda x, new_categories: computed("to_category", x),
    remove_unused_categories=lambda x: computed("to_category", x),
    as_ordered=lambda x: computed("to_category", x, ordered=True),
    as_unordered=lambda x: computed("to_category", x),
)
