"""Choosing between values, substituting them, and filling in missing ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from unwrangle.emit.context import DTYPES, Code, NeedsEachGroup, common_type, literal
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    Words,
    applied,
    as_type,
    by_helper,
    keywords,
    nullable,
)
from unwrangle.emit.functions.operators import as_logical
from unwrangle.plan.expression import Expression, Items

_MOST_MASKS = 8


def _chosen(text: str, *values: Code) -> Code:
    return Code(text, common_type(*values), unit=next((v.unit for v in values if v.unit), None))


def _known_dtype(tests: Sequence[Code], *values: Code) -> str | None:
    """The type that takes each of the values as it is, if the small helpers can do the work."""
    given = [value for value in values if value.value is not None]
    types = {value.type for value in given}
    if not all(test.is_series for test in tests) or len(tests) > _MOST_MASKS:
        return None
    if types == {"integer"}:
        # What is a column of whole numbers today may have fractions in other data.
        return "Int64" if all(value.is_fixed for value in given) else None
    if types in ({"number"}, {"number", "integer"}):
        return "Float64"
    return DTYPES[types.pop()] if types in ({"text"}, {"boolean"}) else None


def _stripped(call: Call, value: Code) -> Code:
    """Base R's `ifelse` forgets that numbers stand for dates or for levels."""
    if value.type == "category":
        return Code(f"as_integer({value})", "integer")
    if value.type == "date":
        return Code(f"duration_in({value} - pd.Timestamp('1970'), 'days')", "number")
    if value.type == "duration":
        return Code(f"duration_in({value}, {value.unit or 'days'!r})", "number")
    return Code(f"as_number({value})", "number") if value.type == "datetime" else value


def _if_else(
    call: Call, test: Code, yes: Code, no: Code, missing: Code, unknown: Code, keep_types: Code
) -> Code:
    test = as_logical(test)
    if not keep_types.fixed:
        yes, no = _stripped(call, yes), _stripped(call, no)
    if missing.fixed == "no":
        return _cases(call, test, yes, default=no)
    if (
        unknown.value is None
        and test.type == "boolean"
        and (dtype := _known_dtype([test], yes, no))
    ):
        return _chosen(f"ifelse({test}, {yes}, {no}, {dtype!r})", yes, no)
    text = f"if_else({test}, {yes}, {no}{keywords(missing=(unknown, None))})"
    return _chosen(text, yes, no, unknown)


def _branch(call: Call, test: Expression, yes: Expression, no: Expression) -> Code:
    """R's `if`, which evaluates just one side."""
    chooser = call.emit(test, call.context)
    if chooser.is_series and (call.is_grouped or call.context.rowwise):
        sides = [call.emit(side, call.context) for side in (yes, no)]
        if any(side.shape in ("list", "dict", "vector") for side in sides):
            raise NeedsEachGroup
        return call.emit(applied("if_else", test, yes, no), call.context)
    first, second = call.emit(yes, call.context), call.emit(no, call.context)
    condition = f"{chooser}.item()" if chooser.is_series else str(chooser)
    if first.shape == second.shape and first.frame == second.frame:
        like = first
    else:
        like = Code("", shape="vector")
        first, second = (replace(c, text=f"vector({c})") for c in (first, second))
    code = _chosen(f"{first} if {condition} else {second}", first, second)
    has_numpy_type = like.is_series and not (first.nullable and second.nullable)
    return replace(code, shape=like.shape, frame=like.frame, nullable=not has_numpy_type)


def _cases(call: Call, *pairs: Code, default: Code) -> Code:
    branches = ", ".join(
        f"({as_logical(test)}, {value})"
        for test, value in zip(pairs[::2], pairs[1::2], strict=True)
    )
    arguments, values = branches + keywords(default=(default, None)), (*pairs[1::2], default)
    if dtype := _known_dtype(pairs[::2], *values):
        return _chosen(f"by_cases({arguments}, dtype={dtype!r})", *values)
    return _chosen(f"case_when({arguments})", *values)


def _enclosed(value: Words) -> str:
    return (
        f"({value.text})" if " if " in value.text and not value.text.startswith('"') else value.text
    )


def _cases_phrase(pairs: list[Words], default: Words) -> str:
    branches = zip(pairs[::2], pairs[1::2], strict=True)
    parts = [f"{_enclosed(value)} if {test.text}" for test, value in branches]
    return ", ".join(parts) + ("" if default.value is None else f", else {default.text}")


def _look_up(call: Call, x: Code, mapping: Code, default: Code, keep: Code) -> Code:
    """With `keep` as "alike", unmatched values stay only if they have the type of the new ones.

    With that or with "levels", a category stays one and has its levels renamed.
    """
    if x.type == "category" and keep.fixed in ("alike", "levels") and mapping.type == "text":
        if default.value is None:
            return Code(f"recode_levels({x}, {mapping})", "category")
        return Code(f"rename_levels({x}, recode(levels_of({x}), {mapping}, {default}))", "category")
    differs = x.type != "other" and (x.type in ("text", "category")) != (mapping.type == "text")
    stays = keep.fixed and not (keep.fixed == "alike" and differs)
    otherwise = x if stays and default.value is None else default
    text = f"recode({x}, {mapping}{keywords(default=(otherwise, None))})"
    return _chosen(text, mapping, otherwise)


def _recode(call: Call, x: Code, old: Code, new: Code, default: Code, keep: Code) -> Code:
    if old.is_fixed and new.is_fixed:
        olds = old.value if isinstance(old.value, list) else [old.value]
        news = new.value if isinstance(new.value, list) else [new.value] * len(olds)
        pairs: dict[object, object] = {}
        for before, after in zip(olds, news, strict=True):
            pairs.setdefault(before, after)
        mapping = literal(pairs, new.type)
    else:
        mapping = Code(f"with_names(recycle({new}, vector({old})), {old})", new.type, "vector")
    return _look_up(call, x, mapping, default, keep)


def _recoded(x: Words, old: Words, new: Words, default: Words, keep: Words) -> str:
    return f"{x} with {old} replaced by {new}"


def _looked_up(x: Words, mapping: Words, default: Words, keep: Words) -> str:
    if not isinstance(mapping.expression, Items):
        return f"{x} looked up in {mapping}"
    if " → " in mapping.text:
        return f"{x} with {mapping}"
    return f"{x} with {len(mapping.expression.items)} values replaced"


def _fits(value: Code, x: Code) -> bool:
    """Whether the Series can take the value as it is."""
    if not x.is_series or value.shape != "scalar" or not value.is_fixed:
        return False
    if x.type in ("integer", "number"):
        return type(value.value) in (int, float) and value.value % 1 == 0
    return x.type == value.type and x.type in ("text", "boolean")


def _coalesce(call: Call, *values: Code, keep_levels: Code) -> Code:
    if values[0].type == "category" and common_type(*values) == "text" and not keep_levels.fixed:
        values = (as_type(values[0], "text"), *values[1:])
    if len(values) == 2 and _fits(values[1], values[0]):
        return Code(f"{nullable(values[0])}.fillna({values[1]})", values[0].type)
    first = values[0]
    if first.is_series and len(values) > 1 and (dtype := _known_dtype([], *values)):
        start = f"{first}.astype({dtype!r})" if dtype == "Float64" else nullable(first)
        fills = "".join(f".fillna({value})" for value in values[1:] if value.value is not None)
        return _chosen(f"{start}{fills}", *values)
    code = _chosen(f"coalesce({', '.join(map(str, values))})", *values)
    return replace(code, type="category") if _extends_levels(*values) else code


def _extends_levels(x: Code, *values: Code) -> bool:
    return x.type == "category" and all(value.shape == "scalar" for value in values)


def _replace_where(call: Call, x: Code, test: Code, value: Code) -> Code:
    if x.type != "integer" and x.is_series and _known_dtype([test], x, value):
        return _cases(call, test, value, default=x)
    code = _chosen(f"replace_where({x}, {as_logical(test)}, {value})", x, value)
    if _fits(value, x):
        return replace(code, type=x.type)
    return replace(code, type="category") if _extends_levels(x, value) else code


def _missing_if(call: Call, x: Code, values: Code) -> Code:
    if (
        x.is_series
        and (_fits(values, x) or (x.type, values.type) == ("text", "text"))
        and values.is_fixed
    ):
        return Code(f"{nullable(x)}.replace({values}, pd.NA)", x.type)
    return Code(f"replace_where({x}, is_in({x}, {values}), pd.NA)", x.type, unit=x.unit)


# fmt: off
FUNCTIONS = {
    "if_else": Function(
        "test, yes, no, missing='propagate', unknown=None, keep_types=True", _if_else, "common",
        lambda test, yes, no, **_: f"{_enclosed(yes)} if {test.text}, else {no.text}", "condition",
        scalar=True, binding=0),
    "branch": Function(
        "test, yes, no", _branch, "common", "{yes} if {test}, else {no}", "condition", "special",
        binding=0),
    "cases": Function(
        "*pairs:cases, default=None", _cases, "common", _cases_phrase, "condition", scalar=True,
        binding=0),
    "recode": Function(
        "x, old:whole, new:whole, default=None, keep=False", _recode, "common", _recoded,
        "substitutes", scalar=True),
    "look_up": Function(
        "x, mapping:whole, default=None, keep=False", _look_up, "common", _looked_up,
        "substitutes", scalar=True),
    "coalesce": Function(
        "*values, keep_levels=True", _coalesce, "common",
        lambda values, **_:
        f"{values[0]}, or {' or '.join(map(str, values[1:]))} where it is missing",
        "fills_missing", scalar=True, binding=3),
    "missing_if": Function(
        "x, values:whole", _missing_if, "same", "{x} with {values} made missing", "substitutes",
        scalar=True),
    "replace_where": Function(
        "x, test:test, value", _replace_where, "common",
        lambda x, test, value: f"{value.text} if {test.text}, else {x.text}", "substitutes",
        scalar=True, binding=0),
    "place_in": by_helper(
        "match", "x, values:whole", "integer", "the place of {x} in {values}", "membership",
        scalar=True),
}
# fmt: on
