"""Factors: base R and forcats."""

from __future__ import annotations

from unwrangle.core.syntax import Name
from unwrangle.plan.expression import Apply, Current, Expression, Fixed, Items, Lambda, Variable
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.arguments import MISSING, NULL
from unwrangle.r_support.read.functions.dplyr import spliced
from unwrangle.r_support.read.functions.entry import Entry, FunctionCall, apply

_SUMMARIES = {
    "sum": "sum", "mean": "mean", "median": "median", "min": "min", "max": "max", "std": "std",
    "length": "size", "first": "first", "last": "last",
}  # fmt: skip


def _factor(call: FunctionCall) -> Expression:
    if "exclude" in call.given and call.passed("exclude").read() == NULL:
        raise Unreadable("a missing value as a level of a factor is not supported")
    ordered = True if call.name == "ordered" else call.value("ordered")
    template = "to_category(x, levels=levels, labels=labels, ordered=ordered, exclude=exclude)"
    return call.build(template, ordered=ordered)


def _cut(call: FunctionCall) -> Expression:
    codes = call.value("labels") == Fixed(False)
    return call.build(
        "cut(x, breaks, labels=labels, right=right, include_lowest=include_lowest, codes=codes, "
        "digits=dig_lab, ordered=ordered_result)",
        labels=MISSING if codes else call.value("labels"),
        codes=codes,
    )


def _cut_at(call: FunctionCall, breaks: str) -> Expression:
    low, high = (call.build(f"{end}(x, skip_missing=True)") for end in ("min", "max"))
    edges = call.build(breaks, low=low, high=high)
    return call.build("cut(x, edges, labels=labels, include_lowest=True)", edges=edges)


def _cut_width(call: FunctionCall) -> Expression:
    edge = call.build("boundary" if call.has_value("boundary") else "width / 2")
    low, high = (call.build(f"{end}(x, skip_missing=True)") for end in ("min", "max"))
    start = call.build("edge + floor((low - edge) / width) * width", edge=edge, low=low)
    edges = call.build(
        "sequence(start, high + width * 0.99999999, step=width)", start=start, high=high
    )
    right = call.match_arg("closed", {"right": True, "left": False})
    return call.build("cut(x, edges, right=right, include_lowest=True)", edges=edges, right=right)


def _reorder(
    call: FunctionCall, x: Expression, key: str, function: str, default: str, descending: str
) -> Expression:
    """Orders the levels of `x` by a summary of `key`. The texts name the call's parameters."""
    node = call.given.get(function) or Name(call.written(key).span, default)
    summary = call.mask.read_function(node, call.passed_on)
    if not (
        isinstance(summary, Apply)
        and summary.function in _SUMMARIES
        and summary.arguments == (Current(),)
    ):
        each = Lambda((".values",), call.mask.call(node, [Variable(".values")], call.passed_on))
        keys = apply("for_each_key", call.value(key), x, each)
        order = apply("order", keys, descending=call.value(descending))
        return apply("move_levels", x, apply("pick", apply("names", keys), order))
    skips = summary.options.get("skip_missing") is True
    options = {"descending": call.value(descending), "skip_missing": skips}
    if call.name == "fct_reorder":
        options["skip_missing"] = skips or call.constant(".na_rm") is not False
        options["empty_largest"] = True
    return apply("reorder_levels", x, call.value(key), how=_SUMMARIES[summary.function], **options)


def _reorder_within(call: FunctionCall) -> Expression:
    pairs = call.build("join_text(x, within, separator=sep, missing='NA')")
    return _reorder(call, pairs, "by", "fun", "mean", "decreasing")


def _renaming(call: FunctionCall) -> Expression:
    """forcats writes `new = old`, the other way round from a mapping."""
    if named := spliced(call):
        return apply("with_names", apply("names", named), named)
    pairs = [
        (old, MISSING if (dot.name, call.name) == ("NULL", "fct_recode") else Fixed(dot.name))
        for dot in call.dots
        for value in [dot.read()]
        for old in (value.items if isinstance(value, Items) else [value])
    ]
    if all(isinstance(old, Fixed) for old, _ in pairs):
        return Items(tuple(new for _, new in pairs), tuple(old for old, _ in pairs))
    template = "with_names(repeat(new, times=length(old)), old)"
    return Items(tuple(call.build(template, old=old, new=new) for old, new in pairs))


def _fct_recode(call: FunctionCall) -> Expression:
    other = call.value("other_level") if "other_level" in call.defaults else MISSING
    return apply("recode_levels", call.value(".f"), _renaming(call), other=other)


def _fct_relabel(call: FunctionCall) -> Expression:
    f = apply("as_category", call.value(".f"))
    return apply("rename_levels", f, call.call(".fun", apply("levels", f)))


def _fct_relevel(call: FunctionCall) -> Expression:
    first = call.dots[0].node if len(call.dots) == 1 else None
    levels = call.build("dots")
    if isinstance(first, Name) and first.id in ("rev", "sort"):
        own = call.build("levels(as_category(f))")
        levels = call.mask.call(first, [own])
    return call.build("move_levels(f, levels, after=after)", levels=levels)


def _fct_other(call: FunctionCall) -> Expression:
    levels, drop = ("keep", False) if call.has_value("keep") else ("drop", True)
    return call.build(f"keep_levels(f, {levels}, other=other_level, drop={drop})")


def _lump(parameters: str, options: str) -> Entry:
    signature = f"f, {parameters}w=NULL, other_level='Other', ties.method='min'"
    return Entry(
        signature, f"lump_levels(f, {options}weights=w, other=other_level, ties=ties_method)"
    )


def _fct_infreq(call: FunctionCall) -> Expression:
    weighted = "reorder_levels(f, w, how='sum', descending=True)"
    return _ordered(weighted if call.has_value("w") else "levels_by_count(f)").read(call)


def _ordered(template: str) -> Entry:
    def read(call: FunctionCall) -> Expression:
        result = call.build(template)
        return apply("as_ordered", result) if call.constant("ordered") else result

    return Entry("f, ordered=NULL", read)


# fmt: off
PACKAGES = {
    "base": {
        "factor": Entry("x, levels=NULL, labels=NULL, exclude=NULL, ordered=FALSE", _factor),
        "ordered": Entry("x, levels=NULL, labels=NULL, exclude=NULL", _factor),
        "as.factor": Entry("x", "as_category(x)"),
        "as.ordered": Entry("x", "as_ordered(x)"),
        "levels": Entry("x", "levels(x)"),
        "nlevels": Entry("x", "length(levels(x))"),
        "droplevels": Entry("x", "drop_levels(x)"),
        "relevel": Entry("x, ref", "move_levels(x, ref)"),
        "reorder": Entry("x, X, FUN, ..., decreasing=FALSE", lambda call: _reorder(
            call, call.value("x"), "X", "FUN", "mean", "decreasing")),
        "interaction": Entry("..., drop=FALSE, sep='.'", "cross_levels(*dots, sep=sep, drop=drop)"),
        "cut": Entry(
            "x, breaks, labels=NULL, include.lowest=FALSE, right=NULL, dig.lab=3, "
            "ordered_result=FALSE", _cut),
    },
    "forcats": {
        "as_factor": Entry("x", "category_as_seen(x)"),
        "fct": Entry("x, levels=NULL", lambda call: call.build(
            "to_category(x, levels=levels)" if call.has_value("levels") else "levels_as_seen(x)")),
        "fct_inorder": _ordered("levels_as_seen(f)"),
        "fct_infreq": Entry("f, w=NULL, ordered=NULL", _fct_infreq),
        "fct_inseq": _ordered("levels_by_number(f)"),
        "fct_rev": Entry("f", "reverse_levels(f)"),
        "fct_drop": Entry("f, only=NULL", "drop_levels(f, only=only)"),
        "fct_relevel": Entry(".f, ..., after=0", _fct_relevel),
        "fct_reorder": Entry(
            ".f, .x, .fun, ..., .na_rm=NULL, .desc=FALSE",
            lambda call: _reorder(call, call.value(".f"), ".x", ".fun", "median", ".desc")),
        "fct_recode": Entry(".f, ...", _fct_recode),
        "fct_collapse": Entry(".f, ..., other_level=NULL", _fct_recode),
        "fct_relabel": Entry(".f, .fun, ...", _fct_relabel),
        "fct_expand": Entry("f, ...", "add_levels(f, dots)"),
        "fct_other": Entry("f, keep=NULL, drop=NULL, other_level='Other'", _fct_other),
        "fct_lump": _lump("n=NULL, prop=NULL, ", "n=n, share=prop, "),
        "fct_lump_n": _lump("n, ", "n=n, "),
        "fct_lump_prop": _lump("prop, ", "share=prop, "),
        "fct_lump_min": _lump("min, ", "at_least=min, "),
        "fct_lump_lowfreq": _lump("", ""),
        "fct_explicit_na": Entry(
            "f, na_level='(Missing)'", "missing_as_level(f, na_level, always=False)"),
        "fct_na_value_to_level": Entry("f, level", "missing_as_level(f, level)"),
        "fct_na_level_to_value": Entry("f, extra_levels=NULL", "without_levels(f, extra_levels)"),
        "fct_cross": Entry(
            "..., sep=':', keep_empty=FALSE", "cross_levels(*dots, sep=sep, drop=not keep_empty, "
            "last_fastest=True)"),
        "fct_c": Entry("...", "[*dots]"),
        "fct_unique": Entry("f", "to_category(levels(f), levels=levels(f))"),
        "fct_shift": Entry("f, n=1", "move_levels(f, ends(levels(f), n), after=1e999)"),
        "fct_match": Entry("f, lvls", "is_in(f, lvls)"),
    },
    "ggplot2": {
        "cut_interval": Entry("x, n, labels=NULL", lambda call: _cut_at(
            call, "sequence(low, high, length=n + 1)")),
        "cut_width": Entry("x, width, !center, boundary=NULL, closed='right'", _cut_width),
        "cut_number": Entry("x, n, labels=NULL", lambda call: _cut_at(
            call, "quantiles(x, sequence(0, 1, length=n + 1), skip_missing=True)")),
    },
    "tidytext": {
        "reorder_within": Entry(
            "x, by, within, fun, sep='___', ..., decreasing=FALSE", _reorder_within),
    },
    "readr": {
        "parse_factor": Entry(
            "x, levels, ordered=FALSE, include_na=TRUE",
            "to_category(x, levels=levels, ordered=ordered)"),
    },
}
# fmt: on
