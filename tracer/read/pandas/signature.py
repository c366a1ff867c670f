"""Tables of entries, each a function with the signature of the pandas call that it reads.

A parameter's annotation decides what it is given, and an argument that does not fit is unreadable:

- `Operand`, or no annotation: the argument as it was read.
- `Computed`: any value, as an expression. `Arg` is the same, but leaves a literal scalar as it is.
- `View`, `Callee` or another `Symbolic`: only an operand of that kind.
- `Ignored`: anything, since it has no bearing on the result's values.
- `DefaultOnly`: only the parameter's default.
- `Label` or `Labels`: constants that name columns, and remember the variable that gave them.
- Any other type: a plain constant of that type.
"""

from __future__ import annotations

import datetime
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

from unwrangle.plan.functions.entry import Arg
from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.computing import as_arg, as_computed
from unwrangle.tracer.read.pandas.operands import (
    Computed,
    Label,
    Labels,
    Operand,
    Symbolic,
    as_container,
    as_label,
    as_labels,
    constant,
    is_constant,
    not_constant,
)

Ignored: TypeAlias = Annotated[Operand, "ignored"]
DefaultOnly: TypeAlias = Annotated[Operand, "default only"]
NOT_GIVEN = Symbolic()
"""The default of a parameter for which None means something."""
Axis: TypeAlias = int | str | None
Frequency: TypeAlias = str | datetime.timedelta
R = TypeVar("R", bound=Operand)
E = TypeVar("E", bound=Callable[..., Any])


class Entries(dict[str, Callable[..., R]]):
    def __call__(self, *names: str) -> Callable[[E], E]:
        """Enter a function under these names, or under its own."""

        def enter(entry: E) -> E:
            self.update(dict.fromkeys(names or (entry.__name__,), entry))
            return entry

        return enter

    def read(self, name: str, /, *arguments: Operand, **options: Operand) -> R:
        if name not in self:
            raise Unreadable(f"{name} is not a known function")
        return read_call(name, self[name], arguments, options)


METHODS = Entries[Operand]()
"""The methods of a DataFrame or a Series."""
GROUP_METHODS = Entries[Operand]()
LIBRARY = Entries[Operand]()
"""Functions, by qualified name: `pandas.concat`, `builtins.len`."""


@cache
def _signature(entry: Callable[..., Operand]) -> inspect.Signature:
    return inspect.signature(entry, eval_str=True)


def read_call(
    name: str, entry: Callable[..., R], arguments: Sequence[Operand], options: Mapping[str, Operand]
) -> R:
    signature = _signature(entry)
    try:
        bound = signature.bind(*arguments, **options)
    except TypeError:
        unknown = [option for option in options if option not in signature.parameters]
        what = f"the argument {unknown[0]}" if unknown else "this form"
        raise Unreadable(f"{what} of {name} is not understood") from None
    for key, value in bound.arguments.items():
        bound.arguments[key] = _argument(name, signature.parameters[key], value)
    return entry(*bound.args, **bound.kwargs)


def _argument(name: str, parameter: inspect.Parameter, value: Operand) -> Operand:
    wanted = parameter.annotation
    if wanted in (parameter.empty, Operand, Ignored):
        return value
    if wanted is Computed:
        return as_computed(value)
    if wanted == Arg:
        return as_arg(value)
    if wanted is bool:
        return bool(constant(value))
    if wanted == DefaultOnly:
        fits = is_constant(value) and constant(value) == parameter.default
    elif isinstance(value, Symbolic) and _is_of_type(value, wanted):
        return value
    elif isinstance(wanted, type) and issubclass(wanted, Symbolic):
        raise not_constant(value)
    else:
        value = _labels(value) if wanted in (Label, Labels) else constant(value)
        fits = _is_of_type(value, wanted)
    if not fits:
        raise Unreadable(f"the argument {parameter.name} of {name} is not understood")
    return value


def _labels(value: Operand) -> Labels:
    return as_labels(value) if isinstance(as_container(value), list) else as_label(value)


def _is_of_type(value: object, wanted: object) -> bool:
    """Of a container, only its own class is tested. An int will do for a flag or a float."""
    origin = get_origin(wanted) or wanted
    if origin in (Union, UnionType):
        return any(_is_of_type(value, member) for member in get_args(wanted))
    if origin is Literal:
        return value in get_args(wanted)
    if origin in (bool, float) and isinstance(value, int):
        return True
    return isinstance(origin, type) and isinstance(value, origin)


def along_columns(axis: Operand) -> bool:
    return axis in (1, "columns")
