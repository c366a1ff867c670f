"""The places in Python code that may be steps. Only the run tells which of them give tables."""

from __future__ import annotations

import re
from collections.abc import Iterable

from unwrangle.core.event import Site
from unwrangle.core.source import Span
from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Attribute,
    Block,
    Branch,
    Call,
    Constant,
    Function,
    Index,
    Loop,
    Name,
    Node,
    Opaque,
    Operator,
    Program,
    called_name,
    targets_in,
    walk,
)
from unwrangle.tracer.python.names import free_paths, is_comprehension
from unwrangle.tracer.python.parse import deep_recursion
from unwrangle.tracer.python.worker.zones import ARGUMENT, EXPRESSION, STEP

ACCESSORS = frozenset(["loc", "iloc", "at", "iat", "str", "dt", "cat", "plot", "style", "sparse"])
WINDOWS = frozenset(["rolling", "expanding", "ewm"])
GROUPINGS = frozenset(["groupby", "resample"])
_DESCRIPTIONS = frozenset(["columns", "index", "shape", "values", "dtypes", "dtype", "size"])
_ITERATORS = ("range", "enumerate", "zip", "items", "keys", "values", "iterrows", "itertuples")
_EDITS = frozenset(["insert", "pop", "update", "isetitem"])
_TAKE_COLUMNS = frozenset({
    "assign", "insert", "where", "mask", "select", "query", "eval", "isin", "between", "map",
    "replace", "fillna", "groupby", "sort_values", "drop", "rename", "reindex", "set_index",
    "set_axis", "clip", "cut", "qcut", "to_datetime", "to_numeric", "case_when", "filter",
})  # fmt: skip
_GAP = re.compile(r"(?:[\s\\)]+|#[^\r\n]*)*")


class Tap:
    """An expression or an editing statement that the tracer watches."""

    def __init__(self, node: Node, statement: Node, zone: int, parent: Tap | None) -> None:
        self.node = node
        self.statement = statement
        self.zone = zone
        self.parent = parent
        self.repeats = False
        """It stands in a loop, a function or a comprehension."""
        self.last = False
        """Its value goes to no further stage."""
        self.target: str | None = None
        self.paths: list[Node] = []
        """The variables and paths in it that lie in no tap of their own."""
        self.edits: list[list[Node]] = []
        """For each place that it writes to, the owners that may be the table, outermost last."""
        self.collector: Tap | None = None
        """For the element of a generator that `concat` runs through, that call."""

    @property
    def may_be_step(self) -> bool:
        return self.zone != EXPRESSION

    def site(self, edited: Node | None = None) -> Site:
        if isinstance(self.node, Loop):
            return _group_site(self.node)
        if edited is None and self.edits:
            edited = _likely_table(self.edits[0])
        span = self.node.span if self.edits else _stage_span(self.node)
        target = edited.span.text if edited else self.target
        return Site(self.node, span, self.statement, target=target)


def group_key(loop: Loop) -> Name:
    """`shop` in `for shop, rows in sales.groupby("shop")`."""
    key = next(loop.target.children(), None) if loop.target else None
    return key if isinstance(key, Name) else Name(loop.span, "the group's key")


def _group_site(loop: Loop) -> Site:
    """Each pass of a loop over groups stands for a call to `get_group`."""
    assert loop.over and loop.target
    header, key = Span(loop.span.source, loop.span.start, loop.over.span.end), group_key(loop)
    call = Call(header, Attribute(header, loop.over, "get_group"), (Argument(key.span, key),))
    return Site(call, header, call, target=[*targets_in(loop.target)][-1].span.text)


def find_sites(program: Program) -> list[Site]:
    """In the order in which they run: what is nested comes first."""
    return [tap.site() for tap in find_taps(program) if tap.may_be_step]


def find_taps(program: Program) -> list[Tap]:
    finder = _Finder(program)
    with deep_recursion():
        finder.statement(program.body)
    return finder.taps


def previous_stage(node: Node) -> Node | None:
    """The stage of a chain that this one works on, if it is not the first."""
    owner = _owner(node)
    while owner and not _is_stage(owner):
        owner = _owner(owner)
    return owner


def _owner(node: Node) -> Node | None:
    if isinstance(node, Call):
        node = node.function
    return node.owner if isinstance(node, (Attribute, Index)) else None


def _is_stage(node: Node) -> bool:
    if isinstance(node, Index):
        column = isinstance(node.arguments[0].value, (Constant, Name)) and len(node.arguments) == 1
        on_groups = called_name(node.owner) in GROUPINGS | WINDOWS
        return not on_groups and not (column and previous_stage(node) is None)
    if isinstance(node, Attribute):
        return node.name == "T"
    if called_name(node) == "resample" and (before := previous_stage(node)):
        return called_name(before) != "groupby"
    return isinstance(node, Call) and called_name(node) not in WINDOWS


def _stage_span(node: Node) -> Span:
    span, previous = node.span, previous_stage(node)
    if previous and (gap := _GAP.match(span.source.text, previous.span.end)):
        return Span(span.source, gap.end(), span.end)
    return span


def _owners(node: Node) -> list[Node]:
    """The node and what it is a part of, innermost first, without the likes of `.loc`."""
    chain = [node]
    while isinstance(node, (Attribute, Index)):
        chain.insert(0, node := node.owner)
    if any(isinstance(part, Attribute) and part.name == "attrs" for part in chain):
        return []
    return [part for part in chain if not (isinstance(part, Attribute) and part.name in ACCESSORS)]


def _likely_table(owners: list[Node]) -> Node:
    root = owners[0]
    return owners[1] if isinstance(root, Name) and root.id == "self" and owners[1:] else root


def _edits_in_place(call: Call) -> bool:
    return called_name(call) in _EDITS or any(
        argument.name == "inplace" and getattr(argument.value, "value", True)
        for argument in call.arguments
    )


def _may_hand_out_tables(over: Node) -> bool:
    name = called_name(over)
    return isinstance(over, (Name, Attribute, Index)) or name not in (None, *_ITERATORS)


class _Finder:
    def __init__(self, program: Program) -> None:
        self.taps: list[Tap] = []
        self._statement: Node = program.body
        self._repeats = False
        # A compiler of bytecode cannot make sense of a tap.
        self._compiled: set[str | None] = set()
        if "numba" in program.source.text:
            for node in walk(program.body):
                match node:
                    case Argument(value=Name(id=name)) | Function(name=name, decorators=(_, *_)):
                        self._compiled.add(name)

    def statement(self, node: Node | None) -> None:
        if node is None:
            return
        self._statement = node
        match node:
            case Block():
                for statement in node.statements:
                    self.statement(statement)
            case Function(name=str()):
                if node.name not in self._compiled:
                    self._repeated(node.body)
            case Loop(over=Node() as over):
                outside, self._repeats = self._repeats, self._repeats or node.kind == "while"
                self._header(over, ARGUMENT if node.kind == "for" else EXPRESSION)
                self._repeats = outside
                if node.kind == "for" and _may_hand_out_tables(over):
                    self.taps.append(self._tap(node, EXPRESSION, None))
                self._repeated(node.body)
                self.statement(node.otherwise)
            case Branch(then=Block()):
                self._header(node.test, EXPRESSION)
                self.statement(node.then)
                self.statement(node.otherwise)
            case Assignment(operator=operator) if operator != ":=":
                self._assignment(node)
            case Opaque(kind="del"):
                targets = [target for part in node.parts for target in targets_in(part)]
                self._edit(node, [t for t in targets if not isinstance(t, Name)])
            case Opaque(kind="assert" | "raise"):
                self._all(node.parts, EXPRESSION, None)
            case Opaque(kind="try" | "except" | "with" | "match" | "case" | "class"):
                for part in node.parts:
                    if isinstance(part, Opaque) and part.kind == "as":
                        self._header(part.parts[0], ARGUMENT)
                    elif isinstance(part, (Block, Opaque)):
                        self.statement(part)
            case _:
                self._expression(node, STEP, None, last=True)

    def _repeated(self, body: Node) -> None:
        outside, self._repeats = self._repeats, True
        self.statement(body)
        self._repeats = outside

    def _header(self, node: Node, zone: int) -> None:
        self._statement = node
        self._expression(node, zone, None)

    def _assignment(self, node: Assignment) -> None:
        targets = [target for whole in node.targets for target in targets_in(whole)]
        if node.operator != "=":
            self._expression(node.value, ARGUMENT, self._edit(node, targets, whole=True))
            return
        tap = self._edit(node, [target for target in targets if not isinstance(target, Name)])
        self._expression(node.value, STEP, tap, last=True, target=node.targets[0].span.text)

    def _edit(self, node: Node, targets: list[Node], whole: bool = False) -> Tap | None:
        if not targets:
            return None
        tap = self._tap(node, STEP, None)
        for target in targets:
            if owners := _owners(target)[: None if whole else -1]:
                tap.edits.append(owners)
            self._all([target] if isinstance(target, Name) else target.children(), EXPRESSION, tap)
        self.taps.append(tap)
        return tap

    def _tap(self, node: Node, zone: int, parent: Tap | None) -> Tap:
        tap = Tap(node, self._statement, zone, parent)
        tap.repeats = self._repeats
        return tap

    def _all(self, nodes: Iterable[Node], zone: int, parent: Tap | None) -> None:
        for node in nodes:
            self._expression(node, zone, parent)

    def _expression(
        self,
        node: Node,
        zone: int,
        parent: Tap | None,
        last: bool = False,
        target: str | None = None,
    ) -> None:
        if isinstance(node, Name) and parent:
            parent.paths.append(node)
        if self._is_watched(node, zone, parent, target):
            tap = self._tap(node, zone, parent)
            tap.last, tap.target = last, target
            self._inside(tap)
            self.taps.append(tap)
        elif isinstance(node, Function):
            self._lambda(node, zone, parent)
        elif isinstance(node, Branch):
            self._expression(node.test, EXPRESSION, parent)
            for branch in filter(None, (node.then, node.otherwise)):
                self._expression(branch, zone, parent, last, target)
        elif isinstance(node, Assignment):
            self._expression(node.value, zone, parent, last, node.targets[0].span.text)
        elif not is_comprehension(node) and getattr(node, "kind", "") != "fstring":
            for child in node.children():
                self._expression(child, zone, parent, last and not isinstance(node, Attribute))

    def _is_watched(self, node: Node, zone: int, parent: Tap | None, target: str | None) -> bool:
        if zone == EXPRESSION and parent is None:
            return isinstance(node, Call)  # as the caller of a function with steps in it
        match node:
            case Name():
                return target is not None
            case Attribute():
                return node.name not in ACCESSORS
            case Operator():
                return not all(isinstance(operand, Constant) for operand in node.operands)
            case Opaque(kind="fstring" | "await"):
                return parent is not None
            case Branch():  # the table that a method is called on
                return parent is not None and _owner(parent.node) is node
        return isinstance(node, (Call, Index)) or is_comprehension(node)

    def _inside(self, tap: Tap) -> None:
        node, zone = tap.node, tap.zone
        within = max(zone, ARGUMENT)
        match node:
            case Call():
                self._call(tap, node)
            case Index():
                self._expression(node.owner, zone, tap)
                self._all(node.arguments, EXPRESSION, tap)
            case Attribute():
                self._expression(node.owner, within if node.name in _DESCRIPTIONS else zone, tap)
                if node.name in _DESCRIPTIONS:
                    tap.zone = EXPRESSION
            case Operator():
                logical = node.symbol in ("and", "or", "not", "is", "is not", "in", "not in")
                self._all(node.operands, EXPRESSION if logical else within, tap)
            case Opaque(kind="comprehension"):
                self._comprehension(tap, node)
            case Opaque(kind="await"):
                self._all(node.parts, zone, tap)
            case Branch():
                self._expression(node.test, EXPRESSION, tap)
                self._all(filter(None, (node.then, node.otherwise)), zone, tap)
            case _:
                tap.paths += free_paths(node)

    def _call(self, tap: Tap, call: Call) -> None:
        function, zone = call.function, tap.zone
        if isinstance(function, Attribute):
            if _edits_in_place(call) and (owners := _owners(function.owner)):
                tap.edits.append(owners)
            tap.paths.append(function)
            function = function.owner
        self._expression(function, EXPRESSION if tap.edits else zone, tap)
        takes_columns = called_name(call) in _TAKE_COLUMNS and isinstance(call.function, Attribute)
        self._all(call.arguments, EXPRESSION if takes_columns else max(zone, ARGUMENT), tap)

    def _lambda(self, node: Function, zone: int, parent: Tap | None) -> None:
        if parent:
            parent.paths += free_paths(node)
        # A lambda that a library calls for each row or group is an expression.
        caller = parent and called_name(parent.node)
        if zone != EXPRESSION and caller in (None, "pipe", "reduce", "map"):
            outside, self._repeats = self._repeats, True
            self._expression(node.body, STEP, None, last=True)
            self._repeats = outside

    def _comprehension(self, tap: Tap, node: Opaque) -> None:
        clauses = [part for part in node.parts if isinstance(part, Opaque) and part.kind == "for"]
        element, over = node.parts[-len(clauses) - 1], clauses[0].parts[1]
        self._expression(over, max(tap.zone, ARGUMENT), tap)
        tap.paths += [path for path in free_paths(node) if not over.span.contains(path.span)]
        if tap.zone == EXPRESSION or isinstance(element, Name):
            return
        outside, self._repeats = self._repeats, True
        self._expression(element, tap.zone, None, last=True)
        self._repeats = outside
        if tap.parent and called_name(tap.parent.node) == "concat" and self.taps:
            self.taps[-1].collector = tap.parent if self.taps[-1].node is element else None
        tap.zone = EXPRESSION  # its tables are made by the steps of its element
