"""Functions that verbs apply to all the names or cells of a table."""

from __future__ import annotations

from unwrangle.emit.context import Code
from unwrangle.emit.functions.entry import Call, Function, by_helper, helper

_MATRIX = helper("matrix_columns", "x, stem, nrow=None, ncol=None, byrow=False")


def _replace_cells(call: Call, x: Code, test: Code, value: Code) -> Code:
    fits = (
        value.value is None or value.type == x.type or (x.type, value.type) == ("integer", "number")
    )
    return Code(f"replace_cells({x}, {test}, {value})", x.type if fits else "other")


# fmt: off
FUNCTIONS = {
    "clean_names": by_helper(
        "clean_names", "x, case='snake'", "text", "{x} tidied", "text", kind="vector"),
    "matrix_columns": Function(
        "x, stem, nrow=None, ncol=None, byrow=False",
        lambda call, *given, **sizes: Code(_MATRIX(call, *given, **sizes), shape="table"),
        "other", "{x} laid out in columns", "vector", "vector"),
    "convert_type": Function(
        "x", "type_convert({x})", "other", "{x} in the type that its values have", "cast"),
    "fill_cells": Function(
        "x, value", lambda call, x, value: _replace_cells(call, x, Code(f"{x}.isna()"), value),
        "other", "{x}, or {value} where it is missing", "fills_missing", binding=0),
    "replace_cells": Function(
        "x, test:test, value", _replace_cells, "other",
        lambda x, test, value: f"{value.text} if {test.text}, else {x.text}", "substitutes",
        binding=0),
}
# fmt: on
