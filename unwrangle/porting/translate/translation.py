"""The state of one translation of a script, which the files of this package work on together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from unwrangle.core.event import Site, StepRan
from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Function, Node, Pipe, Program, walk
from unwrangle.core.table import Table
from unwrangle.emit.context import Shape
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.r_run import Run
from unwrangle.porting.translate.marks import Names
from unwrangle.porting.translate.nodes import assigned_in, names_in
from unwrangle.porting.translate.variables import Closure, Held, Variables


@dataclass
class Lessons:
    """What one translation learns too late to act on. The script is translated again with it."""

    becomes: dict[tuple[object, str], Held] = field(default_factory=dict)
    """What a variable that starts empty, or that a loop changes, goes on to hold."""
    shared: set[str] = field(default_factory=set)
    """The data.tables that have a second name."""
    needed: set[Span] = field(default_factory=set)
    """The statements that cannot be set aside, since a table depends on them."""
    refused: dict[Span, str] = field(default_factory=dict)
    """The steps and statements whose translation the check found wrong, and how."""
    single: set[Span] = field(default_factory=set)
    """The steps that failed the check when given a vector of one value."""
    written_out: set[Span] = field(default_factory=set)
    """The assignments whose value has no pandas form of its own, and stands where it is used."""
    inlined: set[str] = field(default_factory=set)
    """The sourced files that cannot be modules."""
    numbered: set[Span] = field(default_factory=set)
    """The steps from which on rows must keep their numbers."""

    @property
    def count(self) -> int:
        return sum(
            map(
                len,
                (
                    self.becomes,
                    self.shared,
                    self.needed,
                    self.inlined,
                    self.written_out,
                    self.numbered,
                ),
            )
        )


@dataclass(frozen=True, eq=False)
class Step:
    """A step as it was translated at one place."""

    site: Site
    passes: tuple[StepRan, ...]
    """Those that this translation serves."""
    code: str = ""
    """The step alone, on the names in `tables`. Empty where it cannot stand alone."""
    shown: str = ""
    tables: Mapping[str, str] = field(default_factory=dict)
    """For each name of a table or list of tables in the code, R's reference to it."""
    variables: Mapping[str, tuple[str, Shape]] = field(default_factory=dict)
    borrowed: tuple[str, ...] = ()
    indexed: tuple[str, ...] = ()
    """The names in the code whose tables have their row names."""
    result: Held | None = None
    rehearsed: bool = False
    is_stub: bool = False
    has_single: bool = False
    """It takes a vector that had one value, which it may need as a single value."""


@dataclass(frozen=True)
class Stub:
    """Code that was not ported."""

    span: Span
    reason: str
    idioms: tuple[str, ...]


@dataclass(frozen=True)
class Choices:
    keep_r: bool = False
    stem: str = "port"
    """The port's file name without its ending, which its companions' names begin with."""
    is_notebook: bool = False
    has_folder: bool = True
    """False where all the code is to stand in one file."""


@contextmanager
def contained() -> Iterator[None]:
    """A fault of ours in one piece of code fails that piece, and leaves the rest of the port."""
    try:
        yield
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        RecursionError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as fault:
        raise Unreadable(f"unwrangle failed on it ({type(fault).__name__}: {fault})") from fault


class Translation:
    def __init__(self, run: Run, lessons: Lessons, choices: Choices) -> None:
        self.run, self.lessons, self.choices = run, lessons, choices
        self.names = Names()
        self.top = Variables()
        self.programs: dict[Source, Program] = {p.source: p for p in run.trace.programs}
        self.steps: list[Step] = []
        self.statements: list[tuple[Node, bool]] = []
        """Each marked statement, and whether it stands on values that the check must borrow."""
        self.stubs: dict[Span, Stub] = {}
        self.set_aside: dict[Span, str] = {}
        self.covered: list[Span] = []
        """Steps that have become something other than a link of a chain."""
        self.faults: list[str] = []
        self.notes: list[str] = []
        self.comments: list[Span] = []
        """Those that stand inside a chain."""
        self.placed: set[Span] = set()
        self.closures: list[Closure] = []
        self.exports: dict[str, Table] = {}
        self.modules: dict[str, list[str]] = {}
        self.imports: dict[str, dict[str, Held]] = {}
        """The variables that each module defines."""
        self.packages: list[str] = []
        self.before: list[str] = []
        """Lines that the statement at hand needs above it."""
        self.opening: list[str] = []
        """Lines that the top-level statement at hand needs above it."""
        self.callers: tuple[Span, ...] = ()
        self.site: Site | None = None
        """The step at hand. An alias is a step whose code is also its variable."""
        self.unreached = False
        """The code at hand is in a branch or body in which no step ran."""
        self.edits_alone = False
        """The statement at hand edits a data.table that has no other name."""
        self.target = ""
        """The variable that the statement at hand sets."""
        self.assigned_by_name: Held | None = None
        """What `assign` last gave to a variable whose name is computed."""
        bodies = [program.body for program in self.programs.values()]
        self.assigned = [name for body in bodies for name in assigned_in(body)]
        functions = [part for body in bodies for part in walk(body) if isinstance(part, Function)]
        self.local = {
            name
            for f in functions
            for name in (*assigned_in(f.body), *(p.name for p in f.parameters))
        }
        self.mentions = [name for body in bodies for s in body.statements for name in names_in(s)]
        self.pipes = {
            (pipe.span.source, pipe.span.start, stage.span.end): (pipe, count)
            for body in bodies
            for pipe in walk(body)
            if isinstance(pipe, Pipe)
            for count, stage in enumerate(pipe.stages, 1)
        }

    @contextmanager
    def where(self, **state: Any) -> Iterator[None]:
        """Set some of the above for a stretch of code."""
        old = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        try:
            yield
        finally:
            vars(self).update(old)

    def number(self, step: Step) -> int:
        """The same for the same translation, so that equal bodies of a function are equal text."""
        for number, other in enumerate(self.steps):
            if (other.site, other.code, other.is_stub) == (step.site, step.code, step.is_stub):
                passes = tuple(dict.fromkeys((*other.passes, *step.passes)))
                self.steps[number] = Step(**{**vars(other), "passes": passes})
                return number
        self.steps.append(step)
        return len(self.steps) - 1

    def comments_between(self, source: Source, start: int, end: int) -> list[Span]:
        return [span for span in self.programs[source].comments if start <= span.start < end]

    # Expressions, calls and statements nest in each other, so their files meet here.

    def value(self, node: Node, variables: Variables) -> Held:
        from unwrangle.porting.translate.values import value_of

        return value_of(self, node, variables)

    def block(self, node: Node, variables: Variables, to: Any) -> list[str]:
        from unwrangle.porting.translate.statements import block

        return block(self, node, variables, to)
