"""A step's code without what differs between scripts and languages.

`df$x`, `df["x"]`, `df.x` and a bare `x` all become the leaf COLUMN, and `df.f(a)` becomes the
call `f(TABLE, a)`.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from unwrangle.core import syntax
from unwrangle.core.event import Scalar, Unseen, Value, reference
from unwrangle.core.syntax import Node
from unwrangle.core.table import Table

_MOST_LEAVES = 40
_DEEPEST = 16
_MOST_ITEMS = 6

_OPERATORS = {
    **dict.fromkeys(("!", "not", "invert"), "not"),
    "~": "formula",
    **dict.fromkeys(("&", "&&", "and"), "and"),
    **dict.fromkeys(("|", "||", "or"), "or"),
    **dict.fromkeys(("<", "<=", ">", ">="), "compare"),
    **dict.fromkeys(("*", "/", "^", "**", "%", "%%", "//", "%/%"), "arithmetic"),
} | {"==": "equal", "!=": "unequal", "%in%": "in", "+": "plus", "-": "minus", ":": "range"}
_MISSING = re.compile(r"NA(_\w+_)?|na[nt]|Na[NT]")
_MODULES = ("pd", "np", "pandas", "numpy", "re")
_OPTION = re.compile(r"[a-z]{2,10}")


class Tree(NamedTuple):
    """A node of the outline. The first part of a call is the function's name."""

    label: str
    parts: tuple[Tree, ...] = ()
    is_function: bool = False
    option: str | None = None
    """A constant's own spelling, where it may be an option such as "left" or 1."""

    def walk(self) -> Iterator[Tree]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Outline:
    def __init__(self, node: Node, values: Mapping[str, Value], columns: Container[str]) -> None:
        self._values, self._columns = values, columns
        self._seen: set[str] = set()
        self._leaves = 0
        self.constants: list[Scalar] = []
        self.root = self._part(node, 0)

    def _part(self, node: Node | None, depth: int) -> Tree:
        if node is None:
            return Tree("EMPTY")
        if depth > _DEEPEST or self._leaves >= _MOST_LEAVES:
            return Tree("MORE")
        node = syntax.bare(node)
        part = self._leaf(node, depth) or self._branch(node, depth + 1)
        self._leaves += not part.parts
        return part

    def _leaf(self, node: Node, depth: int) -> Tree | None:
        value = self._values.get(reference(node))
        if isinstance(value, Table) and (depth or isinstance(node, syntax.Name)):
            return Tree("SERIES" if value.form == "series" else "TABLE")
        match node:
            case syntax.Constant(value=str(text)):
                return self._text(text)
            case syntax.Constant(value=bool(truth)) | syntax.Name(id="T" | "F" as truth):
                return Tree(label := "TRUE" if truth in (True, "T") else "FALSE", option=label)
            case syntax.Constant(value=None):
                return Tree("NULL", option="NULL")
            case syntax.Constant(value=int(number) | float(number)):
                self.constants.append(number)
                return Tree("NUMBER", option=str(int(number)) if number in (0, 1) else None)
            case syntax.Name(id=name) | syntax.Attribute(name=name) if _MISSING.fullmatch(name):
                self.constants.append(None)
                return Tree("MISSING")
            case syntax.Name(id=name):
                return self._column(name) or self._variable(name, value)
        return None

    def _column(self, name: str) -> Tree | None:
        return self._noted(name, "COLUMN") if name in self._columns else None

    def _noted(self, name: str, label: str) -> Tree:
        """Naming a thing twice is what tells `x = x + 1` from `y = x + 1`."""
        again = name in self._seen
        self._seen.add(name)
        return Tree(f"{label}AGAIN" if again else label)

    def _text(self, text: str) -> Tree:
        if column := self._column(text):
            return column
        self.constants.append(text)
        if not text.strip(" ,;:|/_.-"):
            return Tree("SEPARATOR")
        if re.search(r"[\\^$*+\[(]", text):
            return Tree("PATTERN", option="capture" if re.match(r"\\\d", text) else None)
        return self._noted(text, "TEXT")._replace(option=text if _OPTION.fullmatch(text) else None)

    def _variable(self, name: str, value: Value) -> Tree:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, int | float):
            self.constants.append(value)
            return Tree("NUMBER")
        if isinstance(value, list) and value:
            items = value[:_MOST_ITEMS]
            return Tree("list", tuple(self._variable(name, item) for item in items))
        if isinstance(value, Table):
            return Tree("TABLE")
        return self._noted(name, "NAME")._replace(option=name)

    def _branch(self, node: Node, depth: int) -> Tree:
        def parts(*nodes: Node | None) -> tuple[Tree, ...]:
            return tuple(self._part(inner, depth) for inner in nodes[: _MOST_ITEMS + 2])

        match node:
            case syntax.Call(function=syntax.Name(id="c" | "list" | "." | "vars"), arguments=items):
                return Tree("list", parts(*items[:_MOST_ITEMS]))
            case syntax.Call(function=syntax.Name(id=name), arguments=arguments):
                return Tree("call", (Tree(name, is_function=True), *parts(*arguments)))
            case syntax.Call(function=syntax.Attribute(owner=owner, name=name)):
                owners = () if self._is_module(owner) else (owner,)
                return Tree(
                    "call", (Tree(name, is_function=True), *parts(*owners, *node.arguments))
                )
            case syntax.Argument(name=None):
                return self._part(node.value, depth - 1)
            case syntax.Argument(name=str(name)):
                key = self._column(name) or self._noted(name, name)
                return Tree("keyword", (key, *parts(node.value)))
            case syntax.Attribute(owner=owner, name=name):
                if self._is_module(owner):
                    return Tree(name, is_function=True)
                (whole,) = parts(owner)
                if whole.label == "TABLE" and (column := self._column(name)):
                    return column
                if whole.label == "TABLE" and node.span.text.endswith(f"${name}"):
                    return self._noted(name, "COLUMN")
                return Tree("attribute", (whole, self._noted(name, name)))
            case syntax.Index(owner=owner, arguments=arguments):
                whole, *keys = parts(owner, *arguments)
                one_column = len(keys) == 1 and "COLUMN" in keys[0].label
                if whole.label == "TABLE" and one_column and depth > 1:
                    return keys[0]
                return Tree("index", (whole, *keys))
            case syntax.Operator(symbol=":=", operands=operands):
                return Tree("assign", parts(*operands))
            case syntax.Operator(symbol=symbol, operands=operands):
                return Tree(_OPERATORS.get(symbol, symbol), parts(*operands))
            case syntax.Assignment(targets=targets, value=value, operator=operator):
                plain = operator in ("=", "<-", "<<-", "->", "->>")
                return Tree("assign" if plain else "update", parts(*targets, value))
            case syntax.Collection(kind="dict", keys=keys, items=items):
                pairs = list(zip(keys, items, strict=True))[:_MOST_ITEMS]
                return Tree("list", tuple(Tree("pair", parts(*pair)) for pair in pairs))
            case syntax.Collection(items=items):
                return Tree("list", parts(*items[:_MOST_ITEMS]))
            case syntax.Slice(lower=lower, upper=upper, step=step):
                bounds = [bound for bound in (lower, upper, step) if bound]
                return Tree("range", parts(*bounds)) if bounds else Tree("EMPTY")
            case syntax.Function(body=body):
                return Tree("function", parts(body))
            case syntax.Opaque(kind=kind):
                return Tree(kind, parts(*node.children()))
        return Tree(type(node).__name__.lower(), parts(*node.children()))

    def _is_module(self, node: Node) -> bool:
        if not isinstance(node, syntax.Name):
            return False
        value = self._values.get(node.id)
        return (value.name if isinstance(value, Unseen) else node.id) in _MODULES
