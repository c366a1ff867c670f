"""The source of the helpers that a port names, and of those that they need in turn."""

from __future__ import annotations

import ast
import re
import symtable
import sys
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from unwrangle.emit import runtime

_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "Path": "from pathlib import Path",
}
_OWN_IMPORT = re.compile(r"^ +from unwrangle\S* import .*\n+", re.MULTILINE)


class _Definition(NamedTuple):
    module: str
    line: int
    name: str
    source: str


class _Module(NamedTuple):
    definitions: dict[str, _Definition]
    imports: dict[str, str]
    """The statement that brings in each name from outside the runtime."""
    unreproducible: dict[str, tuple[str, str]]
    """The module and the name there of what it takes from the others."""


class Helpers(NamedTuple):
    imports: list[str]
    source: str
    names: set[str]
    """Every global name that they define or use."""


def global_names(source: str) -> set[str]:
    """The names that the code expects to find at the top level or among the builtins."""
    found, waiting = set(), [symtable.symtable(source, "port", "exec")]
    while waiting:
        waiting += (table := waiting.pop()).get_children()
        found |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return found


@cache
def _module(name: str) -> _Module:
    text = runtime.helper_files()[name].read_text("utf-8")
    lines, module = text.splitlines(), _Module({}, {}, {})
    for node in ast.parse(text).body:
        if isinstance(node, ast.ImportFrom | ast.Import):
            home = getattr(node, "module", None) or ""
            for alias in node.names:
                bound = alias.asname or alias.name.partition(".")[0]
                if home.startswith("unwrangle"):
                    module.unreproducible[bound] = home, alias.name
                else:
                    module.imports[bound] = (
                        f"from {home} " * bool(home) + f"import {ast.unparse(alias)}"
                    )
        elif not isinstance(node, ast.Expr):
            target = getattr(node, "targets", [getattr(node, "target", None)])[0]
            defined = getattr(node, "name", None) or ast.unparse(target)
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            source = _OWN_IMPORT.sub("", "\n".join(lines[first - 1 : node.end_lineno]))
            module.definitions[defined] = _Definition(name, first, defined, source)
    return module


@cache
def _depth(name: str) -> int:
    """A module comes after those that it imports, whose decorators it may use."""
    return 1 + max((_depth(home) for home, _ in _module(name).unreproducible.values()), default=0)


def _find(name: str, module: str | None) -> _Definition | None:
    if module and name in _module(module).definitions:
        return _module(module).definitions[name]
    if module and name in _module(module).unreproducible:
        return _find(*reversed(_module(module).unreproducible[name]))
    if (home := runtime.helper_modules().get(name)) and not (
        module and name in _module(module).imports
    ):
        return _module(home).definitions[name]
    return None


def import_of(name: str) -> str | None:
    return _IMPORTS.get(name) or (f"import {name}" if name in sys.stdlib_module_names else None)


def import_lines(imports: Iterable[str]) -> list[str]:
    """In the usual order: the standard library's, then the others."""
    plain, named = set(), dict[str, set[str]]()
    for line in imports:
        if line.startswith("from"):
            named.setdefault(line.split()[1], set()).add(line.partition(" import ")[2])
        else:
            plain.add(line)
    lines = [
        *sorted(plain),
        *(f"from {m} import {', '.join(sorted(named[m]))}" for m in sorted(named)),
    ]
    standard = [ln for ln in lines if ln.split()[1].partition(".")[0] in sys.stdlib_module_names]
    return [*standard, "", *(line for line in lines if line not in standard)]


def helpers_for(wanted: Iterable[str]) -> Helpers:
    uses: dict[_Definition, dict[str, _Definition]] = {}
    imports, names = set(), set(wanted)
    waiting = [found for name in sorted(names) if (found := _find(name, None))]
    called = {definition: definition.name for definition in waiting}
    while waiting:
        if (definition := waiting.pop()) in uses:
            continue
        uses[definition], module = {}, _module(definition.module)
        for name in sorted(global_names(definition.source)):
            names.add(name)
            if needed := _find(name, definition.module):
                uses[definition][name] = needed
                waiting.append(needed)
            elif name in module.imports:
                imports.add(module.imports[name])
    ordered = sorted(uses, key=lambda each: (_depth(each.module), each.module, each.line))
    for definition in ordered:  # two files may each have a private function of one name
        taken = definition.name in called.values()
        file = definition.module.rpartition(".")[2]
        called.setdefault(definition, f"{definition.name}_of_{file}" if taken else definition.name)
    sources = []
    for definition in ordered:
        source = definition.source
        for name, meant in {**uses[definition], definition.name: definition}.items():
            source = (
                source
                if called[meant] == name
                else re.sub(rf"(?<![\w.]){name}\b", called[meant], source)
            )
        sources.append(source)
    return Helpers(sorted(imports), "\n\n\n".join(sources), names | set(called.values()))
