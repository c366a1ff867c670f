"""What a name is bound to in one environment, seen without running anything.

R has had an API for this since 4.6 ("Writing R Extensions", "Working with variable bindings").
Earlier releases have only the private accessors of promises, which later ones are dropping.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Sexp, rlib


class Promise(NamedTuple):
    """An argument that has not been evaluated."""

    code: Sexp
    environment: Sexp
    home: Sexp = None
    """The environment in which it is bound, unless it is one of the dots."""
    symbol: Sexp = None


class Dots(NamedTuple):
    """The arguments in `...`, each with its name or an empty one."""

    arguments: list[tuple[str, Sexp | Promise]]


Binding = Sexp | Promise | Dots | None
"""None stands for a missing argument, an active binding, or no binding."""

_DOTS = api.symbol("...")
_VALUE, _DELAYED, _FORCED = 1, 3, 4  # R_BindingType_t
_MISSING_DOT, _DELAYED_DOT = 1, 2  # R_DotType_t

_binding_type = api.entry_point("int(*)(SEXP, SEXP)", "R_GetBindingType")
_get = api.entry_point("SEXP(*)(SEXP, SEXP, int)", "R_getVar")
_delayed_code = api.entry_point("SEXP(*)(SEXP, SEXP)", "R_DelayedBindingExpression")
_delayed_environment = api.entry_point("SEXP(*)(SEXP, SEXP)", "R_DelayedBindingEnvironment")

_dots_length = api.entry_point("int(*)(SEXP)", "R_DotsLength")
_dots_names = api.entry_point("SEXP(*)(SEXP)", "R_DotsNames")
_dot_type = api.entry_point("int(*)(int, SEXP)", "R_GetDotType")
_dot = api.entry_point("SEXP(*)(int, SEXP)", "R_DotsElt")
_dot_code = api.entry_point("SEXP(*)(int, SEXP)", "R_DotDelayedExpression")
_dot_environment = api.entry_point("SEXP(*)(int, SEXP)", "R_DotDelayedEnvironment")

_exists = api.entry_point("int(*)(SEXP, SEXP)", "R_existsVarInFrame")
_is_active = api.entry_point("int(*)(SEXP, SEXP)", "R_BindingIsActive")
_find = api.entry_point("SEXP(*)(SEXP, SEXP)", "Rf_findVarInFrame")
_promise_value = api.entry_point("SEXP(*)(SEXP)", "PRVALUE")
_promise_code = api.entry_point("SEXP(*)(SEXP)", "R_PromiseExpr")
_promise_environment = api.entry_point("SEXP(*)(SEXP)", "PRENV")


def _public_variable(symbol: Sexp, environment: Sexp) -> Binding:
    kind = _binding_type(symbol, environment)
    if kind in (_VALUE, _FORCED):
        return _given(_get(symbol, environment, False))
    if kind != _DELAYED:
        return None
    code = _delayed_code(symbol, environment)
    return _delayed(code, _delayed_environment(symbol, environment), environment, symbol)


def _public_dots(environment: Sexp) -> Iterator[tuple[str, Binding]]:
    count, names = _dots_length(environment), api.strings(_dots_names(environment))
    for at, name in enumerate(names or [""] * count):
        if (kind := _dot_type(at + 1, environment)) == _DELAYED_DOT:
            code = _dot_code(at + 1, environment)
            yield name, _delayed(code, _dot_environment(at + 1, environment))
        elif kind != _MISSING_DOT:
            yield name, _given(_dot(at + 1, environment))


def _private_variable(symbol: Sexp, environment: Sexp) -> Binding:
    if not _exists(environment, symbol) or _is_active(symbol, environment):
        return None
    return _unwrapped(_find(environment, symbol), environment, symbol)


def _private_dots(environment: Sexp) -> Iterator[tuple[str, Binding]]:
    dots = _find(environment, _DOTS)
    while api.type_of(dots) in (api.DOTS, api.PAIRLIST):
        tag = rlib.TAG(dots)
        yield "" if tag == rlib.R_NilValue else api.name_of(tag), _unwrapped(api.car(dots))
        dots = api.cdr(dots)


def _unwrapped(value: Sexp, home: Sexp = None, symbol: Sexp = None) -> Binding:
    while api.type_of(value) == api.PROMISE:
        if (result := _promise_value(value)) != rlib.R_UnboundValue:
            return _given(result)
        code = _promise_code(value)
        if api.type_of(code) != api.PROMISE:  # handing on `...` wraps one promise in another
            return _delayed(code, _promise_environment(value), home, symbol)
        value = code
    return _given(value)


def _given(value: Sexp) -> Sexp | None:
    return None if value == rlib.R_MissingArg else value


def _delayed(code: Sexp, environment: Sexp, home: Sexp = None, symbol: Sexp = None) -> Binding:
    if api.type_of(code) not in (api.SYMBOL, api.CALL):  # a constant is its own value
        return code
    return Promise(code, environment, home, symbol)


def _nothing(*_: Sexp) -> None:
    return None


_has_public = all((_binding_type, _get, _delayed_code, _delayed_environment))
_has_public_dots = all((_dots_length, _dots_names, _dot_type, _dot, _dot_code, _dot_environment))
_has_private = all(
    (_exists, _is_active, _find, _promise_value, _promise_code, _promise_environment)
)
SEES_VARIABLES = _has_public or _has_private
SEES_DOTS = _has_public_dots or _has_private

is_bound: Callable[[Sexp, Sexp], object] = _nothing
_variable: Callable[[Sexp, Sexp], Binding] = _nothing
if _has_public:
    is_bound, _variable = lambda home, symbol: _binding_type(symbol, home), _public_variable
elif _has_private:
    is_bound, _variable = _exists, _private_variable


def binding(environment: Sexp, symbol: Sexp) -> Binding:
    if symbol != _DOTS:
        return _variable(symbol, environment)
    if not SEES_DOTS or not is_bound(environment, symbol):
        return None
    listed = (_public_dots if _has_public_dots else _private_dots)(environment)
    arguments = [(name, value) for name, value in listed if value is not None]
    return Dots(arguments) if arguments else None


def value(environment: Sexp, symbol: Sexp) -> Sexp | None:
    """The variable's value, if it has one yet."""
    found = None if symbol == _DOTS else _variable(symbol, environment)
    return None if type(found) is Promise else found


def is_pending(found: Binding) -> bool:
    return isinstance(found, tuple)


def share(promise: Promise, environment: Sexp) -> None:
    """Bind the very same promise there too, so that it can be followed when its name is reused."""
    name = api.Kept(rlib.Rf_ScalarString(rlib.PRINTNAME(promise.symbol)))
    api.call_unguarded("share_binding", promise.home, name.value, environment)
