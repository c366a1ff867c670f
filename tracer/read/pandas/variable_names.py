"""Putting variables back where a plan has the column names that they held.

The reader needs a name's value to know the column's type, so it works with `VariableName`s. The
plan that it hands on names the variable instead, and binding finds the column.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from unwrangle.plan.expression import Current, Expression, Field, Fixed, Given, Named, Term, rewrite
from unwrangle.plan.inspection import find_all
from unwrangle.plan.operation import (
    Across,
    ColumnName,
    Compute,
    Fold,
    Join,
    JoinKey,
    Output,
    Outputs,
    Plan,
    Rename,
    SeparateColumn,
    Sort,
    SortKey,
    TopRows,
)
from unwrangle.tracer.read.pandas.operands import VariableName


def with_variables(plan: Plan) -> Plan:
    return rewrite(plan, _restored)


def _restored(term: Term) -> Term:
    if isinstance(term, Given):
        return term
    term = _with_own_variables(term)
    fields = {name: _plain(part) for name, part in vars(term).items()}
    return type(term)(**rewrite(fields, _restored))


def _with_own_variables(term: Term) -> Term:
    match term:
        case Field() | Output():
            return replace(term, name=_name(term.name))
        case Named(names):
            return replace(term, names=_names(names))
        case Rename(pairs):
            return replace(term, pairs=tuple((old, _new_name(new)) for old, new in pairs))
        case Fold():
            return replace(term, names_to=_names(term.names_to), values_to=_name(term.values_to))
        case SeparateColumn():
            return replace(term, column=_name(term.column))
        case JoinKey(left, right):
            return replace(term, left=_name(left), right=_name(right))
        case Join(keys=(first, *_) as keys) if all(key.test == "==" for key in keys):
            lefts, rights = _list([k.left for k in keys]), _list([k.right for k in keys])
            if lefts and rights:
                return replace(term, keys=(replace(first, left=lefts, right=rights),))
        case Compute(outputs) if across := _across(outputs):
            return replace(term, outputs=(across,))
        case Sort() | TopRows():
            return replace(term, keys=_sort_keys(term.keys))
    return term


def _across(outputs: Outputs) -> Across | None:
    """One output for a list of columns, if each is computed from itself in the same way."""
    own = [each for each in outputs if isinstance(each, Output) and each.value is not None]
    if not own or len(own) < len(outputs) or not (names := _list([each.name for each in own])):
        return None
    first, *others = map(_on_current, own)
    if any(value != first for value in others) or find_all(Field, first):
        return None
    return Across(Named((names,)), (("", first),))


def _on_current(output: Output) -> Expression:
    assert output.value is not None
    return rewrite(output.value, lambda term: Current() if term == Field(output.name) else None)


def _sort_keys(keys: tuple[SortKey, ...]) -> tuple[SortKey, ...]:
    """One key for a list of columns, if they are all sorted the same way."""
    fields = [key.value for key in keys if isinstance(key.value, Field) and key.value.of is None]
    ways = {(key.descending, key.missing) for key in keys}
    if (
        len(set(fields)) == len(keys)
        and len(ways) == 1
        and (names := _list([f.name for f in fields]))
    ):
        return (replace(keys[0], value=Named((names,))),)
    return keys


def _name(name: ColumnName) -> ColumnName:
    return name.expression if isinstance(name, VariableName) and name.place is None else name


def _new_name(new: Expression) -> Expression:
    name = _name(new.value) if isinstance(new, Fixed) and isinstance(new.value, str) else new
    return new if isinstance(name, str) else name


def _list(names: Sequence[ColumnName]) -> Expression | None:
    """The variable that held just these names, in this order."""
    first = names[0]
    if isinstance(first, VariableName) and all(
        isinstance(name, VariableName)
        and (name.expression, name.place) == (first.expression, (place, len(names)))
        for place, name in enumerate(names)
    ):
        return first.expression
    return None


def _names(names: Sequence[ColumnName]) -> tuple[ColumnName, ...]:
    found: list[ColumnName] = []
    start = 0
    while start < len(names):
        name = names[start]
        place, count = (isinstance(name, VariableName) and name.place) or (0, 1)
        whole = None if place else _list(names[start : start + count])
        found.append(whole or _name(name))
        start += count if whole else 1
    return tuple(found)


def _plain(part: object) -> object:
    """Where a plan has no room for an expression, the name stays as an ordinary text."""
    if isinstance(part, tuple):
        return tuple(map(_plain, part))
    if isinstance(part, dict):
        return {_plain(key): _plain(item) for key, item in part.items()}
    return part.text if isinstance(part, VariableName) else part
