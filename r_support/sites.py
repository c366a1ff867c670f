"""The places in R code that are steps whenever they make, change or save a table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from unwrangle.core.errors import Refusal
from unwrangle.core.event import Site
from unwrangle.core.syntax import (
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
    Operator,
    Pipe,
    Program,
    Stage,
    bare,
    walk,
)
from unwrangle.r_support import callees
from unwrangle.r_support.nodes import callee, formula_body, is_column_update
from unwrangle.r_support.paths import edited_path, is_path
from unwrangle.r_support.pipes import as_calls, is_functional_sequence, stage_call

Kind = Literal["call", "edit", "by_reference", "lookup", "value"]
Role = Literal["result", "argument", "owner", "operand"]

_ARITHMETIC = frozenset({"+", "-", "*", "/", "^"})
_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "%in%", "&", "|", "!"})


@dataclass(eq=False)
class Tap:
    """An expression whose evaluation is watched: a site, or a value that a site needs."""

    kind: Kind
    node: Node
    parent: Tap | None
    """The tap around it in the same function, or the next stage of its pipe."""
    in_function: bool
    feeds: bool
    """Whether the parent takes its value, as opposed to a statement in the parent's braces."""
    site: Site | None = None
    stage: Stage | None = None
    piped: Node | None = None
    picks: bool = False
    """It may only be picking columns for the expression around it."""


class Around(NamedTuple):
    """Where a node stands."""

    statement: Node | None = None
    parent: Tap | None = None
    role: Role = "result"
    target: str | None = None
    feeds: bool = False
    in_function: bool = False
    in_loop: bool = False


def find_sites(program: Program) -> list[Site]:
    """The sites, each after those that feed it."""
    return [tap.site for tap in Taps(program).taps if tap.site]


class Taps:
    """Finds a program's taps, and the functions that it defines."""

    def __init__(self, program: Program) -> None:
        self.taps: list[Tap] = []
        self.functions: list[Function] = []
        self.giving: dict[Node, Tap] = {}
        """The tap that gives a node's value."""
        for statement in program.body.statements:
            try:
                self._visit(statement, Around())
            except RecursionError:
                raise Refusal(
                    f"{statement.span.place}: this statement is nested too deeply. "
                    "Split it into several."
                ) from None

    def _visit(self, node: Node | None, at: Around) -> None:
        if node is None or self._control(node, at):
            return
        at = at._replace(statement=at.statement or node)
        if isinstance(node, Assignment):
            self._assignment(node, at)
        elif isinstance(node, Pipe):
            self._pipe(node, at)
        elif isinstance(node, Call | Index | Attribute | Operator | Name):
            self._expression(node, self._tap(self._kind(node, at), node, at), at)

    def _control(self, node: Node, at: Around) -> bool:
        """Visit a construct that only decides which statements run, if the node is one."""
        aside = at._replace(statement=None, role="result", target=None, feeds=False)
        if isinstance(node, Block):
            for statement in node.statements[:-1]:
                self._visit(statement, aside)
            for statement in node.statements[-1:]:
                self._visit(statement, aside._replace(target=at.target))
        elif isinstance(node, Branch):
            branch: Node | None = node
            # A run of `else if` may be too long to recurse through.
            while isinstance(branch, Branch):
                self._visit(branch.test, at._replace(role="operand", target=None, feeds=False))
                self._visit(branch.then, at)
                branch = branch.otherwise
            self._visit(branch, at)
        elif isinstance(node, Loop):
            self._visit(node.over, aside._replace(role="operand"))
            self._visit(node.body, aside._replace(in_loop=True))
        elif isinstance(node, Function):
            self.functions.append(node)
            self._visit(node.body, Around(in_function=True))
        elif isinstance(node, Operator) and node.symbol in ("(", "&&", "||"):
            for operand in node.operands:
                inside = at if node.symbol == "(" else at._replace(role="operand", target=None)
                self._visit(operand, inside._replace(statement=at.statement or node))
        elif isinstance(node, Call) and callee(node) in ("return", "switch"):
            for argument in node.arguments:
                self._visit(argument.value, at._replace(statement=at.statement or node))
        else:
            return False
        return True

    def _kind(self, node: Node, at: Around) -> Kind | None:
        """How a node is to be watched. None if only what is inside it may matter."""
        name = callee(node)
        if is_by_reference(node):
            return "by_reference"
        if name in callees.LOOKUPS or not (isinstance(node, Call | Operator) or _is_subset(node)):
            if at.target and not _in_edit(at):
                return "lookup"
            return "value" if at.role in ("argument", "owner") and not is_path(node) else None
        if isinstance(node, Index) and [part.value for part in node.arguments] == [None]:
            return "value"
        if isinstance(node, Index):
            return "call" if at.role != "operand" or _takes_rows(node) else None
        if isinstance(node, Operator):
            assigned = at.target and not at.in_loop and not _in_edit(at)
            plain = node.symbol in _ARITHMETIC and not _is_plot(node)
            return "call" if (assigned and plain) or node.symbol in ("%do%", "%dopar%") else None
        if name in callees.PASSING:
            return "value"
        if name in callees.QUOTING or name in callees.NO_TABLE or _is_plot(node):
            return None
        return "call"

    def _tap(self, kind: Kind | None, node: Node, at: Around) -> Tap | None:
        if kind is None:
            return None
        tap = Tap(kind, node, at.parent, at.in_function, at.feeds)
        if kind != "value":
            edited = _first_variable(node) if kind == "by_reference" else None
            tap.site = Site(node, node.span, at.statement or node, None, at.target or edited)
        tap.picks = _picks_columns(node) and (at.role in ("argument", "operand") or _in_edit(at))
        self.giving[node] = tap
        return tap

    def _expression(self, node: Node, tap: Tap | None, at: Around) -> None:
        # An outermost call with taps inside is one too, so that they can be bypassed together.
        cover = tap or at.parent or Tap("value", node, None, at.in_function, False)
        before = len(self.taps)
        self._inside(node, tap, at._replace(parent=cover, feeds=True))
        if tap or (cover is not at.parent and len(self.taps) > before):
            self.taps.append(cover)

    def _inside(self, node: Node, tap: Tap | None, at: Around) -> None:
        name = callee(node)
        keeps_target = name in callees.PASSING - {"list", "assign"} or is_wrapper(node)
        inner = at._replace(role="operand", target=None)
        argued = inner._replace(role="argument") if tap else inner
        if isinstance(node, Attribute | Index):
            target = at.target if tap and tap.kind == "value" and _is_subset(node) else None
            self._visit(node.owner, inner._replace(role="owner", target=target) if tap else inner)
        elif isinstance(node, Operator) and node.symbol not in ("~", ":=", "?"):
            for operand in _operands(node):
                self._visit(operand, inner)
        elif isinstance(node, Call) and name not in callees.QUOTING | callees.BUILDING:
            if isinstance(bare(node.function), Function | Call):
                self._visit(node.function, inner)
            for position, argument in enumerate(node.arguments):
                value = argument.value
                table = argument.name in (".data", "data") or (position, argument.name) == (0, None)
                if name in callees.MAPPERS and (body := formula_body(value)):
                    self._visit(body, Around(in_function=True))
                elif keeps_target and position == 0 and value and not is_path(value):
                    self._visit(value, at._replace(role="owner") if at.target else argued)
                elif table or name not in callees.MASKING:
                    self._visit(value, argued)

    def _assignment(self, node: Assignment, at: Around) -> None:
        target = node.targets[0]
        if not (path := edited_path(target)):
            self._visit(node.value, at._replace(role="result", target=_written(target)))
            return
        tap = self._tap("edit", node, at._replace(target=_written(path[0])))
        assert tap
        inside = at._replace(parent=tap, role="result", target=target.span.text, feeds=True)
        self._visit(node.value, inside)
        self.taps.append(tap)

    def _pipe(self, pipe: Pipe, at: Around) -> None:
        if is_functional_sequence(pipe):
            return
        outer = None
        if pipe.stages[0].operator == "%<>%":
            at = at._replace(target=_written(pipe.head))
            if path := edited_path(pipe.head):
                whole = Assignment(pipe.span, (pipe.head,), as_calls(pipe), "<-")
                outer = self._tap("edit", whole, at._replace(target=_written(path[0])))
                at = at._replace(target=pipe.head.span.text)
        if not outer and not at.parent and pipe.stages[-1].operator != "|>":
            outer = Tap("value", pipe, None, at.in_function, False)
        if outer:
            at = at._replace(parent=outer, feeds=True)
        stages = self._stages(pipe, at)
        first = at._replace(parent=stages[0][0], role="owner", target=None, feeds=True)
        if pipe.stages[0].operator != "%<>%":
            self._head(pipe.head, first)
        for tap, around in stages:
            self._stage_inside(tap, around._replace(parent=tap, feeds=True, target=None))
            self.taps.append(tap)
        self.giving[pipe] = stages[-1][0]
        if outer:
            self.taps.append(outer)

    def _stages(self, pipe: Pipe, at: Around) -> list[tuple[Tap, Around]]:
        """A tap for each stage. Pipes are lazy, so each runs inside the one after it."""
        stages = []
        for position in reversed(range(len(pipe.stages))):
            stage = pipe.stages[position]
            node = stage_call(stage)
            tee = stage.operator == "%T>%"
            kind = None if isinstance(node, Block) else self._kind(node, at._replace(role="owner"))
            tap = self._tap(kind or "value", node, at._replace(target=None) if tee else at)
            assert tap
            tap.stage, tap.piped = stage, pipe.stages[position - 1] if position else pipe.head
            tap.feeds, tap.picks = at.feeds and not tee, False
            tap.site = tap.site and replace(tap.site, piped=tap.piped)
            self.giving[stage] = tap
            stages.append((tap, at))
            passes = tee or callee(node) in callees.PASSING - {"list"}
            at = at._replace(parent=tap, feeds=True, target=at.target if passes else None)
        return stages[::-1]

    def _head(self, head: Node, at: Around) -> None:
        head = bare(head)
        if is_path(head) or self._control(head, at):
            return
        if isinstance(head, Pipe | Assignment):
            self._visit(head, at)
        else:
            kind = None if isinstance(head, Constant) else self._kind(head, at)
            self._expression(head, self._tap(kind or "value", head, at), at)

    def _stage_inside(self, tap: Tap, at: Around) -> None:
        assert tap.stage
        if isinstance(tap.node, Block):
            self._visit(tap.node, at)
        elif isinstance(tap.node, Call) and tap.stage.operator != "%$%":
            self._inside(tap.node, tap, at)


def _in_edit(at: Around) -> bool:
    """Whether this is the value of an assignment into a part of something."""
    return bool(at.feeds and at.parent and at.parent.kind == "edit")


def is_wrapper(node: Node) -> bool:
    """`as.data.frame(x)` and its like."""
    if not isinstance(node, Call) or callee(node) not in callees.WRAPPERS:
        return False
    return [part.name for part in node.arguments if part.name != "stringsAsFactors"] == [None]


def is_by_reference(node: Node) -> bool:
    """Whether this is one of data.table's edits in place."""
    if isinstance(node, Index):
        return any(is_column_update(part.value) for part in node.arguments)
    return callee(node) in callees.BY_REFERENCE


def _written(node: Node) -> str:
    return node.id if isinstance(node, Name) else node.span.text


def _first_variable(node: Node) -> str | None:
    """The variable that a subscript or a call begins with, if it does begin with one."""
    first = node.arguments[0].value if isinstance(node, Call) and node.arguments else None
    first = node.owner if isinstance(node, Index) else first
    return _written(first) if first and is_path(first) and first.span.text not in "._" else None


def _is_subset(node: Node) -> bool:
    return isinstance(node, Index) and not node.double


def _is_plot(node: Node) -> bool:
    if isinstance(node, Operator):
        return _is_plot(node.operands[-1]) or callee(node.operands[0]) == "ggplot"
    return callee(node).startswith(
        ("geom_", "theme", "labs", "element_", "facet_", "coord_", "scale_x_", "scale_y_")
    )


def _operands(node: Operator) -> list[Node]:
    """The operands of a whole run of operators, which may be too long to recurse through."""
    found: list[Node] = []
    while len(node.operands) == 2 and isinstance(left := node.operands[0], Operator):
        if left.symbol not in _ARITHMETIC | _TESTS:
            break
        found.append(node.operands[1])
        node = left
    return [*node.operands, *reversed(found)]


def _picks_columns(node: Node) -> bool:
    return isinstance(node, Index) and (len(node.arguments) == 1 or node.arguments[0].value is None)


def _takes_rows(node: Index) -> bool:
    """Whether a subscript inside a calculation looks like a choice of rows, and not of a cell."""
    first, *others = node.arguments
    if first.value is None:
        return False
    tests = any(isinstance(part, Operator) and part.symbol in _TESTS for part in walk(first))
    return tests or any(other.value is None for other in others)
