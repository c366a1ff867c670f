"""Looking at the script's variables without running anything: no promise, no active binding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from unwrangle.r_support.worker import api, bindings
from unwrangle.r_support.worker.api import Sexp, rlib
from unwrangle.r_support.worker.bindings import Binding, Promise, is_pending

Need = dict[str, Any]
"""A variable, a path or a nested tap, as instrument.py describes it."""

FUNCTIONS = (api.CLOSURE, api.BUILTIN, api.SPECIAL)
LONGEST_LIST = 1000


def find(name: str, environment: Sexp, *, function: bool = False) -> Binding:
    symbol = api.symbol(name or " ")
    while environment != rlib.R_EmptyEnv:
        if bindings.is_bound(environment, symbol):
            found = bindings.binding(environment, symbol)
            if not function or (is_value(found) and api.type_of(found) in FUNCTIONS):
                return found
        environment = api.parent_of(environment)
    return None


def is_value(found: Binding) -> bool:
    return found is not None and not is_pending(found)


def foresee(found: Binding) -> Binding:
    """What a promise will give, if its code is only the name of a variable."""
    for _ in range(100):  # a default such as `x = x` names itself
        if not isinstance(found, Promise) or api.type_of(found.code) != api.SYMBOL:
            break
        found = find(api.name_of(found.code), found.environment)
    return found


def follow(path: Need, environment: Sexp, stop: Callable[[Sexp], bool]) -> list[Binding]:
    """The value of the variable and of each part along the path, as far as they can be seen.

    The last may be yet to be evaluated.
    """
    start = environment
    if path["package"]:
        start = api.call("package_place", path["package"], path["name"]).value
        if start == rlib.R_NilValue:
            return []
    elif path.get("outer") and environment != rlib.R_GlobalEnv:
        start = api.parent_of(environment)
    value = find(path["name"], start, function=path.get("called", False) and not path["subscripts"])
    values: list[Binding] = []
    for subscript in path["subscripts"]:
        if not is_value(value) or stop(value):
            break
        values.append(value)
        if isinstance(subscript, dict):
            subscript = _key(find(subscript["name"], environment))
        value = _part(value, subscript)
    return values if value is None else [*values, value]


def value_at(path: Need, environment: Sexp) -> Sexp | None:
    values = follow(path, environment, lambda _: False)
    return values[-1] if len(values) > len(path["subscripts"]) and is_value(values[-1]) else None


def _key(value: Binding) -> str | float | None:
    if not is_value(value) or api.type_of(value) not in (api.CHARACTER, api.INTEGER, api.DOUBLE):
        return None
    if api.length(value) != 1:
        return None
    if api.type_of(value) == api.CHARACTER:
        return api.strings(value)[0]
    read = rlib.INTEGER_ELT if api.type_of(value) == api.INTEGER else rlib.REAL_ELT
    return float(read(value, 0))


def _part(whole: Sexp, key: str | float | None) -> Binding:
    if api.type_of(whole) == api.ENVIRONMENT and key and isinstance(key, str):
        return bindings.binding(whole, api.symbol(key))
    if api.type_of(whole) != api.LIST or key is None:
        return None
    if isinstance(key, str):
        names = api.names(whole)
        key = names.index(key) + 1 if key in names else 0
    return rlib.VECTOR_ELT(whole, int(key) - 1) if 1 <= key <= api.length(whole) else None


def variables(environment: Sexp) -> Iterator[tuple[str, Sexp]]:
    names = api.call("variable_names", environment)
    for name in api.strings(names.value, "surrogateescape"):
        if (value := bindings.value(environment, api.symbol(name))) is not None:
            yield name, value


def reachable(environments: list[Sexp]) -> Iterator[Sexp]:
    """The values of the variables in these environments, and what their lists hold."""
    seen = {rlib.R_EmptyEnv, rlib.R_BaseNamespace, api.parent_of(rlib.R_GlobalEnv)}
    for environment in (rlib.R_GlobalEnv, *environments):
        while environment not in seen:
            seen.add(environment)
            for _, value in variables(environment):
                yield value
                if api.type_of(value) == api.LIST and not api.is_object(value):
                    yield from api.items(value) if api.length(value) <= LONGEST_LIST else ()
            environment = api.parent_of(environment)
