"""Questions about the parts of a bound plan."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unwrangle.core.event import Vector
from unwrangle.core.table import Table, is_series
from unwrangle.plan.expression import (
    Apply,
    Expression,
    Field,
    Fixed,
    Given,
    Items,
    Named,
    Quoted,
    rewrite,
    terms,
)
from unwrangle.plan.functions import FUNCTIONS
from unwrangle.plan.operation import Grouping, Output

UNSEEN = Quoted("")
"""Stands where the tables show that something was computed, but not how."""
_CLOCK = ("today", "now")


def names_in(selection: Expression | None) -> list[str]:
    return [str(name) for name in selection.names] if isinstance(selection, Named) else []


def named(names: Any) -> Named:
    return Named(tuple(names))


def group_keys(by: Grouping | None) -> list[str]:
    return names_in(by.keys) if by else []


def named_values(outputs: Iterable[object]) -> list[tuple[str, Expression]]:
    """Each output's name and value, other than those that remove a column."""
    return [(str(o.name), o.value) for o in outputs if isinstance(o, Output) and o.value]


def columns_in(part: object) -> list[str]:
    """The columns of the step's own table that a part reads, each once."""
    found: dict[str, None] = {}
    for term in terms(part):
        if isinstance(term, Field) and isinstance(term.name, str) and term.of is None:
            found[term.name] = None
        elif isinstance(term, Named):
            found.update(dict.fromkeys(names_in(term)))
    return list(found)


def quotes_in(part: object) -> list[Quoted]:
    return [term for term in terms(part) if isinstance(term, Quoted)]


def is_repeatable(part: object) -> bool:
    """Whether running a part again would give the same: all understood, no chance, no clock."""
    return not any(
        isinstance(term, Quoted)
        or (isinstance(term, Apply) and (family(term) == "random" or term.function in _CLOCK))
        for term in terms(part)
    )


def family(expression: Expression | None) -> str | None:
    function = FUNCTIONS.get(expression.function) if isinstance(expression, Apply) else None
    return function.family if function else None


def calls(expression: Expression | None, function: str) -> tuple[Expression, ...]:
    """The arguments, if the expression applies this function."""
    matches = isinstance(expression, Apply) and expression.function == function
    return expression.arguments if isinstance(expression, Apply) and matches else ()


def under_casts(expression: Expression) -> Expression:
    while isinstance(expression, Apply) and family(expression) == "cast" and expression.arguments:
        expression = expression.arguments[0]
    return expression


def conjuncts(condition: Expression, joined_by: str = "and") -> list[Expression]:
    parts = calls(condition, joined_by)
    return [inner for part in parts for inner in conjuncts(part, joined_by)] or [condition]


def without_not(condition: Expression) -> tuple[Expression, bool]:
    """The test under any negations, `== False` among them, and whether it is negated."""
    match condition:
        case Apply("not", (inner,)) | Apply("equal", (Apply() as inner, Fixed(False))):
            test, negated = without_not(inner)
            return test, not negated
        case Apply("equal", (Apply() as inner, Fixed(True))):
            return without_not(inner)
        case Apply("coalesce", (inner, Fixed(False))) if _is_never_missing(inner):
            return without_not(inner)
    return condition, False


def _is_never_missing(test: Expression) -> bool:
    test = without_not(test)[0]
    return family(test) in ("tests_missing", "membership") or bool(calls(test, "is_duplicate"))


def constant(expression: Expression | None) -> Any:
    """The one plain value that an expression stands for, or None."""
    if isinstance(expression, Fixed | Given) and isinstance(expression.value, int | float | str):
        return expression.value
    return None


def written_text(expression: Expression) -> Any:
    """A pattern or replacement as the code has it, before it is put in Python's spelling."""
    inner = calls(expression, "from_r_pattern") or calls(expression, "from_r_replacement")
    return constant(inner[0] if inner else expression)


def constants(expression: Expression) -> list[Any] | None:
    """The values of a constant or of a list of them."""
    if isinstance(expression, Items):
        values = [constant(item) for item in expression.items]
        return None if None in values else values
    if isinstance(expression, Given) and isinstance(expression.value, Vector):
        return list(expression.value.column.values.to_pylist())
    if isinstance(expression, Given) and isinstance(expression.value, list):
        return list(expression.value)
    return None if (value := constant(expression)) is None else [value]


def tables_in(expression: Expression | None) -> list[Given]:
    """The tables that an expression gives: one, or a list of them."""
    if isinstance(expression, Items):
        return [table for item in expression.items for table in tables_in(item)]
    if not isinstance(expression, Given):
        return []
    value = expression.value
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [Given(".", item) for item in items if isinstance(item, Table)]
    return [expression] if isinstance(value, Table) else []


def table_in(expression: Expression | None) -> Table | None:
    first = next((given.value for given in tables_in(expression)), None)
    return first if isinstance(first, Table) else None


def is_captured(expression: Expression) -> bool:
    """Whether the expression is just a variable that holds a value for each row."""
    if isinstance(expression, Field) and isinstance(expression.of, Given):
        return is_series(expression.of.value)
    return isinstance(expression, Given) and isinstance(expression.value, Table | Vector | list)


def aggregates_in(part: object) -> list[Apply]:
    found = (term for term in terms(part) if isinstance(term, Apply))
    return [apply for apply in found if FUNCTIONS[apply.function].kind == "aggregate"]


def with_column(expression: Expression, old: Field, new: Field) -> Expression:
    return rewrite(expression, lambda term: new if term == old else None)
