"""Marking the taps in R code, and telling the worker what to capture at each.

The marks are calls, `.tap(3, (code))`. They never run: worker/code.R takes them out again.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from unwrangle.core.edit import Edit, apply_edits
from unwrangle.core.event import Site, reference
from unwrangle.core.source import Span
from unwrangle.core.syntax import (
    Assignment,
    Attribute,
    Call,
    Constant,
    Function,
    Index,
    Loop,
    Name,
    Node,
    Operator,
    Program,
    bare,
    called_name,
    walk,
)
from unwrangle.r_support import callees
from unwrangle.r_support.paths import describe_path, edited_path, path_of
from unwrangle.r_support.pipes import placeholder
from unwrangle.r_support.sites import Tap, Taps, is_wrapper

Message = dict[str, Any]

_GLUED = re.compile(r"\{\s*([^\W\d_][\w.]*)")
_NAMES_ROWS = re.compile(r"row\.?names|dimnames|\bt\(")
_NOT_VARIABLES = frozenset({"_", "NA", "NA_real_", "NA_integer_", "NA_character_"})


class Instrumenter:
    """Numbers the taps, sites and functions of one run's programs."""

    def __init__(self, sites: list[Site], functions: list[Function]) -> None:
        self.sites, self.functions = sites, functions
        self.taps: list[Tap] = []

    def instrument(self, program: Program) -> Message:
        """The program's statements with their marks, its taps and its functions."""
        found = Taps(program)
        shown = list(_shown_functions(program))
        numbers = {tap: number for number, tap in enumerate(found.taps, len(self.taps))}
        self.taps += found.taps
        marks = [
            (tap.span, f"{_mark(tap)}({number}")
            for tap, number in numbers.items()
            if not any(span.contains(tap.span) for span in shown)
        ]
        giving = {node: numbers[tap] for node, tap in found.giving.items() if tap in numbers}
        taps = [self._describe(tap, numbers, giving) for tap in found.taps]
        functions = {}
        for function in found.functions:
            marks.append((function.span, f".function({len(self.functions)}"))
            functions[len(self.functions)] = needs(function)
            self.functions.append(function)
        return {"statements": _marked(program, marks), "taps": taps, "functions": functions}

    def _describe(
        self, tap: Tap, numbers: Mapping[Tap, int], giving: Mapping[Node, int]
    ) -> Message:
        node, name = tap.node, called_name(tap.node)
        described: Message = {
            "number": numbers[tap],
            "kind": tap.kind,
            "parent": tap.parent and numbers[tap.parent],
            "in_function": tap.in_function,
            "feeds": tap.feeds,
            "picks": tap.picks,
            "wrapper": is_wrapper(node),
            "makes_matrix": name in callees.MATRIX_MAKERS,
            "names_rows": bool(tap.site and _NAMES_ROWS.search(tap.site.span.text)),
            "loads": name in callees.LOADERS,
            "masks": name in callees.MASKING or isinstance(node, Index),
            "reference": reference(node) if tap.kind == "lookup" else None,
            "site": tap.site and self._register(tap.site),
            "needs": [],
        }
        if tap.site or tap.parent:
            described["needs"] = needs(node, giving)
        if isinstance(node, Call):
            described["made"] = [argument.name for argument in node.arguments if argument.name]
            described["literal"] = isinstance(bare(node.function), Function)
            if path := path_of(node.function):
                described["callee"] = describe_path(path)
        if tap.stage and tap.piped:
            piped = _piped(tap.piped, giving)
            described["piped"] = {**piped, "placeholder": placeholder(tap.stage)}
        if isinstance(node, Assignment) and tap.site:
            path = edited_path(node.targets[0])
            deeper = [replace(tap.site, target=part.span.text) for part in path[1:]]
            described["edited"] = {
                **describe_path(path),
                "outer": node.operator in ("<<-", "->>"),
                "sites": [described["site"], *map(self._register, deeper)],
            }
        return described

    def _register(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1


def needs(top: Node, giving: Mapping[Node, int] | None = None) -> list[Message]:
    """The variables, paths and nested taps whose values a piece of code uses, in its order."""
    found: dict[tuple[str, bool], Message] = {}
    direct = {bare(node) for node in _arguments(top)}
    called: set[Node] = set()
    waiting: list[tuple[Node, frozenset[str]]] = [(top, frozenset())]
    while waiting:
        node, local = waiting.pop()
        node = bare(node)
        inside = list(node.children())
        if isinstance(node, Call):
            called.add(node.function)
        if node is not top and not local and giving and node in giving:
            need = {"tap": giving[node], "references": [reference(node)]}
            inside = []
        elif path := path_of(node):
            need = describe_path(path)
            inside = [part.arguments[0] for part in path if isinstance(part, Index)]
            inside += _glued_names(node)
            if need["name"] == ".env" and len(path) > 1 and isinstance(need["subscripts"][0], str):
                inside.append(Name(node.span, need["subscripts"][0]))
            if need["name"] in local or need["name"] in _NOT_VARIABLES:
                need = {}
        else:
            need = {}
            inside += _glued_names(node)
        if need:
            need.update(direct=node in direct, called=node in called)
            need["clock"] = node in called and need.get("name") in callees.CLOCKS
            known = found.setdefault((reference(node), node in called), need)
            known["direct"] |= need["direct"]
        if isinstance(node, Function):
            local = local | _local_names(node)
        waiting += [(part, local) for part in reversed(inside)]
    return list(found.values())


def _piped(piped: Node, giving: Mapping[Node, int]) -> Message:
    if bare(piped) in giving:
        return {"tap": giving[bare(piped)], "references": []}
    return describe_path(path) if (path := path_of(piped)) else {}


def _arguments(node: Node) -> Iterator[Node]:
    """What a step takes whole, as opposed to what it calculates with."""
    if isinstance(node, Call):
        yield from (argument.value for argument in node.arguments if argument.value)
    elif isinstance(node, Index | Attribute):
        yield node.owner
    elif isinstance(node, Operator):
        yield from node.operands


def _glued_names(node: Node) -> list[Node]:
    """The variables that a template such as `"{key}_mean"` may name."""
    if isinstance(node, Name) and re.fullmatch(r"\.\.[^\W\d].*", node.id):  # data.table's
        return [Name(node.span, node.id[2:])]
    if not isinstance(node, Constant) or not isinstance(node.value, str):
        return []
    return [Name(node.span, name) for name in _GLUED.findall(node.value)]


def _local_names(function: Function) -> frozenset[str]:
    """Its parameters, and the variables that it assigns before it reads them."""
    local = {parameter.name or "" for parameter in function.parameters}
    read: set[str] = set()
    for node in walk(function.body):
        if isinstance(node, Loop) and isinstance(node.target, Name):
            local.add(node.target.id)
        elif isinstance(node, Assignment) and isinstance(target := node.targets[0], Name):
            used = {part.id for part in walk(node.value) if isinstance(part, Name)}
            if target.id not in read | used:
                local.add(target.id)
        elif isinstance(node, Name):
            read.add(node.id)
    return frozenset(local)


def _mark(tap: Tap) -> str:
    return ".stage" if tap.stage and placeholder(tap.stage) == "." else ".tap"


def _shown_functions(program: Program) -> Iterator[Span]:
    """The functions whose code the script looks at. They are left as they are."""
    defined, shown = [], set()
    for node in walk(program.body):
        if isinstance(node, Assignment) and isinstance(node.value, Function):
            defined.append((reference(node.targets[0]), node.value.span))
        elif isinstance(node, Call) and called_name(node) in callees.SHOWING:
            shown.update(reference(part) for part in _arguments(node) if isinstance(part, Name))
    return (span for name, span in defined if name in shown)


def _marked(program: Program, marks: list[tuple[Span, str]]) -> list[Message]:
    """Each top-level statement with its marks, and the lines of the source that it stands on."""
    statements = program.body.statements
    starts = [statement.span.start for statement in statements]
    edits: list[list[Edit]] = [[] for _ in statements]
    # A mark is listed after those inside it, and has to open before them.
    outermost_first = marks[::-1]
    outermost_first.sort(key=lambda mark: (mark[0].start, -mark[0].end))
    for span, mark in outermost_first:
        index = bisect_right(starts, span.start) - 1
        start, end = span.start - starts[index], span.end - starts[index]
        edits[index] += [Edit(start, start, f" {mark}, ("), Edit(end, end, "))")]
    return [
        {
            "code": apply_edits(statement.span.text, own).replace("\r\n", "\n"),
            "original": statement.span.text.replace("\r\n", "\n"),
            "line": statement.span.place.line - program.source.first_line + 1,
            "end_line": statement.span.place.end_line - program.source.first_line + 1,
        }
        for statement, own in zip(statements, edits, strict=True)
    ]
