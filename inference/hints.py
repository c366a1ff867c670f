"""The names and constants that a step's code mentions, whatever the function makes of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from math import isfinite
from typing import Any

from unwrangle.core.event import Deferred, OwnFunction, Scalar, StepRan, Value, Vector, reference
from unwrangle.core.syntax import Argument, Attribute, Call, Constant, Name, Node, Operator, walk
from unwrangle.core.table import Table
from unwrangle.plan.expression import Fixed

MOST_CONSTANTS = 200
_WORD = re.compile(r"""`([^`]+)`|'([^']*)'|"([^"]*)"|(-?\d+(?:\.\d+)?)|([^\W\d][\w.]*)""")


def texts_in(ran: StepRan) -> Iterator[str]:
    """Every text in the step's code, its variables and the functions that it calls."""
    waiting: list[object] = [ran.site.node, ran.values]
    while waiting:
        match part := waiting.pop():
            case str():
                yield part
            case Node():
                waiting += [node.value for node in walk(part) if isinstance(node, Constant)]
            case OwnFunction():
                waiting += [part.node, part.values]
            case Deferred():
                waiting += [part.arguments, part.values]
            case Vector():
                waiting += [part.column.values[:MOST_CONSTANTS].to_pylist(), part.names]
            case Mapping():
                waiting += part.items()
            case list() | tuple():
                waiting += part


class Hints:
    def __init__(self, node: Node | None, values: Mapping[str, Value]) -> None:
        self._values = values
        self.words: dict[str, None] = {}
        """Every name and text, in the order of the code."""
        self.constants: list[Scalar] = []
        self._code = node.span.text if node else ""
        if node is not None:
            self._visit(node)

    def columns(self, table: Table) -> list[str]:
        """The table's columns that the code names, in the order of the code."""
        return [word for word in self.words if word in table]

    def names_all(self, names: Iterable[str]) -> bool:
        return all(name in self.words for name in names)

    def gives(self, value: object) -> bool:
        return any(
            value == constant and isinstance(value, bool) == isinstance(constant, bool)
            for constant in self.constants
        )

    def fixed(self, value: Any) -> Fixed:
        """A constant for a guess, marked as data unless the code spells it out."""
        if value is None:
            return Fixed(None)
        shown = f"{value:g}" if isinstance(value, float) else str(value)
        is_written = self.gives(value) and shown in self._code
        return Fixed(value, variable=None if is_written else "a value")

    @property
    def numbers(self) -> list[float]:
        numbers = (c for c in self.constants if isinstance(c, int | float))
        return [number for number in numbers if not isinstance(number, bool) and isfinite(number)]

    @property
    def texts(self) -> list[str]:
        return [constant for constant in self.constants if isinstance(constant, str)]

    def _visit(self, node: Node) -> None:
        value = self._values.get(reference(node))
        if isinstance(value, Table):
            # The code of an earlier step of the chain says nothing about this one.
            if value.form == "series":
                self.words.update(dict.fromkeys(value.names[value.index :]))
            return
        if value is not None:
            self._take(value)
        match node:
            case Constant():
                self._take(node.value)
            case Operator("-", (Constant(int() | float() as number),)):
                self._take(-number)
                return
            case Call() if isinstance(node.function, Name | Attribute):
                for part in (*node.function.children(), *node.arguments):
                    self._visit(part)
                return
            case Name():
                self.words[node.id] = None
            case Attribute() | Argument() if node.name:
                self.words[node.name] = None
        for child in node.children():
            self._visit(child)

    def _take(self, value: Value) -> None:
        if isinstance(value, Vector):
            self._take([*value.column.values[:MOST_CONSTANTS].to_pylist(), *(value.names or ())])
        elif isinstance(value, dict):
            self._take([*value, *value.values()])
        elif isinstance(value, list):
            for item in value:
                self._take(item)
        elif isinstance(value, str):
            self._note(value)
            # A text may be code itself, as a query is.
            for name, single, double, number, word in _WORD.findall(value[:500]):
                if name or word:
                    self.words[name or word] = None
                with suppress(ValueError):
                    self._note(single or double or float(number))
        elif isinstance(value, Scalar):
            self._note(value)

    def _note(self, constant: Scalar) -> None:
        if isinstance(constant, str):
            self.words[constant] = None
        if len(self.constants) < MOST_CONSTANTS and not self.gives(constant):
            self.constants.append(constant)
