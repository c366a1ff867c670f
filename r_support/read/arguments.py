"""The arguments of a call, as the readers of functions and of verbs both take them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TypeVar

from unwrangle.core.event import Scalar
from unwrangle.core.syntax import Argument, Node, bare
from unwrangle.plan.expression import Expression, Fixed, Items
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.nodes import is_null
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.signature import match_arguments, partial_matches

MISSING = Fixed(None)
NULL = Items(())
Choice = TypeVar("Choice")
Meaning = TypeVar("Meaning")


class Arguments(ABC):
    """A call whose arguments are matched to the function's parameters."""

    def __init__(self, name: str, parameters: str, arguments: Iterable[Argument]) -> None:
        self.name = name
        self.given, self.passed_on, self.defaults = match_arguments(name, parameters, arguments)

    @abstractmethod
    def mask_of(self, node: Node) -> Mask:
        """The mask in which R evaluates this argument."""

    def written(self, parameter: str) -> Node:
        if parameter not in self.given:
            raise Unreadable(f"{self.name}() needs its argument {parameter}")
        return self.given[parameter]

    def node_of(self, parameter: str) -> Node:
        return bare(self.written(parameter))

    def has(self, parameter: str) -> bool:
        """Whether it was given, and not written as `NULL`."""
        return parameter in self.given and not is_null(self.given[parameter])

    def has_value(self, parameter: str) -> bool:
        """Whether it was given, and comes to neither `NULL` nor `NA`."""
        value = self.value(parameter) if parameter in self.given else MISSING
        return not (isinstance(value, Fixed) and value.value is None)

    def value(self, parameter: str) -> Expression:
        """The argument or its default. For a parameter that has one, `NULL` is a missing value."""
        if parameter not in self.given and parameter in self.defaults:
            return Fixed(self.defaults[parameter])
        node = self.written(parameter)
        value = self.mask_of(node).read(node)
        return MISSING if parameter in self.defaults and value == NULL else value

    def optional(self, parameter: str) -> Expression | None:
        return self.value(parameter) if self.has(parameter) else None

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

    def integer(self, parameter: str) -> int:
        if isinstance(value := self.constant(parameter), int | float):
            return int(value)
        raise Unreadable(f"the argument {parameter} of {self.name}() must be a number")

    def choice(self, parameter: str, meanings: Mapping[Choice, Meaning]) -> Meaning:
        """What a constant stands for. It must be spelt in full, as for rlang's `arg_match`."""
        value = self.constant(parameter)
        for choice, meaning in meanings.items():
            if choice == value:
                return meaning
        raise Unreadable(f"{parameter} = {value!r} of {self.name}() is not supported")

    def match_arg(self, parameter: str, meanings: Mapping[Choice, Meaning]) -> Meaning:
        """As `choice`, but the start of a word will do if it is unambiguous, as for `match.arg`."""
        if isinstance(start := self.constant(parameter), str):
            words = {str(word): meanings[word] for word in meanings if isinstance(word, str)}
            fitting = [words[word] for word in partial_matches(start, words)]
            if fitting and all(meaning == fitting[0] for meaning in fitting):
                return fitting[0]
        return self.choice(parameter, meanings)

    def refuse(self, what: str) -> Unreadable:
        return Unreadable(f"{self.name}() {what} is not supported")
