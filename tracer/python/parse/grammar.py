"""libcst's parser, without the rest of libcst.

Importing the package builds some 150 dataclasses, which takes a third as long as a whole small
script runs. The parser itself is a compiled module that asks `libcst` for a class for each node,
so for the length of a parse a module of plain classes answers in its place.
"""

from __future__ import annotations

import sys
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from threading import Lock
from types import ModuleType, SimpleNamespace
from typing import Any

from unwrangle.core.errors import Refusal


class Concrete(SimpleNamespace):
    """A node of the kind that its class is named for, with the fields that libcst documents."""

    def __getattr__(self, absent: str) -> Any:
        return None

    @property
    def kind(self) -> str:
        return type(self).__name__


class _Classes(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, type(name, (Concrete,), {}))
        return getattr(self, name)

    @staticmethod
    def ParserSyntaxError(message: str, *, raw_line: int, raw_column: int, **_: Any) -> Exception:
        return SyntaxError("libcst cannot read this syntax", ("", raw_line, raw_column + 1, ""))


_CLASSES = _Classes("libcst")
_PARSING = Lock()


def parse_module(text: str) -> Concrete:
    """Raises `SyntaxError`."""
    with _PARSING:
        parser, real = _parser(), sys.modules.get("libcst")
        sys.modules["libcst"] = _CLASSES
        try:
            module: Concrete = parser.parse_module(text, "utf-8")
        finally:
            del sys.modules["libcst"]
            if real:
                sys.modules["libcst"] = real
    return module


@cache
def _parser() -> Any:
    if "libcst.native" not in sys.modules:
        package = find_spec("libcst")
        found = package and PathFinder.find_spec(
            "libcst.native", package.submodule_search_locations
        )
        if not found or not found.loader:
            raise Refusal("Reading Python needs libcst. Install it with `pip install libcst`.")
        sys.modules[found.name] = module_from_spec(found)
        found.loader.exec_module(sys.modules[found.name])
    return sys.modules["libcst.native"]
