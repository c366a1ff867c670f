"""The shape of an entry of the function table, and a call as an entry sees it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from unwrangle.core.syntax import Argument, Node
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Fixed, Items
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.arguments import NULL, Arguments
from unwrangle.r_support.read.mask import Mask

_OPERATORS: Mapping[type, fn.Function[...]] = {
    ast.Add: fn.add, ast.Sub: fn.subtract, ast.Mult: fn.multiply, ast.Div: fn.divide,
    ast.And: fn.and_, ast.Or: fn.or_,
}  # fmt: skip


class Passed(NamedTuple):
    """An argument with its own mask, which is another than the call's if it came through `...`."""

    name: str | None
    node: Node
    mask: Mask

    def read(self) -> Expression:
        return self.mask.read(self.node)


class FunctionCall(Arguments):
    """A call to a function on values or columns."""

    def __init__(
        self, name: str, parameters: str, arguments: Sequence[tuple[Argument, Mask]], mask: Mask
    ) -> None:
        self.mask = mask
        self._in_order = [argument for argument, _ in arguments]
        self._masks = {argument.value: own for argument, own in arguments}
        super().__init__(name, parameters, self._in_order)

    def mask_of(self, node: Node) -> Mask:
        return self._masks[node]

    def passed(self, parameter: str) -> Passed:
        node = self.written(parameter)
        return Passed(parameter, node, self.mask_of(node))

    @property
    def dots(self) -> list[Passed]:
        return [Passed(d.name, d.value, self.mask_of(d.value)) for d in self.passed_on if d.value]

    def without_dots(self) -> FunctionCall:
        call = copy(self)
        call.passed_on = ()
        return call

    def falling_through(self, dot: Passed) -> list[str]:
        """The names without a value just before this one, as in `switch(x, a = , b = 1)`."""
        place = next(n for n, argument in enumerate(self._in_order) if argument.value is dot.node)
        empty = takewhile(lambda argument: argument.value is None, self._in_order[:place][::-1])
        return [argument.name for argument in empty if argument.name]

    def values(self) -> tuple[Expression, ...]:
        """The arguments in `...`, which must have no names."""
        if named := [dot.name for dot in self.dots if dot.name]:
            raise Unreadable(f"the argument {named[0]} of {self.name}() is not supported")
        return tuple(dot.read() for dot in self.dots)

    def items(self) -> Items:
        """The arguments in `...` with their names, without those that are `NULL`."""
        pairs = [(dot.name, value) for dot in self.dots if (value := dot.read()) != NULL]
        keys = tuple(Fixed(name) if name else None for name, _ in pairs)
        return Items(tuple(value for _, value in pairs), keys if any(keys) else ())

    def call(self, parameter: str, *values: Expression) -> Expression:
        """What the function that is passed for this parameter gives for the values."""
        function = self.passed(parameter)
        return function.mask.call(function.node, values, self.passed_on)

    def dots_as_vector(self) -> Expression:
        values = self.values()
        return values[0] if len(values) == 1 else Items(values)


class Entry(NamedTuple):
    signature: str
    """R's own parameters, as `signature` reads them. One that `to` does not use has no effect."""
    to: str | Callable[[FunctionCall], Expression]
    """A function, or a template in Python's syntax such as `mean(x, skip_missing=na_rm)`.

    A template calls the functions of `plan.functions`. `na_rm` is the parameter `na.rm`, `*dots`
    is the arguments in `...`, and `dots` is them as one vector.
    """

    def read(self, call: FunctionCall) -> Expression:
        if not isinstance(self.to, str):
            return self.to(call)
        if "dots" not in self.to and call.dots:
            extra = call.dots[0].name or call.dots[0].node.span.text
            raise Unreadable(f"the argument {extra} of {call.name}() is not supported")
        return _expand(_parsed(self.to), call)


@cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body


def _expand(template: ast.expr, call: FunctionCall) -> Expression:
    def each(nodes: list[ast.expr]) -> Iterator[Expression]:
        for node in nodes:
            yield from call.values() if isinstance(node, ast.Starred) else [_expand(node, call)]

    match template:
        case ast.Name("dots"):
            return call.dots_as_vector()
        case ast.Name(name):
            spelt = {n.strip(".").replace(".", "_"): n for n in (*call.defaults, *call.given)}
            return call.value(spelt.get(name.rstrip("_"), name))
        case ast.Call(ast.Name(function), arguments, keywords):
            options = {str(keyword.arg): _expand(keyword.value, call) for keyword in keywords}
            return fn.FUNCTIONS[function](*each(arguments), **options)
        case ast.List(items):
            return Items(tuple(each(items)))
        case ast.BinOp(left, operator, right) | ast.BoolOp(operator, [left, right]):
            return _OPERATORS[type(operator)](*each([left, right]))
        case ast.UnaryOp(ast.Not(), operand):
            return fn.not_(_expand(operand, call))
    return Fixed(ast.literal_eval(template))


def texts(*values: str) -> Items:
    return Items(tuple(map(Fixed, values)))


def from_zero(position: Expression) -> Expression:
    """A position that counts from 1, or from the end when negative, as one that counts from 0."""
    if isinstance(position, Fixed) and isinstance(position.value, int | float):
        return Fixed(int(position.value) - (position.value > 0))
    return fn.subtract(position, fn.greater(position, 0))


def same_as(template: str, signature: str, names: str) -> dict[str, Entry]:
    """Entries that differ only in their name, which stands for `{}` in the template."""
    return {name: Entry(signature, template.replace("{}", name)) for name in names.split()}
