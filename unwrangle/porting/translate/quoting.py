"""The parameters of the script's functions that take code, as `{{ key }}` and `...` do."""

from __future__ import annotations

import re
from dataclasses import replace

from unwrangle.core.syntax import Argument, Call, Constant, Function, Name, Node, walk
from unwrangle.porting.translate.variables import Translated, Variables
from unwrangle.r_support import callees
from unwrangle.r_support.nodes import callee, made_call, passed, rewritten
from unwrangle.r_support.pipes import is_name
from unwrangle.r_support.read.expressions import embraced_name

COLUMN_NAMES = "..columns"
"""The variable that holds `...` where that is only names of columns."""
_TAKE_VALUES = ("group_by", "count", "add_count", "arrange", "distinct")
_QUOTES = ("enquo", "ensym", "enexpr", "substitute")
_LABELS = ("as_label", "as_name", "quo_name", "deparse", "as_string", "quo_text", "deparse1")


def quoted_name(node: Call, variables: Variables) -> Translated | None:
    """`enquo(x)` is the argument itself, and `as_label(enquo(x))` the name that it holds."""
    name = callee(node)
    if name not in (*_QUOTES, *_LABELS) or len(passed(node)) != 1:
        return None
    (inner,) = passed(node)
    value = (
        quoted_name(inner, variables)
        if isinstance(inner, Call)
        else variables.find(getattr(inner, "id", ""))
    )
    if not (value and value.quotation):
        return value if name in _QUOTES else None
    return value if name in _QUOTES else Translated(value.code)


def quoted_parameters(function: Function) -> set[str]:
    found = set()
    for part in walk(function.body):
        inner = passed(part)[0] if callee(part) in _QUOTES and passed(part) else embraced_name(part)
        if isinstance(inner, Name):
            found.add(inner.id)
        elif isinstance(part, Constant) and isinstance(part.value, str):
            found.update(re.findall(r"\{\{\s*([\w.]+)\s*\}\}", part.value))
    return found


def are_column_names(function: Function, dots: tuple[Argument, ...]) -> bool:
    takers = [p for p in walk(function.body) if any(is_name(part, "...") for part in passed(p))]
    verbs = callees.MASKING - {"filter", "mutate", "transmute", "summarise", "summarize", "reframe"}
    plain = all(isinstance(dot.value, Name) and not dot.name for dot in dots)
    return plain and bool(takers) and all(callee(taker) in verbs for taker in takers)


def with_dots(node: Node, variables: Variables) -> Node:
    """The code with the arguments of this call in place of `...`."""
    dots = variables.passed_dots()

    def spread(part: Node) -> Node | None:
        if not (isinstance(part, Call) and any(is_name(a.value, "...") for a in part.arguments)):
            return None
        given = dots or ()
        if variables.find(COLUMN_NAMES):
            names = made_call("all_of", part, Name(part.span, COLUMN_NAMES))
            names = made_call("across", part, names) if callee(part) in _TAKE_VALUES else names
            given = (Argument(names.span, names),)
        parts = (
            given if is_name(a.value, "...") else (rewritten(a, spread),) for a in part.arguments
        )
        return replace(part, arguments=tuple(a for some in parts for a in some))  # type: ignore[misc]

    return node if dots is None else rewritten(node, spread)
