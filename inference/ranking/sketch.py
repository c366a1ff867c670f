"""The features of code that has not run, from a guess at what its tables and columns are.

There are no characteristics to go by, so what a reader makes of the code takes their place.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Iterator

import pandas as pd
import pyarrow as pa

from unwrangle.core import syntax
from unwrangle.core.event import Site, Unseen, Value, reference
from unwrangle.core.syntax import Node
from unwrangle.core.table import Column, Table, TableForm
from unwrangle.inference.ranking.features import Features, code_features
from unwrangle.inference.ranking.outline import MODULES, Outline, Part
from unwrangle.plan.expression import Apply, Field, Term, terms
from unwrangle.plan.functions import FUNCTIONS
from unwrangle.plan.operation import Across, Operation, Output, Plan
from unwrangle.plan.scope import Reader, Scope

_COLUMN_NAME = re.compile(r"[^\W\d_][\w ]*")
_CALLERS = ("do.call", "Reduce", "Filter", "Map", "where")
_CONSTANTS = ("NA", "T", "F")
_GROUPERS = ("groupby", "resample", "rolling")
_TELLING_FIELDS = ("how", "kind", "names", "axis")


class Sketch:
    """A word that is no familiar function, keyword or option is taken for a table or a column."""

    def __init__(self, site: Site, read: Reader, is_familiar: Callable[[str], bool]) -> None:
        self._site, self._read = site, read
        placed = _own_words(site.node)
        strange = [
            word
            for word in dict.fromkeys(_words(site.node))
            if _COLUMN_NAME.fullmatch(word) and (word in placed or not is_familiar(word))
        ]
        self._tables = set(_tables(site.node, strange)) - set(MODULES)
        self._columns = [word for word in strange if word not in self._tables]
        self._tables.update(_earlier_stage(site.node))
        self.root: Part = Outline(site.node, self._values("frame"), self._columns).root
        self._plan = self._read_plan()
        self.is_read = self._plan is not None

    def features(self) -> Features:
        words = _plan_words(self._plan) if self._plan else ()
        return code_features(self.root)._replace(observed=list(dict.fromkeys(words)))

    def wording(self) -> list[str]:
        """Everything that it is known by, down to which functions and options it means."""
        features = self.features()
        details = [word for term in terms(self._plan) for word in _details(term)]
        return sorted({*features.name, *features.arguments, *features.observed, *details})

    def _values(self, form: TableForm) -> dict[str, Value]:
        return {name: self._table(name, form) for name in self._tables} | {
            name: Unseen(module) for name, module in MODULES.items()
        }

    def _table(self, name: str, form: TableForm) -> Table:
        text, numbers = pa.nulls(0, pa.large_string()), pa.nulls(0, pa.float64())
        # To a reader a spare column does no harm, so any text may name one.
        constants = (
            n.value for n in syntax.walk(self._site.node) if isinstance(n, syntax.Constant)
        )
        texts = (c for c in constants if isinstance(c, str) and _COLUMN_NAME.fullmatch(c))
        named = (Column(one, text, "text") for one in dict.fromkeys([*self._columns, *texts]))
        others = (Column(f"other {number}", numbers, "number") for number in range(3))
        return Table((*named, *others), 0, name, form)

    def _read_plan(self) -> Plan | None:
        for form in ("frame", "data.table"):
            scope = Scope(self._values(form), replay=lambda _: self._table("", "frame"))
            try:
                return self._read(self._site, scope)
            except Exception:
                # Readers expect the tables of a real run, and these are made up.
                continue
        return None


def _plan_words(plan: Plan) -> Iterator[str]:
    for operation in plan.operations:
        kind = type(operation).__name__
        yield f"{kind}:"
        for name in _TELLING_FIELDS:
            if isinstance(value := getattr(operation, name, None), str) and value.isalpha():
                yield f"{kind}:{value}"
        if getattr(operation, "where", None):
            yield f"{kind}:where"
        for term in terms(operation):
            yield from _term_words(term)


def _term_words(term: Term) -> Iterator[str]:
    match term:
        case Output(name, value):
            reads = any(isinstance(inner, Field) and inner.name == name for inner in terms(value))
            yield "Output:again" if reads else "Output:fresh"
            yield f"Output:{_kind(value)}"
        case Across(names=names, functions=functions):
            yield "Output:again" if names == "{column}" else "Output:fresh"
            yield from (f"Output:{_kind(value)}" for _, value in functions)
        case Field(of=other):
            yield "has:other" if other else "has:Field"
        case Apply(function="not" | "is_duplicate" as function):
            yield f"has:{function}"
        case _ if not isinstance(term, Operation):
            yield f"has:{_kind(term)}"


def _details(term: Term) -> Iterator[str]:
    if isinstance(term, Apply):
        yield f"{term.function}()"
    for name in ("descending", "by", "keep_sources", "share"):
        if getattr(term, name, None):
            yield f"{name}:"


def _earlier_stage(node: Node) -> Iterator[str]:
    """The call that a method is chained to gives a table, unless it only makes groups."""
    method = node.function if isinstance(node, syntax.Call) else node
    if isinstance(method, syntax.Attribute) and isinstance(method.owner, syntax.Call):
        yield from (
            () if syntax.called_name(method.owner) in _GROUPERS else [reference(method.owner)]
        )


def _kind(term: Term | None) -> str:
    if isinstance(term, Apply) and term.function in FUNCTIONS:
        return FUNCTIONS[term.function].family
    return type(term).__name__


def _tables(node: Node, strange: list[str]) -> Iterator[str]:
    """The names that stand where a table does. In Python no bare name is a column."""
    inside = list(syntax.walk(node))
    found: list[Node | None] = [node]
    found += [inner.owner for inner in inside if isinstance(inner, syntax.Index | syntax.Attribute)]
    if node.span.source.language == "python":
        found += [
            inner for inner in inside if isinstance(inner, syntax.Name) and inner.id in strange
        ]
    elif isinstance(node, syntax.Call) and node.arguments:
        found.append(node.arguments[0].value)
    return (inner.id for inner in found if isinstance(inner, syntax.Name))


def _own_words(node: Node) -> set[str]:
    """The words that stand where only a table or a column does, however familiar they are.

    Such is `value` in `d["value"]`, `d$value`, `d.value`, `value > 0` and `mean(value)`.
    """
    inside = list(syntax.walk(node))
    functions = (inner for inner in inside if isinstance(inner, syntax.Function))
    parameters = {parameter.name for function in functions for parameter in function.parameters}
    called = {inner.function for inner in inside if isinstance(inner, syntax.Call)}
    words = (word for inner in inside if inner not in called for word in _placed(inner))
    return {word for word in words if word not in (*parameters, *MODULES, *_CONSTANTS)}


def _placed(node: Node) -> Iterator[str]:
    in_python = node.span.source.language == "python"
    match node:
        case syntax.Attribute(owner=syntax.Name(id=owner), name=name) if owner not in MODULES:
            yield from () if in_python and hasattr(pd.DataFrame, name) else [name]
        case syntax.Index(arguments=(*_, syntax.Argument(_, syntax.Constant(_, str(text)), None))):
            yield text
        case syntax.Constant(value=str(text)) if len(text) == 1:
            yield text
        case syntax.Name(id=name) if in_python and not hasattr(builtins, name):
            yield name
        case syntax.Operator(operands=operands) if not in_python:
            yield from (operand.id for operand in operands if isinstance(operand, syntax.Name))
        case syntax.Call(arguments=(syntax.Argument(value=syntax.Name(id=name), name=None), *_)):
            yield from () if in_python or syntax.called_name(node) in _CALLERS else [name]


def _words(node: Node) -> Iterator[str]:
    called = {inner.function for inner in syntax.walk(node) if isinstance(inner, syntax.Call)}
    for inner in syntax.walk(node):
        match inner:
            case _ if inner in called:
                continue
            case syntax.Name(id=word) | syntax.Constant(value=str(word)):
                yield word
            case syntax.Attribute(name=word) | syntax.Argument(name=str(word)):
                yield word
