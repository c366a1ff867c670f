"""The shape of an entry of the function table, and a call as an entry sees it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

from unwrangle.core.syntax import Argument, Node
from unwrangle.plan.expression import Apply, Expression, Fixed, Items
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.signature import Default, match_arguments

MISSING = Fixed(None)
NULL = Items(())
_OPERATORS: Mapping[type, str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.And: "and",
    ast.Or: "or",
}


class Reader(NamedTuple):
    """The way back into the reader of expressions, which imports this table."""

    expression: Callable[[Node, Mask], Expression]
    call: Callable[[Node, Sequence[Expression], Mask, Sequence[Argument]], Expression]


class Passed(NamedTuple):
    name: str | None
    node: Node
    mask: Mask


class Reading(NamedTuple):
    """A call whose arguments are matched to the function's parameters."""

    function: str
    given: Mapping[str, Passed]
    dots: Sequence[Passed]
    defaults: Mapping[str, Default]
    mask: Mask
    reader: Reader
    written: Sequence[Argument] = ()

    @staticmethod
    def of(
        function: str,
        signature: str,
        arguments: Sequence[tuple[Argument, Mask]],
        mask: Mask,
        reader: Reader,
    ) -> Reading:
        masks = {id(argument.value): own for argument, own in arguments}
        matched = match_arguments(function, signature, (argument for argument, _ in arguments))
        given = {key: Passed(key, node, masks[id(node)]) for key, node in matched.given.items()}
        dots = [Passed(d.name, d.value, masks[id(d.value)]) for d in matched.dots if d.value]
        return Reading(
            function, given, dots, matched.defaults, mask, reader, [a for a, _ in arguments]
        )

    def read(self, passed: Passed) -> Expression:
        return self.reader.expression(passed.node, passed.mask)

    def falling_through(self, dot: Passed) -> list[str]:
        """The names without a value just before this one, as in `switch(x, a = , b = 1)`."""
        place = next(n for n, argument in enumerate(self.written) if argument.value is dot.node)
        empty = takewhile(lambda argument: argument.value is None, reversed(self.written[:place]))
        return [argument.name for argument in empty if argument.name]

    def passed(self, parameter: str) -> Passed:
        if parameter not in self.given:
            raise Unreadable(f"{self.function}() needs its argument {parameter}")
        return self.given[parameter]

    def value(self, parameter: str) -> Expression:
        """The argument or its default. Where that is `NULL`, `NULL` is the missing value."""
        if parameter not in self.given and parameter in self.defaults:
            return Fixed(self.defaults[parameter])
        value = self.read(self.passed(parameter))
        return MISSING if value == NULL and parameter in self.defaults else value

    def has(self, parameter: str) -> bool:
        value = self.value(parameter) if parameter in self.given else MISSING
        return not (isinstance(value, Fixed) and value.value is None)

    def constant(self, parameter: str) -> Any:
        value = self.value(parameter)
        if not isinstance(value, Fixed):
            raise Unreadable(f"the argument {parameter} of {self.function}() must be a constant")
        return value.value

    def choice(self, parameter: str, choices: Mapping[Any, Any]) -> Any:
        """What a constant stands for. As with `match.arg`, the start of a word is enough."""
        value = self.constant(parameter)
        for key, meaning in choices.items():
            if key == value or (isinstance(value, str) and value and str(key).startswith(value)):
                return meaning
        raise Unreadable(f"{parameter} = {value!r} in {self.function}() is not supported")

    def values(self) -> tuple[Expression, ...]:
        """The arguments in `...`, which must have no names."""
        if named := [dot.name for dot in self.dots if dot.name]:
            raise Unreadable(f"the argument {named[0]} of {self.function}() is not supported")
        return tuple(map(self.read, self.dots))

    def items(self) -> Items:
        """The arguments in `...` with their names, without those that are `NULL`."""
        pairs = [(dot.name, value) for dot in self.dots if (value := self.read(dot)) != NULL]
        keys = tuple(Fixed(name) if name else None for name, _ in pairs)
        return Items(tuple(value for _, value in pairs), keys if any(keys) else ())

    def call(self, parameter: str, *values: Expression, with_dots: bool = True) -> Expression:
        """What the function that is passed for this parameter gives for the values."""
        function = self.passed(parameter)
        extra = [Argument(dot.node.span, dot.node, dot.name) for dot in self.dots if with_dots]
        return self.reader.call(function.node, values, function.mask, extra)

    def build(self, template: str, /, **known: Any) -> Expression:
        """The expression that a template describes; see `Entry`."""
        names = {name.strip(".").replace(".", "_"): name for name in (*self.defaults, *self.given)}

        def look_up(name: str) -> Expression:
            if name in known:
                return known[name] if isinstance(known[name], Expression) else Fixed(known[name])
            if name == "dots":
                values = self.values()
                return values[0] if len(values) == 1 else Items(values)
            return self.value(names.get(name, names.get(name.rstrip("_"), name)))

        def convert(node: ast.expr) -> Expression:
            match node:
                case ast.Name(name):
                    return look_up(name)
                case ast.Call(ast.Name(function), arguments, keywords):
                    options = {str(keyword.arg): convert(keyword.value) for keyword in keywords}
                    return apply(function, *several(arguments), **options)
                case ast.List(items):
                    return Items(tuple(several(items)))
                case ast.BinOp(left, operator, right) | ast.BoolOp(operator, [left, right]):
                    return apply(_OPERATORS[type(operator)], convert(left), convert(right))
                case ast.UnaryOp(ast.Not(), operand):
                    return apply("not", convert(operand))
            return Fixed(ast.literal_eval(node))

        def several(nodes: list[ast.expr]) -> list[Expression]:
            spread = (self.values() if isinstance(n, ast.Starred) else [convert(n)] for n in nodes)
            return [value for values in spread for value in values]

        return convert(_parsed(template))


@cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body


class Entry(NamedTuple):
    signature: str
    """R's own parameters, as `signature` reads them. One that `to` does not use has no effect."""
    to: str | Callable[[Reading], Expression]
    """A function, or a template in Python's syntax such as `mean(x, skip_missing=na_rm)`.

    In a template, `*dots` is the arguments in `...`, and `dots` is them as one vector.
    """

    def read(self, reading: Reading) -> Expression:
        if not isinstance(self.to, str):
            return self.to(reading)
        if "dots" not in self.to and reading.dots:
            extra = reading.dots[0].name or reading.dots[0].node.span.text
            raise Unreadable(f"the argument {extra} of {reading.function}() is not supported")
        return reading.build(self.to)


def apply(function: str, /, *arguments: Expression, **options: Any) -> Apply:
    """Options that are constants stand as plain values."""
    plain = {
        name: option.value if isinstance(option, Fixed) and option.type is None else option
        for name, option in options.items()
    }
    return Apply(function, arguments, plain)


def texts(*values: str) -> Items:
    return Items(tuple(map(Fixed, values)))


def from_zero(position: Expression) -> Expression:
    """A position that counts from 1, or from the end when negative, as one that counts from 0."""
    if isinstance(position, Fixed) and isinstance(position.value, int | float):
        return Fixed(int(position.value) - (position.value > 0))
    return apply("subtract", position, apply("greater", position, Fixed(0)))


def same_as(template: str, signature: str, names: str) -> dict[str, Entry]:
    """Entries that differ only in their name, which stands for `{}` in the template."""
    return {name: Entry(signature, template.replace("{}", name)) for name in names.split()}
