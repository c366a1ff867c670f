"""Tables of entries, each a function with the signature of the pandas call that it reads.

A parameter's annotation says what it is given. `Operand`, or none, is the argument as it was read;
`View`, `Computed` and `Callee` insist on that kind; `Ignored` has no bearing on the result;
`DefaultOnly` is understood only at its default. Any other parameter is given a plain constant.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias, TypeVar

from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.operands import (
    Operand,
    as_computed,
    constant,
    is_constant,
    not_constant,
)

Ignored: TypeAlias = object
DefaultOnly: TypeAlias = object
Entry = Callable[..., Operand]
E = TypeVar("E", bound=Entry)


class Entries(dict[str, Entry]):
    def __call__(self, *names: str) -> Callable[[E], E]:
        """Enter a function under these names, or under its own."""

        def enter(entry: E) -> E:
            self.update(dict.fromkeys(names or (entry.__name__,), entry))
            return entry

        return enter

    def read(
        self, name: str, arguments: Sequence[Operand], options: Mapping[str, Operand]
    ) -> Operand:
        if name not in self:
            raise Unreadable(f"{name} is not a known function")
        return read_call(name, self[name], arguments, options)


METHODS = Entries()
"""The methods of a DataFrame or a Series."""
GROUP_METHODS = Entries()
LIBRARY = Entries()
"""Functions, by qualified name: `pandas.concat`, `builtins.len`."""

_signature = cache(inspect.signature)


def read_call(
    name: str, entry: Entry, arguments: Sequence[Operand], options: Mapping[str, Operand]
) -> Operand:
    signature = _signature(entry)
    try:
        bound = signature.bind(*arguments, **options)
    except TypeError:
        unknown = [option for option in options if option not in signature.parameters]
        what = f"the argument {unknown[0]}" if unknown else "this form"
        raise Unreadable(f"{what} of {name} is not understood") from None
    for key, value in bound.arguments.items():
        bound.arguments[key] = _given(name, signature.parameters[key], value)
    return entry(*bound.args, **bound.kwargs)


def _given(name: str, parameter: inspect.Parameter, value: Operand) -> Any:
    wanted = parameter.annotation
    if wanted in (parameter.empty, "Operand", "Ignored"):
        return value
    if wanted == "Computed":
        return as_computed(value)
    if wanted == "DefaultOnly":
        if not is_constant(value) or constant(value) != parameter.default:
            raise Unreadable(f"the argument {parameter.name} of {name} is not understood")
        return value
    if wanted in ("View", "Callee", "Window", "ColumnIndex"):
        if type(value).__name__ != wanted:
            raise not_constant(value)
        return value
    return constant(value)


def along_columns(axis: object) -> bool:
    return axis in (1, "columns")
