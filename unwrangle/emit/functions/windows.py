"""A value for each row, from the rows of its group."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, common_type, literal
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    Words,
    as_type,
    by_helper,
    helper,
    nullable,
)

_RANK = "x, ties='min', descending=False, share=False, missing='keep', collation='bytes'"
_CUMULATIVE = {"sum": "cumsum", "product": "cumprod", "min": "cummin", "max": "cummax"}


def _shift(sign: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, n: Code, default: Code, order: Code) -> Code:
        x = nullable(x)
        steps = f"{sign}{n}"
        if default.value is None and order.value is None:
            text = f"{call.over(x)}.shift({'' if n.value == 1 and not sign else steps})"
            return Code(text, x.type, unit=x.unit)
        options = "".join(
            f", {name}={code}"
            for name, code in (("default", default), ("order", order))
            if code.value is not None
        )
        type = x.type if x.type == "category" else common_type(x, default)
        return Code(f"shift({x}, {steps}{options}{call.by()})", type, unit=x.unit)

    return write


def _shifted(one: str, word: str) -> Callable[..., str]:
    def phrase(x: Words, n: Words, **_: Words) -> str:
        return f"the {one} {x}" if n.value == 1 else f"{x} {n} rows {word}"

    return phrase


def _difference(call: Call, x: Code, n: Code) -> Code:
    type = "duration" if x.type in ("date", "datetime") else x.type
    return Code(f"{call.over(nullable(x))}.diff({'' if n.value == 1 else n})", type)


def _step(call: Call, x: Code, first: Code) -> Code:
    """R's `c(first, diff(x))`, where `c` turns durations into numbers."""
    change = _difference(call, as_type(x, "number") if x.type == "boolean" else x, literal(1))
    change = as_type(
        replace(change, shape="vector", unit="auto" if x.type == "datetime" else None), "number"
    )
    if first.value is None:
        return change
    is_first = f"{call.over(x)}.cumcount() == 0" if call.is_grouped else f"np.arange(len({x})) == 0"
    return Code(f"replace_where({change}, {is_first}, {first})", common_type(change, first))


def _row_number(call: Call, first: Code) -> Code:
    frame = call.context.frame
    if call.is_grouped:
        text = f"{call.groups()}.cumcount()"
        return Code(f"{text} + {first}" if first.fixed else text, "integer", nullable=False)
    stop = f"len({frame}) + {first}" if first.fixed else f"len({frame})"
    return Code(f"pd.Series(range({first}, {stop}), {frame}.index, 'Int64')", "integer")


def _table_row_number(call: Call) -> Code:
    return _row_number(call._replace(context=replace(call.context, keys=())), literal(1))


def _rank(call: Call, x: Code, **options: Code) -> Code:
    whole = options["ties"].fixed != "average" and not options["share"].fixed
    return Code(
        helper("rank", _RANK, by=True)(call, x, **options), "integer" if whole else "number"
    )


def _cumulative(call: Call, x: Code, how: Code, skip_missing: Code) -> Code:
    if how.fixed in ("any", "all"):
        return Code(f"cumulative_{how.fixed}({x}{call.by()})", "boolean")
    if how.fixed == "mean":
        skips = ", skip_missing=True" if skip_missing.fixed else ""
        return Code(f"cumulative_mean({x}{skips}{call.by()})", "number")
    if x.type == "boolean":
        x = as_type(x, "number")
    if how.fixed == "product":
        x = Code(f"{x}.astype('Float64')", "number", x.shape, frame=x.frame)
    elif x.name and not call.is_grouped:
        # pandas writes under the mask of its input, which may be read-only.
        x = replace(x, text=f"{x}.copy()")
    skips = "" if skip_missing.fixed else "skipna=False"
    return Code(f"{call.over(nullable(x))}.{_CUMULATIVE[how.fixed]}({skips})", x.type, unit=x.unit)


def _fill(call: Call, x: Code, direction: Code) -> str:
    return f"{call.over(x)}.{'ffill' if direction.fixed == 'down' else 'bfill'}()"


def _is_duplicate(call: Call, x: Code, keep: Code) -> str:
    which = {"first": "", "none": "keep=False"}.get(keep.fixed, f"keep={keep}")
    values = f"{x}.map(repr)" if x.type == "list" else x  # pandas cannot hash a list
    if not call.is_grouped:
        return f"{values}.duplicated({which})"
    return f"pd.concat([*{call.keys()}, {values}], axis=1, ignore_index=True).duplicated({which})"


def _helper(
    name: str, signature: str, type: ColumnType | Literal["same"], phrase: str | Callable[..., str]
) -> Function:
    return by_helper(name, signature, type, phrase, "window", kind="window")


# fmt: off
FUNCTIONS = {
    "lag": Function(
        "x, n:whole=1, default=None, order=None", _shift(""), "same",
        _shifted("previous", "earlier"), "window", "window"),
    "lead": Function(
        "x, n:whole=1, default=None, order=None", _shift("-"), "same", _shifted("next", "later"),
        "window", "window"),
    "difference": Function("x, n=1", _difference, "same", "the change in {x}", "window", "window"),
    "step_from_previous": Function(
        "x, first=None", _step, "same", "the change in {x}", "window", "window"),
    "table_row_number": Function(
        "", _table_row_number, "integer", "the row number", "window", "window", binding=9),
    "places": Function(
        "x", lambda call, x: f"{call.over(x)}.cumcount().astype('Int64') + 1" if call.is_grouped
        else f"pd.Series(range(1, len({x}) + 1), {x}.index, 'Int64')",
        "integer", "the row number", "window", "window", binding=9),
    "row_number": Function(
        "first:whole=1", _row_number, "integer",
        lambda first: "the row number" + ("" if first.value == 1 else f" from {first}"),
        "window", "window", binding=9),
    "group_number": Function(
        "first:whole=1, order:whole='sorted'",
        lambda call, first, order:
        f"group_numbers({call.keys()}, "
        f"sort={order.fixed == 'sorted' and call.context.keys_sorted}) + {first}",
        "integer", "the group's number", "window", "window", binding=9),
    "rank": Function(
        _RANK, _rank, "integer",
        lambda x, descending, **_: f"the rank of {x}{' from the top' if descending.value else ''}",
        "window", "window"),
    "percent_rank": _helper("percent_rank", "x", "number", "the percent rank of {x}"),
    "tile": _helper("ntile", "x, n:whole", "integer", "which of {n} equal groups {x} falls in"),
    "descending": Function(
        "x", lambda call, x: (
            Code(f"-{x}", x.type, nullable=x.nullable) if x.type in ("integer", "number")
            else Code(f"-sort_key({x})", "integer")),
        "same", "{x} from the top", "arithmetic"),
    "cumulative": Function(
        "x, how='sum', skip_missing=False", _cumulative, "same",
        lambda x, how, skip_missing: f"the running {how.unquoted} of {x}", "window", "window"),
    "rolling": _helper(
        "rolling",
        "x:number, size:whole, how='mean', align='right', at_least=None, "
        "partial=False, fill=None",
        "number", lambda x, size, how, **_: f"the {how.unquoted} of {x} over {size} rows"),
    "run_number": _helper("run_number", "*values", "integer", "the number of the run of {values}"),
    "occurrence": _helper("occurrence", "*values", "integer", "the row number within {values}"),
    "fill": Function(
        "x, direction='down'", _fill, "same",
        lambda x, direction: f"{x} filled {direction.unquoted}wards", "fills_missing", "window"),
    "is_duplicate": Function(
        "x, keep='first'", _is_duplicate, "boolean", "{x} is a duplicate", "window", "window",
        nullable=False, binding=4),
    "standardise": _helper(
        "standardise", "x:number, center=True, scale=True", "number", "{x} standardised"),
}
# fmt: on
