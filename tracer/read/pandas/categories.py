"""Cutting numbers into bins, and the methods of `.cat`."""

from __future__ import annotations

from unwrangle.plan import functions as fn
from unwrangle.plan.functions.entry import Arg
from unwrangle.tracer.read.pandas.columns import recoded
from unwrangle.tracer.read.pandas.computing import as_arg, as_computed, computed, with_type
from unwrangle.tracer.read.pandas.operands import (
    Callee,
    Computed,
    Operand,
    as_list,
    is_dict,
    is_list,
)
from unwrangle.tracer.read.pandas.signature import LIBRARY, DefaultOnly, Entries, Ignored
from unwrangle.tracer.read.pandas.views import View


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
    breaks, names = as_arg(bins), as_arg(labels)
    if is_list(bins) and is_list(labels) and duplicates == "raise":
        result = fn.cut(x.value, breaks, labels=names, right=right, include_lowest=include_lowest)
    else:
        result = fn.bins(
            x.value,
            breaks,
            labels=names,
            precision=precision,
            right=right,
            include_lowest=include_lowest,
        )
    return x.column(result if is_list(bins) else x.whole().within(result), x.name)


@LIBRARY("pandas.qcut")
def qcut(
    x: View,
    q: Arg,
    labels: Arg = None,
    retbins: DefaultOnly = False,
    precision: int = 3,
    duplicates: Ignored = "raise",
) -> View:
    result = fn.bins(x.value, q, labels=labels, precision=precision, equal_counts=True)
    return x.column(x.whole().within(result), x.name)


def _with_levels(x: Computed, new_categories: Arg, ordered: bool | None = None) -> Computed:
    return computed(fn.to_category(x, levels=new_categories, ordered=ordered))


def _relabelled(x: Computed, new_categories: Operand) -> Computed:
    if is_dict(new_categories):
        return with_type(recoded(x, new_categories, keep="levels"), "category")
    if isinstance(new_categories, Callee):
        return with_type(as_computed(new_categories(with_type(x, "text"))), "category")
    return computed(fn.to_category(x, labels=as_arg(new_categories)))


CATEGORY_METHODS = Entries[Operand](
    set_categories=_with_levels,
    reorder_categories=_with_levels,
    rename_categories=_relabelled,
    remove_categories=lambda x, removals: computed(fn.missing_if(x, as_arg(as_list(removals)))),
    add_categories=lambda x, new_categories: computed(fn.to_category(x)),
    remove_unused_categories=lambda x: computed(fn.to_category(x)),
    as_ordered=lambda x: computed(fn.to_category(x, ordered=True)),
    as_unordered=lambda x: computed(fn.to_category(x)),
)
