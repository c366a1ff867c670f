"""Looking at the script's variables without running anything: no promise, no active binding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Sexp, rlib

Need = dict[str, Any]
"""A variable, a path or a nested tap, as instrument.py describes it."""

FUNCTIONS = (api.CLOSURE, api.BUILTIN, api.SPECIAL)
_LONGEST_LIST = 1000


def bound(environment: Sexp, symbol: Sexp) -> Sexp | None:
    """The value in this very environment. A promise that has not been forced stays a promise."""
    if not api.is_bound(environment, symbol) or api.is_active(symbol, environment):
        return None
    return forced(rlib.Rf_findVarInFrame(environment, symbol))


def forced(value: Sexp) -> Sexp | None:
    while api.type_of(value) == api.PROMISE:
        if (result := api.promise_value(value)) == rlib.R_UnboundValue:
            code = api.promise_code(value)
            if api.type_of(code) in (api.SYMBOL, api.CALL):
                return value
            result = code
        value = result
    return None if value in (rlib.R_MissingArg, rlib.R_UnboundValue) else value


def find(name: str, environment: Sexp, *, function: bool = False) -> Sexp | None:
    symbol = api.symbol(name or " ")
    while environment != rlib.R_EmptyEnv:
        if api.is_bound(environment, symbol):
            value = bound(environment, symbol)
            if not function or (value is not None and api.type_of(value) in FUNCTIONS):
                return value
        environment = rlib.ENCLOS(environment)
    return None


def foresee(value: Sexp | None) -> Sexp | None:
    """What a promise will give, if its code is only the name of a variable."""
    for _ in range(100):  # a default such as `x = x` names itself
        if value is None or api.type_of(value) != api.PROMISE:
            break
        if api.type_of(code := api.promise_code(value)) != api.SYMBOL:
            break
        value = find(api.name_of(code), api.promise_environment(value))
    return value


def follow(path: Need, environment: Sexp, stop: Callable[[Sexp], bool]) -> list[Sexp]:
    """The value of the variable and of each part along the path, as far as they can be seen."""
    start = environment
    if path["package"]:
        start = api.call("package_place", path["package"], path["name"]).value
        if start == rlib.R_NilValue:
            return []
    elif path.get("outer") and environment != rlib.R_GlobalEnv:
        start = rlib.ENCLOS(environment)
    value = find(path["name"], start, function=path.get("called", False) and not path["subscripts"])
    values: list[Sexp] = []
    for subscript in path["subscripts"]:
        if value is None or stop(value):
            break
        values.append(value)
        if isinstance(subscript, dict):
            subscript = _key(find(subscript["name"], environment))
        value = _part(value, subscript)
    return values if value is None else [*values, value]


def value_at(path: Need, environment: Sexp) -> Sexp | None:
    values = follow(path, environment, lambda _: False)
    return values[-1] if len(values) > len(path["subscripts"]) else None


def _key(value: Sexp | None) -> str | float | None:
    if value is None or api.type_of(value) not in (api.CHARACTER, api.INTEGER, api.DOUBLE):
        return None
    if api.length(value) != 1:
        return None
    if api.type_of(value) == api.CHARACTER:
        return api.strings(value)[0]
    read = rlib.INTEGER_ELT if api.type_of(value) == api.INTEGER else rlib.REAL_ELT
    return float(read(value, 0))


def _part(whole: Sexp, key: str | float | None) -> Sexp | None:
    if api.type_of(whole) == api.ENVIRONMENT and key and isinstance(key, str):
        return bound(whole, api.symbol(key))
    if api.type_of(whole) != api.LIST or key is None:
        return None
    if isinstance(key, str):
        names = api.strings(api.attribute(whole, "names"))
        key = names.index(key) + 1 if key in names else 0
    return rlib.VECTOR_ELT(whole, int(key) - 1) if 1 <= key <= api.length(whole) else None


def variables(environment: Sexp) -> Iterator[tuple[str, Sexp]]:
    names = api.Kept(rlib.R_lsInternal(environment, 1))
    for name in api.strings(names.value, "surrogateescape"):
        if (value := bound(environment, api.symbol(name))) is not None:
            yield name, value


def reachable(environments: list[Sexp]) -> Iterator[Sexp]:
    """The values of the variables in these environments, and what their lists hold."""
    seen = {rlib.R_EmptyEnv, rlib.R_BaseNamespace, rlib.ENCLOS(rlib.R_GlobalEnv)}
    for environment in (rlib.R_GlobalEnv, *environments):
        while environment not in seen:
            seen.add(environment)
            for _, value in variables(environment):
                yield value
                if api.type_of(value) == api.LIST and not api.is_object(value):
                    yield from api.items(value) if api.length(value) <= _LONGEST_LIST else ()
            environment = rlib.ENCLOS(environment)
