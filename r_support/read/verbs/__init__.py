"""R's functions on tables, as operations. Each file enters one family into the table of verbs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module

from unwrangle.core.event import OwnFunction, Unseen
from unwrangle.core.syntax import Assignment, Attribute, Block, Call, Index, Name, Node, Pipe, bare
from unwrangle.plan.operation import Operation, Plan, Same
from unwrangle.plan.scope import Scope, Unreadable
from unwrangle.r_support.pipes import as_calls
from unwrangle.r_support.read.source import Source
from unwrangle.r_support.read.verbs.entry import ENTRIES, Entry, Verb

_FAMILIES = (
    "dplyr_columns", "dplyr_rows", "dplyr_groups", "dplyr_scoped", "dplyr_joins", "tidyr_pivots",
    "tidyr_text", "tidyr_missing", "tibble", "base_tables", "base_rows", "base_combining",
    "base_assignment", "some_rows", "stacks", "base_summaries", "data_table_functions", "casting",
    "tidyr_nesting", "base_matrices", "janitor", "plyr", "files",
)  # fmt: skip


@cache
def _entries() -> dict[str, list[Entry]]:
    for family in _FAMILIES:
        import_module(f"{__name__}.{family}")
    return ENTRIES


def known_verbs() -> Iterator[Entry]:
    for entries in _entries().values():
        yield from entries


def read_plan(node: Node, scope: Scope) -> Plan:
    match node := bare(node):
        case Call(_, Name(_, "["), (first, *rest)) if first.value:
            return read_plan(Index(node.span, first.value, tuple(rest)), scope)
        case Call(_, Name(_, "names<-" | "colnames<-")):
            return _read_call(replace(node, function=Name(node.span, "setNames")), scope)
        case Call():
            return _read_call(node, scope)
        case Index(_, _, _, False):
            from unwrangle.r_support.read.verbs.base_indexing import read_indexing

            return read_indexing(node, scope)
        case Assignment(_, (Name(),), value):
            return read_plan(value, scope)
        case Assignment():
            from unwrangle.r_support.read.verbs.base_assignment import read_edit

            return read_edit(node, scope)
        case Pipe():
            return read_plan(as_calls(node), scope)
        case Block(_, (only,)):
            return read_plan(only, scope)
        case Name() | Attribute() | Index():
            return Source.of(node, scope).plan(Same("alias"))
    raise Unreadable(f"{node.span.text.split(maxsplit=1)[0]} is not supported as a step")


def _read_call(node: Call, scope: Scope) -> Plan:
    function = bare(node.function)
    if not isinstance(function, Name):
        raise Unreadable(f"{function.span.text} is not a known function")
    entry = _find(function, node, scope)
    call = Verb(entry.name, entry.signature, node, scope)
    reading = entry.read(call)
    if isinstance(reading, Plan):
        return reading
    operations = (reading,) if isinstance(reading, Operation) else tuple(reading)
    return call.source.plan(*operations or (Same("alias"),))


def _find(function: Name, node: Call, scope: Scope) -> Entry:
    name, package = function.id, function.package
    held = None if package else scope.values.get(name)
    if isinstance(held, OwnFunction):
        raise Unreadable(f"{name}() is the script's own function")
    if isinstance(held, Unseen):
        package = held.name.rpartition("::")[0]
    if not (entries := _entries().get(name)):
        raise Unreadable(f"{name}() is not a known function on tables")
    first = node.arguments[0].value if node.arguments else None
    table = first and scope.table_of(first)
    # data.table's methods are found by the table's class.
    method = "data.table" if table and table.form == "data.table" else None
    for wanted in (package if package not in ("base", "stats", "generics") else method, method):
        if found := [entry for entry in entries if entry.package == wanted]:
            return found[0]
    if package == "plyr":
        raise Unreadable(f"plyr's {name}() is not supported")
    return entries[0]
