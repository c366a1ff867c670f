"""R's C interface, through rpy2's declarations of it.

Nothing else of rpy2 is used. Its other modules each fit only some releases of R, and would take
over R's console, signals and start-up, which the script has to find as Rscript leaves them.

Every entry point here is documented in "Writing R Extensions", or is the older name of one that is.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from _rinterface_cffi_abi import ffi

__all__ = ["ffi", "rlib"]

Sexp = Any
"""A pointer to an R object. Pointers compare and hash by address."""

NULL, SYMBOL, PAIRLIST, CLOSURE, ENVIRONMENT, PROMISE, CALL, SPECIAL, BUILTIN = range(9)
LOGICAL, INTEGER, DOUBLE, CHARACTER, DOTS, LIST, RAW = 10, 13, 14, 16, 17, 19, 24
_WIDTHS = {LOGICAL: 4, INTEGER: 4, DOUBLE: 8, CHARACTER: 8, LIST: 8, RAW: 1}
_BIT_FOR_BIT = 1 | 2 | 16
_MEANINGFUL_ATTRIBUTES = ("class", "levels", "tzone", "units", "dim")

_path = os.path.join(
    os.environ["R_HOME"],
    "lib" + os.environ.get("R_ARCH", ""),
    "libR.dylib" if sys.platform == "darwin" else "libR.so",
)
_library, rlib = ctypes.CDLL(_path), ffi.dlopen(_path)


def entry_point(signature: str, *names: str) -> Any:
    """The first of these C functions that this R has, or None."""
    for name in names:
        if function := getattr(_library, name, None):
            return ffi.cast(signature, ctypes.cast(function, ctypes.c_void_p).value)
    return None


def _required(signature: str, name: str) -> Any:
    if not (function := entry_point(signature, name)):
        raise LookupError(name)
    return function


def _accessor(in_r: str, *names: str) -> Callable[[Sexp], Sexp]:
    """The C function is many times quicker than the R function, but R 4.5 renamed most of them."""
    return entry_point("SEXP(*)(SEXP)", *names) or (lambda whole: call(in_r, whole).value)


type_of = _required("int(*)(SEXP)", "TYPEOF")
is_object = _required("int(*)(SEXP)", "Rf_isObject")
inherits = _required("int(*)(SEXP, char *)", "Rf_inherits")
is_matrix = _required("int(*)(SEXP)", "Rf_isMatrix")
shallow_copy = _required("SEXP(*)(SEXP)", "Rf_shallow_duplicate")
option = _required("SEXP(*)(SEXP)", "Rf_GetOption1")
new_environment = _required("SEXP(*)(SEXP, int, int)", "R_NewEnv")
_protect_with_index = _required("void(*)(SEXP, int *)", "R_ProtectWithIndex")
_index = ffi.new("int *")
_data = _required("char *(*)(SEXP)", "DATAPTR_RO")
_identical = _required("int(*)(SEXP, SEXP, int)", "R_compute_identical")
_function_pointer = _required("SEXP(*)(void *, SEXP, SEXP)", "R_MakeExternalPtrFn")

formals = _accessor("formals", "R_ClosureFormals", "FORMALS")
body = _accessor("body", "R_ClosureExpr")
environment_of = _accessor("environment", "R_ClosureEnv", "CLOENV")
parent_of = _accessor("parent.env", "R_ParentEnv", "ENCLOS")

_keep_alive: list[Any] = []

length, car, cdr = rlib.Rf_xlength, rlib.CAR, rlib.CDR


class RError(Exception):
    """One of our own R functions failed."""

    def __init__(self, message: str, function: str = "") -> None:
        super().__init__(f"{function}: {message}" if function else message)
        self.message = message


def start(arguments: list[str], scratch: str) -> None:
    """Start R, with its temporary folder inside ours, so that it goes even if R is killed."""
    words = [os.path.join(os.environ["R_HOME"], "bin", "exec", "R"), *arguments]
    _keep_alive.extend(ffi.new("char[]", os.fsencode(word)) for word in words)
    usual, os.environ["TMPDIR"] = os.environ.get("TMPDIR"), scratch
    rlib.Rf_initialize_R(len(words), _keep_alive[-len(words) :])
    rlib.setup_Rmainloop()
    del os.environ["TMPDIR"]
    if usual is not None:
        os.environ["TMPDIR"] = usual


def symbol(name: str) -> Sexp:
    return rlib.Rf_install(name.encode(errors="surrogateescape"))


def depth() -> int:
    """How deep R is in its evaluation, by the height of its protection stack."""
    _protect_with_index(rlib.R_NilValue, _index)
    rlib.Rf_unprotect(1)
    return int(_index[0])


def attribute(value: Sexp, name: str) -> Sexp:
    return rlib.Rf_getAttrib(value, symbol(name))


def is_true(flag: Kept) -> bool:
    return bool(rlib.LOGICAL_ELT(flag.value, 0) == 1)


def identical(first: Sexp, second: Sexp) -> bool:
    return bool(_identical(first, second, _BIT_FOR_BIT))


def same_bytes(first: Sexp, second: Sexp) -> bool:
    """Far quicker than `identical`, but it makes R write out a compact or lazy vector."""
    if (kind := type_of(first)) not in _WIDTHS or kind != type_of(second):
        return identical(first, second)
    if is_plain(first) and is_plain(second):
        return bool(memory(first) == memory(second))
    return memory(first) == memory(second) and all(
        identical(attribute(first, name), attribute(second, name))
        for name in _MEANINGFUL_ATTRIBUTES
    )


def is_plain(vector: Sexp) -> bool:
    """Whether it has no attribute that changes what its elements mean."""
    return not is_object(vector) and rlib.Rf_getAttrib(vector, rlib.R_DimSymbol) == rlib.R_NilValue


def memory(vector: Sexp) -> Any:
    """A vector's bytes, not copied. Those of strings and lists are the addresses of the items."""
    size = length(vector) * _WIDTHS[type_of(vector)]
    return ffi.buffer(_data(vector), size) if size else b""


def items(values: Sexp) -> list[Sexp]:
    return [rlib.VECTOR_ELT(values, position) for position in range(length(values))]


def fields(values: Sexp) -> dict[str, Sexp]:
    """The items of a named list, other than NULL."""
    named = zip(names(values), items(values), strict=True)
    return {name: value for name, value in named if type_of(value) != NULL}


def text(characters: Sexp, errors: str = "backslashreplace") -> str:
    """One string. Unmarked text is taken for UTF-8, as it mostly is even in the C locale."""
    latin = rlib.Rf_getCharCE(characters) == rlib.CE_LATIN1
    return str(ffi.string(rlib.R_CHAR(characters)).decode("cp1252" if latin else "utf-8", errors))


def strings(vector: Sexp, errors: str = "backslashreplace") -> list[str]:
    if type_of(vector) != CHARACTER:
        return []
    return [text(rlib.STRING_ELT(vector, position), errors) for position in range(length(vector))]


def names(value: Sexp) -> list[str]:
    return strings(attribute(value, "names"))


def name_of(value: Sexp) -> str:
    return text(rlib.PRINTNAME(value))


class Kept:
    """Keeps an R object from the garbage collector, and from being modified in place."""

    __slots__ = ("_slot", "value")
    _store: Sexp = None
    _free: list[int] = []  # noqa: RUF012

    def __init__(self, value: Sexp) -> None:
        if not Kept._free:
            rlib.Rf_protect(value)
            Kept._grow()
            rlib.Rf_unprotect(1)
        self.value, self._slot = value, Kept._free.pop()
        rlib.SET_VECTOR_ELT(Kept._store, self._slot, value)

    def __del__(self) -> None:
        rlib.SET_VECTOR_ELT(Kept._store, self._slot, rlib.R_NilValue)
        Kept._free.append(self._slot)

    @staticmethod
    def _grow() -> None:
        old = Kept._store
        size = 0 if old is None else length(old)
        new = rlib.Rf_allocVector(LIST, 2 * size + 1024)
        rlib.R_PreserveObject(new)
        for slot in range(size):
            rlib.SET_VECTOR_ELT(new, slot, rlib.VECTOR_ELT(old, slot))
            rlib.SET_VECTOR_ELT(old, slot, rlib.R_NilValue)
        Kept._store = new
        Kept._free += range(size, length(new))


def to_r(value: Any) -> Sexp:
    """A string, a flag, a number or None as an R object. R objects stay as they are."""
    if isinstance(value, Kept):
        return value.value
    if isinstance(value, str):
        return rlib.Rf_mkString(value.encode(errors="surrogateescape"))
    if isinstance(value, bool):
        return rlib.Rf_ScalarLogical(value)
    if isinstance(value, int | float):
        return rlib.Rf_ScalarReal(value)
    return rlib.R_NilValue if value is None else value


def define(environment: Sexp, name: str, value: Any) -> None:
    kept = Kept(to_r(value))
    rlib.Rf_defineVar(symbol(name), kept.value, environment)


def _evaluate(function: Sexp, *arguments: Sexp) -> Kept:
    """Call a function at a top level of its own, where none of the script's handlers is set."""
    build = getattr(rlib, f"Rf_lang{len(arguments) + 1}")
    expression, failed = Kept(build(function, *arguments)), ffi.new("int *")
    result = rlib.R_tryEval(expression.value, rlib.R_BaseEnv, failed)
    if failed[0]:
        raise RError("R was interrupted")
    return Kept(result)


_ours: list[Kept] = []


def load(*names: str) -> Sexp:
    """Define the functions of these R files beside this one, and give their environment."""
    if not _ours:
        _ours.append(_evaluate(symbol("new.env"), to_r(True), rlib.R_BaseEnv))
    for name in names:
        path = Kept(to_r(os.path.join(os.path.dirname(__file__), name)))
        code = _evaluate(symbol("parse"), path.value)
        _evaluate(symbol("eval"), code.value, _ours[0].value)
    return _ours[0].value


def call(name: str, *arguments: Any) -> Kept:
    """The result of one of our own R functions."""
    given = Kept(rlib.Rf_allocVector(LIST, len(arguments) + 1))
    for position, argument in enumerate((name, *arguments)):
        rlib.SET_VECTOR_ELT(given.value, position, to_r(argument))
    result = call_unguarded("guarded", given.value)
    if inherits(result.value, b"unwrangle_fault"):
        raise RError(strings(result.value)[0], name)
    return result


def call_for_strings(name: str, *arguments: Any) -> list[str]:
    result = call(name, *arguments)
    return strings(result.value)


def call_unguarded(name: str, *arguments: Sexp) -> Kept:
    """Far quicker than `call`, for a function that cannot fail. R evaluates the arguments."""
    return _evaluate(rlib.Rf_eval(symbol(name), _ours[0].value), *arguments)


def expose(name: str, function: Callable[[Sexp, Sexp], Sexp]) -> Sexp:
    """Let our R code call `.External2(name, ...)`, which adds no frame to the script's stack.

    The function takes the arguments as a pairlist, and the environment of the call.
    """
    callback = ffi.callback(
        "SEXP(SEXP, SEXP, SEXP, SEXP)",
        lambda _call, _operator, arguments, where: function(cdr(arguments), where),
        error=rlib.R_NilValue,
    )
    _keep_alive.append(callback)
    entry = _function_pointer(callback, symbol("native symbol"), rlib.R_NilValue)
    define(load(), name, entry)
    return entry


def unpack(pairs: Sexp) -> Iterator[Sexp]:
    while pairs != rlib.R_NilValue:
        yield car(pairs)
        pairs = cdr(pairs)


def replace_parts(arguments: Sexp, _: Sexp) -> Sexp:
    """Make a call, in place, the same as another."""
    old, new = unpack(arguments)
    rlib.SETCAR(old, car(new))
    rlib.SETCDR(old, cdr(new))
    return rlib.R_NilValue
