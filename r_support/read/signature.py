"""R's own matching of arguments to parameters: by name, by the start of a name, by position."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from unwrangle.core.syntax import Argument, Node
from unwrangle.plan.scope import Unreadable

Default = bool | float | str | None
_PARAMETER = re.compile(r"(!?)([\w.]+)(?:=('[^']*'|[^,]+))?")
_WORDS: Mapping[str, Default] = {"TRUE": True, "FALSE": False, "NULL": None}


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
        raise Unreadable(f"the argument {min(unsupported)} of {function}() is not supported")
    return Matched(given, dots, defaults)


def match_names(
    function: str, names: tuple[str, ...], arguments: Iterable[Argument]
) -> tuple[dict[str, Node], tuple[Argument, ...]]:
    """The arguments by parameter, and those that go to `...`."""
    leading = names[: names.index("...")] if "..." in names else names
    places: dict[str, Argument] = {}
    inexact = []
    for argument in arguments:
        if argument.name in names and argument.name not in places:
            places[argument.name] = argument
        else:
            inexact.append(argument)
    rest = []
    for argument in inexact:
        start = argument.name
        fitting = [n for n in leading if start and n.startswith(start) and n not in places]
        if len(fitting) == 1:
            places[fitting[0]] = argument
        else:
            rest.append(argument)
    free = [name for name in leading if name not in places]
    dots = []
    for argument in rest:
        if not argument.name and free:
            places[free.pop(0)] = argument
        elif argument.value is None:
            continue
        elif "..." in names:
            dots.append(argument)
        else:
            which = argument.name or argument.span.text
            raise Unreadable(f"the argument {which} of {function}() is not supported")
    given = {name: passed.value for name, passed in places.items() if passed.value is not None}
    return given, tuple(dots)
