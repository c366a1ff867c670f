"""The shape of an entry in the table of verbs, and what its reader is given."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from unwrangle.core.event import Scalar
from unwrangle.core.source import Span
from unwrangle.core.syntax import (
    Argument,
    Block,
    Call,
    Constant,
    Name,
    Node,
    Operator,
    bare,
    called_name,
)
from unwrangle.plan.expression import Apply, Expression, Field, Fixed, Items, Quoted, Selection
from unwrangle.plan.operation import ColumnName, Grouping, Operation, Plan
from unwrangle.plan.scope import Scope, Unreadable
from unwrangle.r_support.read.expressions import expand_dots, read_expression, read_function
from unwrangle.r_support.read.functions.entry import apply
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.signature import match_arguments, signature
from unwrangle.r_support.read.source import Source
from unwrangle.r_support.read.tidyselect import by_index, constants, read_selection, select_each

T = TypeVar("T")
Dots = list[tuple[Argument, Mask]]
Reading = Operation | Sequence[Operation] | Plan
Read = Callable[["Verb"], Reading]


class Entry(NamedTuple):
    package: str
    name: str
    signature: str
    """R's own parameters. The first is the table, unless the reader says otherwise."""
    read: Read


ENTRIES: dict[str, list[Entry]] = {}
"""By name. Where packages share one, the first entry is meant unless the call says otherwise."""


def verb(package: str, names: str, parameters: str) -> Callable[[Read], Read]:
    def register(read: Read) -> Read:
        for name in names.split():
            ENTRIES.setdefault(name, []).append(Entry(package, name, parameters, read))
        return read

    return register


class Verb:
    """A call whose arguments are matched to an entry's parameters."""

    def __init__(self, name: str, parameters: str, node: Call, scope: Scope) -> None:
        self.name, self.node, self.scope = name, node, scope
        self.first = signature(parameters).names[0]
        self.given, self._dots, self.defaults = match_arguments(name, parameters, node.arguments)

    @cached_property
    def source(self) -> Source:
        return self.table(self.first)

    @cached_property
    def mask(self) -> Mask:
        return self.source.mask()

    @cached_property
    def outside(self) -> Mask:
        """For arguments that are not evaluated among the columns."""
        has_table = "source" in vars(self) or self.scope.table_of(
            self.given.get(self.first, self.node)
        )
        return self.source.mask(masked=False) if has_table else Mask(self.scope, masked=False)

    @property
    def dots(self) -> Dots:
        return expand_dots(self._dots, self.mask)

    @property
    def passed_on(self) -> tuple[Argument, ...]:
        """The arguments in `...`, as they are written."""
        return self._dots

    def node_of(self, parameter: str) -> Node:
        if parameter not in self.given:
            raise Unreadable(f"{self.name}() needs its argument {parameter}")
        return bare(self.given[parameter])

    def has(self, parameter: str) -> bool:
        """Whether it was given, and not as NULL."""
        node = self.given.get(parameter)
        return node is not None and not is_null(node)

    def table(self, parameter: str) -> Source:
        return Source.of(self.node_of(parameter), self.scope)

    def value(self, parameter: str) -> Expression:
        if parameter not in self.given and parameter in self.defaults:
            return Fixed(self.defaults[parameter])
        return read_expression(self.node_of(parameter), self.outside)

    def optional(self, parameter: str) -> Expression | None:
        return self.value(parameter) if self.has(parameter) else None

    def masked(self, parameter: str) -> Expression:
        return read_expression(self.node_of(parameter), self.mask)

    def function(self, parameter: str, extra: Sequence[Argument] = ()) -> Expression:
        return read_function(self.node_of(parameter), self.outside, extra)

    def constant(self, parameter: str) -> Scalar:
        if not self.has(parameter):
            return self.defaults.get(parameter)
        if isinstance(value := self.value(parameter), Fixed):
            return value.value
        raise Unreadable(f"the argument {parameter} of {self.name}() must be written as a constant")

    def flag(self, parameter: str) -> bool:
        return bool(self.constant(parameter))

    def text(self, parameter: str) -> str:
        return str(self.constant(parameter) or "")

    def choice(self, parameter: str, meanings: Mapping[Scalar, T]) -> T:
        if (value := self.constant(parameter)) not in meanings:
            raise Unreadable(f"{parameter} = {value!r} of {self.name}() is not supported")
        return meanings[value]

    def texts(self, parameter: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        if not self.has(parameter):
            return default
        if (values := constants(self.value(parameter))) is None:
            raise Unreadable(f"the argument {parameter} of {self.name}() must be written out")
        return tuple(map(str, values))

    def name_in(self, parameter: str) -> ColumnName:
        """A column's name that is given as text."""
        return as_name(self.value(parameter))

    def names_in(self, parameter: str) -> tuple[ColumnName | None, ...]:
        """Names that are given as text; None for NA."""
        values = constants(value := self.value(parameter))
        return (value,) if values is None else tuple(None if v is None else str(v) for v in values)

    def bare_name(self, parameter: str) -> ColumnName:
        """A new column's name, which may be written without quotes."""
        if parameter not in self.given:
            return self.name_in(parameter)
        return written_name(self.node_of(parameter), self.mask)

    def select(self, parameter: str) -> Selection:
        node = self.node_of(parameter)
        return read_selection([Argument(node.span, node)], self.mask)

    def selected(self, parameter: str) -> Selection | None:
        return self.select(parameter) if self.has(parameter) else None

    def select_dots(self) -> Selection | None:
        return select_each(self.dots) if self.dots else None

    def indexed(self, parameter: str) -> Selection | None:
        """Columns that are given by their names, positions or flags."""
        return by_index(self.value(parameter), self.outside) if self.has(parameter) else None

    def grouping(self, parameter: str = ".by") -> Grouping | None:
        if self.has(parameter):
            return Grouping(self.select(parameter), "appearance")
        return self.source.grouping

    def refuse(self, what: str) -> Unreadable:
        return Unreadable(f"{self.name}() {what} is not supported")


def own_name(node: Node | None, otherwise: str) -> str:
    """A column that is given as a bare variable is called after it."""
    return node.id if isinstance(node, Name) else otherwise


def is_null(node: Node | None) -> bool:
    return isinstance(node, Constant) and node.value is None


def as_name(value: Expression) -> ColumnName:
    if isinstance(value, Quoted):
        raise Unreadable(value.reason or f"{value.code} is not understood")
    return value.value if isinstance(value, Fixed) and isinstance(value.value, str) else value


def written_name(node: Node, mask: Mask) -> ColumnName:
    """A name where R takes the code for it: `total`, `"{name}_total"`, `!!name` or `{{ name }}`."""
    match node := bare(node):
        case Name(_, name):
            return name
        case Constant(_, str(text)):
            return _glued(text, node, mask)
    value = read_expression(node, replace(mask, masked=True))
    return as_name(value) if not isinstance(value, Field) else value.name


def _glued(text: str, node: Node, mask: Mask) -> ColumnName:
    pieces = re.split(r"\{\{?\s*([^{}]+?)\s*\}\}?", text)
    if len(pieces) == 1:
        return text
    if not all(re.fullmatch(r"[\w.]+", piece) for piece in pieces[1::2]):
        raise Unreadable(f"the name {text} holds more than variables")
    outside = replace(mask, masked=False)
    parts = (
        read_expression(Name(node.span, piece), outside) if place % 2 else Fixed(piece)
        for place, piece in enumerate(pieces)
        if piece
    )
    return apply("join_text", *parts)


def made_call(function: str, *nodes: Node) -> Call:
    """A call that the script does not spell out, for the readers of expressions."""
    nowhere = Span(nodes[0].span.source, nodes[0].span.start, nodes[0].span.start)
    return Call(
        nowhere, Name(nowhere, function), tuple(Argument(node.span, node) for node in nodes)
    )


def listed(node: Node | None, *functions: str) -> tuple[Argument, ...] | None:
    """The arguments, if the node is a call to one of these functions."""
    node = node and bare(node)
    return node.arguments if isinstance(node, Call) and called_name(node) in functions else None


def operands(node: Node, symbol: str) -> list[Node]:
    """The terms of `a + b + c`."""
    if (
        isinstance(node := bare(node), Operator)
        and node.symbol == symbol
        and len(node.operands) == 2
    ):
        return [term for side in node.operands for term in operands(side, symbol)]
    return [node]


def statements(node: Node) -> tuple[Node, ...]:
    return node.statements if isinstance(node, Block) else (node,)


def unlisted(value: Expression) -> Expression:
    """The items of `list(...)`, which verbs take as they take those of `c(...)`."""
    if (
        isinstance(value, Apply)
        and value.function == "list_of"
        and isinstance(value.arguments[0], Items)
    ):
        return value.arguments[0]
    return value
