"""The values of a run, as variables that emitted code can name."""

from __future__ import annotations

import ast
from functools import cached_property
from typing import Any

from unwrangle.core.event import OwnFunction, Unseen, Value, Vector
from unwrangle.core.table import Table
from unwrangle.emit.context import Code, Context, literal
from unwrangle.emit.runtime import namespace
from unwrangle.emit.selections import emit_selection
from unwrangle.emit.verbs import plan_code
from unwrangle.plan.expression import Given, Variable
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import type_of_value


class Givens:
    """Writes a name for each `Given`, and converts its value only when code that names it runs."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        self._waiting: dict[str, Value] = {}
        self._kept: list[Value] = []

    @cached_property
    def namespace(self) -> dict[str, Any]:
        return namespace()

    def context(self) -> Context:
        return Context(variable=self.variable, selection=emit_selection, plan=plan_code)

    def variable(self, term: Variable | Given) -> Code:
        if not isinstance(term, Given) or isinstance(term.value, Unseen | OwnFunction):
            raise Unreadable(f"the value of {term.name} is not known")
        type = type_of_value(term.value)
        return literal(term.value) if type.is_fixed else Code.of(self._name(term.value), type)

    def evaluate(self, code: Code) -> Any:
        for node in ast.walk(code.node) if self._waiting else ():
            if isinstance(node, ast.Name) and node.id in self._waiting:
                self.namespace[node.id] = _to_pandas(self._waiting.pop(node.id))
        return eval(compile(ast.Expression(code.node), "<string>", "eval"), self.namespace)

    def _name(self, value: Value) -> str:
        if id(value) not in self._names:
            self._names[id(value)] = name = f"given_{len(self._names)}_"
            self._waiting[name] = value
            self._kept.append(value)  # or another value could get the same id
        return self._names[id(value)]


def _to_pandas(value: Value) -> Any:
    from unwrangle.emit.frames import to_frame, to_series

    if isinstance(value, Table):
        return to_frame(value)
    if isinstance(value, Vector):
        series = to_series(value.column)
        return series if value.names is None else series.set_axis(list(value.names))
    if isinstance(value, list):
        return [_to_pandas(item) for item in value]
    if isinstance(value, dict):
        return {key: _to_pandas(item) for key, item in value.items()}
    return value
