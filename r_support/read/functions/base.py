"""Base R and stats: numbers, casts, conditions, aggregates and windows."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.core.syntax import Call, Constant, Node, called_name
from unwrangle.plan.expression import (
    Apply,
    Current,
    Expression,
    Field,
    Fixed,
    Items,
    Lambda,
    Named,
    Variable,
    terms,
)
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.arguments import MISSING
from unwrangle.r_support.read.functions.entry import Entry, FunctionCall, apply, same_as, texts
from unwrangle.r_support.read.functions.indexing import is_columns, is_table, read_columns
from unwrangle.r_support.read.shapes import kind_of
from unwrangle.r_support.read.signature import match_arguments

_QUANTILE_METHODS = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased",
)  # fmt: skip
TIES = {name: name for name in ("average", "first", "last", "max", "min", "dense")}


def ranked(x: Expression, **options: object) -> Expression:
    """A rank, where `desc(x)` and `-x` are `x` from the top."""
    if isinstance(x, Apply) and x.function in ("descending", "negate"):
        # `desc` puts text in a dictionary's order, although dplyr's own ranks go by bytes.
        collation = {"collation": "locale"} if x.function == "descending" else {}
        return apply("rank", x.arguments[0], descending=True, **{**collation, **options})
    if isinstance(x, Apply) and x.function == "row_keys":
        x = apply("if_else", apply("is_complete", *x.arguments), x, MISSING)
    return apply("rank", x, **options)


def _rank(call: FunctionCall) -> Expression:
    missing = call.choice("na.last", {True: "last", False: "first", "keep": "keep"})
    ties = call.match_arg("ties.method", TIES)
    return ranked(call.value("x"), ties=ties, missing=missing, collation="locale")


def _mean(call: FunctionCall) -> Expression:
    if call.has_value("trim"):
        return call.build("trimmed_mean(x, trim, skip_missing=na_rm)")
    return call.build("mean(x, skip_missing=na_rm)")


def _quantile(call: FunctionCall) -> Expression:
    method = call.choice("type", dict(enumerate(_QUANTILE_METHODS, 1)))
    shares = (
        call.value("probs")
        if call.has_value("probs")
        else Items(tuple(Fixed(n / 4) for n in range(5)))
    )
    several = isinstance(shares, Items) or call.mask.holds_several(call.passed("probs").node)
    several = several or any(getattr(term, "function", "") == "sequence" for term in terms(shares))
    function = "quantiles" if several else "quantile"
    return apply(function, call.value("x"), shares, skip_missing=call.value("na.rm"), method=method)


def _summary(call: FunctionCall) -> Expression:
    """Of numbers. The count of missing values is there only if there are any."""
    if kind_of(call.value("object"), call.mask) != "number":
        raise Unreadable("summary() is supported on a column of numbers")
    quartiles = [f"quantile(object, {n / 4}, skip_missing=True)" for n in range(5)]
    gaps = "sum(is_missing(object))"
    values = [*quartiles[:3], "mean(object, skip_missing=True)", *quartiles[3:], gaps]
    names = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's"]
    return call.build(f"ends(with_names([{', '.join(values)}], {names}), 6 + greater({gaps}, 0))")


def _paired(function: str) -> Callable[[FunctionCall], Expression]:
    def read(call: FunctionCall) -> Expression:
        uses = dict.fromkeys(("complete.obs", "pairwise.complete.obs", "na.or.complete"), True)
        skip = call.match_arg("use", {"everything": False, **uses})
        method = call.match_arg("method", {"pearson": None, "spearman": function == "correlation"})
        if method is False:
            raise Unreadable("the covariance of ranks is not supported")
        options = {"method": "spearman"} if method else {}
        return apply(function, call.value("x"), call.value("y"), skip_missing=skip, **options)

    return read


def _is_na(call: FunctionCall) -> Expression:
    x = call.passed("x")
    value = read_columns(x.node, x.mask)
    if is_table(x.node, x.mask) or is_columns(value):
        return apply("each_cell", value, apply("is_missing", Current()))
    return apply("is_missing", value)


def _is_nan(call: FunctionCall) -> Expression:
    """Tables hold NaN as a missing value, so that only one that arises right here is told apart."""
    x = call.value("x")
    result = apply("is_missing", x)
    if isinstance(x, Apply) and x.function in ("divide", "log", "sqrt"):
        for operand in x.arguments:
            result = apply("and", result, apply("not", apply("is_missing", operand)))
    return result


def _switch(call: FunctionCall) -> Expression:
    chooser = call.value("EXPR")
    if not any(dot.name for dot in call.dots):
        return apply("pick", Items(call.values()), chooser)
    result: Expression = MISSING
    for dot in reversed(call.dots):
        names = [*call.falling_through(dot), str(dot.name)]
        test = apply("is_in", chooser, texts(*names))
        result = apply("branch", test, dot.read(), result) if dot.name else dot.read()
    return result


def _replace(call: FunctionCall) -> Expression:
    index, value = call.value("list"), call.value("values")
    if isinstance(index, Apply) and index.function == "which":
        index = index.arguments[0]
    is_positions = isinstance(index, Fixed | Items) or (
        isinstance(index, Apply)
        and index.function in ("sequence", "count_rows", "place_of_extreme")
    )
    if (
        is_positions
        or isinstance(value, Items)
        or (isinstance(value, Apply) and value.function == "pick")
    ):
        return call.build("put(x, list, values)")
    return call.build("replace_where(x, index, values)", index=index)


def _ave(call: FunctionCall) -> Expression:
    x, keys = call.value("x"), call.values()
    body = call.without_dots().call("FUN", x) if "FUN" in call.given else apply("mean", x)
    names = [key.name for key in keys if isinstance(key, Field) and key.of is None]
    if len(names) < len(keys) or not keys:
        each = Variable(".values")
        inner = (
            call.without_dots().call("FUN", each) if "FUN" in call.given else apply("mean", each)
        )
        return apply("by_keys", x, Lambda((".values",), inner), *keys)
    # `ave` leaves a row alone if one of its keys is missing.
    complete = apply("is_complete", Named(tuple(names)))
    return apply("if_else", complete, apply("within_groups", body, Named(tuple(names))), x)


def _rescale(call: FunctionCall) -> Expression:
    low, high = (call.build(f"{end}(x, skip_missing=True)") for end in ("min", "max"))
    template = "if_else(equal(low, high), x * 0 + 0.5, (x - low) / (high - low))"
    share = call.build(template, low=low, high=high)
    scaled = "pick(to, 1) + share * (pick(to, 2) - pick(to, 1))"
    return call.build(scaled, share=share) if call.has_value("to") else share


def _is_of(*types: str) -> Entry:
    return Entry("x", lambda call: apply("has_type", call.value("x"), texts(*types)))


def _inherits(call: FunctionCall) -> Expression:
    classes = {
        "Date": "date", "POSIXct": "datetime", "POSIXt": "datetime", "factor": "category",
        "character": "text", "numeric": "number", "integer": "integer", "logical": "boolean",
        "difftime": "duration",
    }  # fmt: skip
    return apply("has_type", call.value("x"), texts(call.choice("what", classes)))


def _as_numeric(call: FunctionCall) -> Expression:
    if call.has_value("units"):
        return apply("duration_in", call.value("x"), unit=call.match_arg("units", TIME_UNITS))
    return call.build("to_number(x)")


def _parser(function: str, has_locale: bool = False) -> Entry:
    """One of readr's parsers, for which some texts mean a missing value."""

    def read(call: FunctionCall) -> Expression:
        x, marks = call.value("x"), {}
        if call.has_value("na"):
            x = call.build("missing_if(trim(x), na)")
        elif function == "to_text":
            x = call.build("missing_if(trim(x), ['', 'NA'])")
        if "locale" in call.given:
            marks = _marks(call.written("locale"))
        if function == "to_number" and marks:
            x, marks = (
                apply("replace_text", x, Fixed(marks["decimal"]), Fixed("."), regex=False),
                {},
            )
        return apply(function, x, **marks)

    return Entry(f"x, na=NULL, {'' if has_locale else '!'}locale", read)


def _marks(node: Node) -> dict[str, str]:
    if not isinstance(node, Call) or called_name(node) != "locale":
        raise Unreadable("a locale must be written out as locale(...)")
    given = match_arguments("locale", "..., decimal_mark, grouping_mark", node.arguments)
    marks = {name: mark.value for name, mark in given.given.items() if isinstance(mark, Constant)}
    if given.dots or len(marks) < len(given.given):
        raise Unreadable("only constant decimal_mark and grouping_mark are supported in locale()")
    decimal = marks.get("decimal_mark", "," if marks.get("grouping_mark") == "." else ".")
    grouping = marks.get("grouping_mark", "." if decimal == "," else ",")
    return {"decimal": str(decimal), "grouping": str(grouping)}


DIFFTIME_UNITS = {"secs": "seconds", "mins": "minutes"} | {
    unit: unit for unit in ("auto", "hours", "days", "weeks")
}
TIME_UNITS = DIFFTIME_UNITS | {unit: unit for unit in ("seconds", "minutes", "months", "years")}
_SKIPS = "..., na.rm=FALSE"

# fmt: off
PACKAGES = {
    "base": {
        **same_as("{}(x)", "x", "abs sign sqrt exp expm1 log1p sin cos tan sinh cosh tanh"),
        **same_as("{}(x)", "x", "floor ceiling factorial"),
        "asin": Entry("x", "arcsin(x)"),
        "acos": Entry("x", "arccos(x)"),
        "atan": Entry("x", "arctan(x)"),
        "atan2": Entry("y, x", "arctan2(y, x)"),
        "log": Entry("x, base=NULL", "log(x, base=base)"),
        "log2": Entry("x", "log(x, base=2)"),
        "log10": Entry("x", "log(x, base=10)"),
        "trunc": Entry("x, units=NULL", lambda call: call.build(
            "floor_date(x, units)" if call.has_value("units") else "truncate(x)")),
        "gamma": Entry("x", "factorial(x - 1)"),
        "round": Entry("x, digits=0", "round(x, digits=digits)"),
        "signif": Entry("x, digits=6", "significant(x, digits=digits)"),
        "choose": Entry("n, k", "choose(n, k)"),
        "pmin": Entry(_SKIPS, "least(*dots, skip_missing=na_rm)"),
        "pmax": Entry(_SKIPS, "greatest(*dots, skip_missing=na_rm)"),
        "findInterval": Entry(
            "x, vec, rightmost.closed=FALSE, !all.inside, left.open=FALSE",
            "interval_number(x, vec, left_open=left_open, rightmost_closed=rightmost_closed)"),

        "as.numeric": Entry("x, units=NULL", _as_numeric),
        "as.double": Entry("x, units=NULL", _as_numeric),
        "as.integer": Entry("x", "to_integer(x)"),
        "as.logical": Entry("x", "to_boolean(x)"),
        "type.convert": Entry("x, as.is", lambda call: call.build(
            call.choice("as.is", {True: "convert_type(x)"}))),
        "strtoi": Entry("x, base=10", "parse_integer(x, base=base)"),
        "is.na": Entry("x", _is_na),
        "anyNA": Entry("x", "any(is_missing(x))"),
        "is.finite": Entry("x", "is_finite(x)"),
        "is.infinite": Entry("x", "is_infinite(x)"),
        "is.nan": Entry("x", _is_nan),
        "is.null": Entry("x", "is_null(x)"),
        "is.numeric": _is_of("integer", "number"),
        "is.double": _is_of("number", "date", "datetime", "duration", "time"),
        "is.integer": _is_of("integer"),
        "is.character": _is_of("text"),
        "is.logical": _is_of("boolean"),
        "is.factor": _is_of("category"),
        "is.list": _is_of("list"),
        "class": Entry("x", "class_of(x)"),
        "all.equal": Entry(
            "target, current",
            "all(coalesce(less_equal(abs(target - current), abs(target) * 1.5e-8), "
            "is_missing(target) and is_missing(current)))"),
        "inherits": Entry("x, what", _inherits),
        "identical": Entry("x, y", "is_identical(x, y)"),
        "isTRUE": Entry("x", "is_true(x)"),
        "isFALSE": Entry("x", "is_true(x, wanted=False)"),
        **same_as("x", "x", "identity invisible I force"),
        **same_as("expr", "expr", "suppressWarnings suppressMessages"),

        "ifelse": Entry("test, yes, no", "if_else(test, yes, no, keep_types=False)"),
        "switch": Entry("EXPR, ...", _switch),
        "replace": Entry("x, list, values", _replace),
        "match": Entry("x, table, nomatch=NULL", lambda call: call.build(
            "coalesce(place_in(x, table), nomatch)" if call.has_value("nomatch")
            else "place_in(x, table)")),

        **same_as("{}(dots, skip_missing=na_rm)", _SKIPS, "sum any all"),
        **same_as("{}(dots, skip_missing=na_rm, empty='infinite')", _SKIPS, "min max"),
        "prod": Entry(_SKIPS, "product(dots, skip_missing=na_rm)"),
        "range": Entry(_SKIPS, "extremes(dots, skip_missing=na_rm)"),
        "mean": Entry("x, trim=NULL, na.rm=FALSE", _mean),
        "median": Entry("x, na.rm=FALSE", "median(x, skip_missing=na_rm)"),
        "sd": Entry("x, na.rm=FALSE", "std(x, skip_missing=na_rm)"),
        "var": Entry("x, y=NULL, na.rm=FALSE", lambda call: call.build(
            f"{'covariance(x, y' if call.has_value('y') else 'variance(x'}, skip_missing=na_rm)")),
        "quantile": Entry("x, probs=NULL, na.rm=FALSE, names=TRUE, type=7", _quantile),
        "IQR": Entry(
            "x, na.rm=FALSE",
            "quantile(x, 0.75, skip_missing=na_rm) - quantile(x, 0.25, skip_missing=na_rm)"),
        "mad": Entry(
            "x, !center, constant=1.4826, na.rm=FALSE",
            "median_deviation(x, constant=constant, skip_missing=na_rm)"),
        "weighted.mean": Entry(
            "x, w=1, ..., na.rm=FALSE", "weighted_mean(x, w, skip_missing=na_rm)"),
        "cor": Entry("x, y, use='everything', method='pearson'", _paired("correlation")),
        "cov": Entry("x, y, use='everything', method='pearson'", _paired("covariance")),
        "which.max": Entry("x", "place_of_extreme(x)"),
        "which.min": Entry("x", "place_of_extreme(x, largest=False)"),

        "cumsum": Entry("x", "cumulative(x, how='sum')"),
        "cumprod": Entry("x", "cumulative(x, how='product')"),
        "cummin": Entry("x", "cumulative(x, how='min')"),
        "cummax": Entry("x", "cumulative(x, how='max')"),
        "rank": Entry("x, na.last=TRUE, ties.method='average'", _rank),
        "summary": Entry("object", _summary),
        "scale": Entry("x, center=TRUE, scale=TRUE", lambda call: call.build(
            "standardise(x, center=c, scale=s)",
            c=call.choice("center", {True: True, False: False}),
            s=call.choice("scale", {True: True, False: False}))),
        **same_as("x / sum(x)", "x", "prop.table proportions"),
        "ave": Entry("x, ..., FUN", _ave),
    },
    "readr": {
        "parse_number": _parser("parse_number", has_locale=True),
        "parse_double": _parser("to_number", has_locale=True),
        "parse_integer": _parser("parse_integer"),
        "parse_logical": _parser("parse_boolean"),
        "parse_character": _parser("to_text"),
    },
    "janitor": {
        "round_half_up": Entry("x, digits=0", "round(x, digits=digits, method='half_up')"),
        "make_clean_names": Entry("string, case='snake'", "clean_names(string, case=case)"),
        "round_to_fraction": Entry("x, denominator", "round(x * denominator) / denominator"),
    },
    "scales": {
        "rescale": Entry("x, to=NULL", _rescale),
    },
}
# fmt: on
