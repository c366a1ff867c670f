"""What the emitter of every operation needs: names, contexts and method calls as text."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from unwrangle.core.event import Vector
from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, Context, literal
from unwrangle.emit.expressions import emit_expression
from unwrangle.emit.frame import Columns, Frame
from unwrangle.emit.picking import Picker
from unwrangle.emit.selections import emit_selection
from unwrangle.plan.expression import Expression, Given, Selection, Variable
from unwrangle.plan.operation import ColumnName, Grouping, Nested
from unwrangle.plan.scope import Unreadable

RENUMBER = ".reset_index(drop=True)"


def options(**given: tuple[object, object]) -> list[str]:
    """`name=value` for each option that is not at its default, which is given beside it."""
    return [
        f"{name}={value.text if isinstance(value, Code) else repr(value)}"
        for name, (value, default) in given.items()
        if (value.value if isinstance(value, Code) else value) != default
    ]


def keywords(pairs: Iterable[tuple[Code | None, str]]) -> str:
    """Arguments named after columns. Without a name, the text is a dict of several."""
    parts: list[str] = []
    for name, value in pairs:
        if name is None:
            parts.append(f"**{value}")
        elif name.is_fixed and _is_plain(name.value):
            parts.append(f"{name.value}={value}")
        else:
            parts.append(f"**{{{name.text}: {value}}}")
    return ", ".join(parts)


def dictionary(pairs: Iterable[tuple[Code | None, str]]) -> str:
    pairs = list(pairs)
    if len(pairs) == 1 and pairs[0][0] is None:
        return pairs[0][1]
    items = (f"{name.text}: {value}" if name else f"**{value}" for name, value in pairs)
    return "{" + ", ".join(items) + "}"


def _is_plain(name: str) -> bool:
    # Python normalises identifiers outside ASCII, and pandas' methods have parameters of their own.
    taken = keyword.iskeyword(name) or name in ("self", "func", "engine", "__debug__")
    return name.isascii() and name.isidentifier() and not taken


def one_or_list(names: Code) -> Code:
    """A list of one written name as that name, where pandas takes either."""
    return literal(names.value[0]) if names.is_fixed and len(names.value) == 1 else names


def names_variable(code: str, variable: str) -> bool:
    """Whether the variable is free in the expression."""

    def is_free(node: ast.AST) -> bool:
        if isinstance(node, ast.Lambda) and any(a.arg == variable for a in node.args.args):
            return any(map(is_free, node.args.defaults))
        if isinstance(node, ast.Name):
            return node.id == variable
        return any(map(is_free, ast.iter_child_nodes(node)))

    return variable in code and is_free(ast.parse(code, mode="eval"))


class Writer:
    """Writes one operation on one table."""

    def __init__(self, frame: Frame, context: Context) -> None:
        self.frame = frame
        self.d = context.frame or "d"
        self.context = replace(
            context,
            frame=self.d,
            columns=frame.columns,
            keys=(),
            units=frame.units,
            selection=partial(emit_selection, hidden=frame.hidden),
        )

    def on(self, frame: Frame) -> Writer:
        return Writer(frame, self.context)

    def inside(self, by: Grouping | None, columns: Columns | None = None) -> Context:
        """The context of expressions that are computed group by group."""
        context = self.context if columns is None else replace(self.context, columns=columns)
        if by is None:
            return context
        if by.rowwise:
            return replace(context, rowwise=True)
        keys = self.names(by.keys)
        written = tuple(keys.value) if keys.is_fixed else keys.text
        return replace(
            context,
            keys=written,
            drop_missing_keys=by.missing == "drop",
            keys_sorted=by.order != "appearance",
        )

    def value(self, expression: Expression) -> Code:
        return emit_expression(expression, self.context)

    def name(self, name: ColumnName) -> Code:
        return literal(name) if isinstance(name, str) else self.value(name)

    def names(self, selection: Selection) -> Code:
        return emit_selection(selection, self.context, self.frame.hidden)

    def table(self, expression: Expression) -> Frame:
        if isinstance(expression, Nested):
            # The emitters stand on this module.
            from unwrangle.emit.verbs import emit_plan

            return emit_plan(expression.plan, self.context)
        if isinstance(expression, Variable | Given):
            value = expression.value if isinstance(expression, Given) else None
            return Frame.from_code(self.context.variable(expression), value)
        return Frame.from_code(self.value(expression))

    def picked(self, selection: Selection, columns: Columns | None = None) -> list[str] | None:
        """The columns that the selection picked in the run, if that can be told without it."""
        frame = self.frame if columns is None else self.frame._replace(columns=columns)
        try:
            return Picker(frame, self._seen, _cannot_test).pick(selection)
        except Unreadable:
            return None

    def picked_name(self, name: ColumnName) -> str | None:
        try:
            return Picker(self.frame, self._seen, _cannot_test).names(name)[0]
        except (Unreadable, IndexError):
            return None

    def _seen(self, expression: Expression) -> list[Any]:
        code = self.value(expression)
        value = code.value if code.is_fixed else code.seen
        if isinstance(value, Vector):
            return list(value.column.values.to_pylist())
        if isinstance(value, dict | list):
            return list(value.values() if isinstance(value, dict) else value)
        if not isinstance(value, str | int | float):
            raise Unreadable(f"the value of {code.text} is not known")
        return [value]

    def shared_type(
        self, names: Iterable[str] | None, columns: Columns | None = None
    ) -> ColumnType:
        """The type that code may count on for each of these columns."""
        types = {(columns or self.frame.columns).get(name, "other") for name in names or ()}
        if types == {"integer", "number"}:
            return "number"
        return types.pop() if len(types) == 1 else "other"

    def method(self, call: str) -> str:
        """A method call, in a lambda if its arguments look at the table."""
        if names_variable(f"_{call}", self.d):
            return f".pipe(lambda {self.d}: {self.d}{call})"
        return call

    def helper(self, name: str, *arguments: object) -> str:
        """A call to a runtime helper that takes the table first."""
        texts = [a.text if isinstance(a, Code) else str(a) for a in arguments]
        if names_variable(f"_({', '.join(texts)})", self.d):
            return f".pipe(lambda {self.d}: {name}({', '.join([self.d, *texts])}))"
        return f".pipe({', '.join([name, *texts])})"

    def function(self, body: object) -> str:
        return f"lambda {self.d}: {body}"


def _cannot_test(test: Expression, name: str) -> bool:
    raise Unreadable("a test on a column needs its values")


def renamed(columns: Columns, names: Mapping[str, str]) -> dict[str, ColumnType]:
    return {names.get(name, name): type for name, type in columns.items()}
