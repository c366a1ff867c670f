"""R's own matching of arguments to parameters: by name, by the start of a name, by position."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from unwrangle.core.syntax import Argument, Node
from unwrangle.plan.scope import Unreadable

Default = bool | float | str | None
_PARAMETER = re.compile(r"(!?)([\w.]+)(?:=('[^']*'|[^,]+))?")
_WORDS: Mapping[str, Default] = {"TRUE": True, "FALSE": False, "NULL": None}


class UnfitArgument(Unreadable):
    """An argument that a function does not take, by its name or else its code."""

    def __init__(self, argument: str, function: str, problem: str = "is not supported") -> None:
        super().__init__(f"the argument {argument} of {function}() {problem}")
        self.argument = argument


class Signature(NamedTuple):
    names: tuple[str, ...]
    defaults: Mapping[str, Default]
    refused: frozenset[str]


class Matched(NamedTuple):
    given: dict[str, Node]
    """The arguments that were passed, by the full name of their parameter."""
    dots: tuple[Argument, ...]
    defaults: Mapping[str, Default]


@cache
def signature(text: str) -> Signature:
    """Reads `x, ..., sep=' ', na.rm=FALSE, !trim`.

    A parameter marked `!` holds its place, but a call that passes it is unreadable.
    """
    found = _PARAMETER.findall(text)
    defaults = {name: _default(value) for _, name, value in found if value}
    refused = frozenset(name for mark, name, _ in found if mark)
    return Signature(tuple(name for _, name, _ in found), defaults, refused)


def _default(text: str) -> Default:
    if text.startswith("'"):
        return text[1:-1]
    return _WORDS[text] if text in _WORDS else float(text)


def match_arguments(function: str, parameters: str, arguments: Iterable[Argument]) -> Matched:
    """Raises `Unreadable` for an argument that the function does not have, or that is refused."""
    names, defaults, refused = signature(parameters)
    given, dots = match_names(function, names, arguments)
    if unsupported := refused.intersection(given):
        raise UnfitArgument(min(unsupported), function)
    return Matched(given, dots, defaults)


def partial_matches(start: str, names: Collection[str]) -> list[str]:
    """The names that `start` may abbreviate. As in R's `pmatch`, an exact match beats the rest."""
    return [start] if start in names else [n for n in names if start and n.startswith(start)]


def match_names(
    function: str, names: tuple[str, ...], arguments: Iterable[Argument]
) -> tuple[dict[str, Node], tuple[Argument, ...]]:
    """The arguments by parameter, and those that go to `...`.

    Only the parameters before `...` can be abbreviated, or filled by position.
    """
    leading = names[: names.index("...")] if "..." in names else names
    arguments = tuple(arguments)
    exact = {argument.name for argument in arguments}
    unnamed = [name for name in leading if name not in exact]
    places: dict[str, Argument] = {}
    rest = []
    for argument in arguments:
        start = argument.name or ""
        fitting = [start] if start in names else partial_matches(start, unnamed)
        if not fitting:
            rest.append(argument)
        elif len(fitting) > 1 or fitting[0] in places:
            raise UnfitArgument(start, function, "is ambiguous")
        else:
            places[fitting[0]] = argument
    given = {name: passed.value for name, passed in places.items() if passed.value is not None}
    free = [name for name in leading if name not in given]
    dots = []
    for argument in rest:
        name = free.pop(0) if free and not argument.name else None
        if argument.value is None:
            continue
        if name:
            given[name] = argument.value
        elif "..." in names:
            dots.append(argument)
        else:
            raise UnfitArgument(argument.name or argument.span.text, function)
    return given, tuple(dots)
