"""The state of one translation of a script, which the files of this package work on together."""

from __future__ import annotations

from abc import ABC, abstractmethod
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
from unwrangle.porting.translate.marks import Names
from unwrangle.porting.translate.nodes import assigned_in, names_in
from unwrangle.porting.translate.recording import Recording
from unwrangle.porting.translate.variables import Closure, Destination, Translated, Variables


@dataclass
class Hints:
    """What a translation, or its check, finds out too late to use. The next one starts with it."""

    later_values: dict[tuple[object, str], Translated] = field(default_factory=dict)
    """By function or loop, and name: what a variable that starts empty or changes goes on to be."""
    aliased: set[str] = field(default_factory=set)
    """The data.tables that have a second name, which must see an edit in place too."""
    required: set[Span] = field(default_factory=set)
    """The statements that cannot be omitted, since a table depends on them."""
    inlined_values: set[Span] = field(default_factory=set)
    """The assignments whose value has no pandas form of its own, and stands where it is used."""
    inlined_files: set[str] = field(default_factory=set)
    """The sourced files that cannot be modules."""
    row_numbered: set[Span] = field(default_factory=set)
    """The steps from which on rows must keep their numbers, since `write.csv` writes them."""
    rejected: dict[Span, str] = field(default_factory=dict)
    """The steps and statements whose translation the check found wrong, and how."""
    as_scalar: set[Span] = field(default_factory=set)
    """The steps that failed the check when given a vector of length one."""

    @property
    def count(self) -> int:
        """Hints are only ever added, so an unchanged count means that nothing new was found."""
        return sum(map(len, vars(self).values()))


@dataclass(frozen=True, eq=False)
class TranslatedStep:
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
    unreproducible: tuple[str, ...] = ()
    has_row_names: tuple[str, ...] = ()
    """The names in the code whose tables have their row names."""
    result: Translated | None = None
    rehearsed: bool = False
    is_stub: bool = False
    has_length_one: bool = False
    """It takes a vector that had one value, which it may need as a single value."""


@dataclass(frozen=True)
class Stub:
    """Code that was not ported."""

    span: Span
    reason: str
    idioms: tuple[str, ...]


@dataclass(frozen=True)
class PortOptions:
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


class Translation(ABC):
    def __init__(self, recording: Recording, hints: Hints, options: PortOptions) -> None:
        self.recording, self.hints, self.options = recording, hints, options
        self.names = Names()
        self.top = Variables()
        self.programs: dict[Source, Program] = {p.source: p for p in recording.trace.programs}
        self.steps: list[TranslatedStep] = []
        self.statements: list[tuple[Node, bool]] = []
        """Each marked statement, and whether it stands on values that the check must borrow."""
        self.stubs: dict[Span, Stub] = {}
        self.omissions: dict[Span, str] = {}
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
        self.imports: dict[str, dict[str, Translated]] = {}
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
        self.assigned_by_name: Translated | None = None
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
    def within(self, **state: Any) -> Iterator[None]:
        """Set some of the above for a stretch of code."""
        old = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        try:
            yield
        finally:
            vars(self).update(old)

    def number(self, step: TranslatedStep) -> int:
        """The same for the same translation, so that equal bodies of a function are equal text."""
        for number, other in enumerate(self.steps):
            if (other.site, other.code, other.is_stub) == (step.site, step.code, step.is_stub):
                passes = tuple(dict.fromkeys((*other.passes, *step.passes)))
                self.steps[number] = TranslatedStep(**{**vars(other), "passes": passes})
                return number
        self.steps.append(step)
        return len(self.steps) - 1

    def comments_between(self, source: Source, start: int, end: int) -> list[Span]:
        return [span for span in self.programs[source].comments if start <= span.start < end]

    # R's grammar is recursive: an expression may hold statements, and a statement expressions. The
    # modules for single constructs recurse through these two, and `script.py` says what they are.

    @abstractmethod
    def value(self, node: Node, variables: Variables) -> Translated:
        """Any R expression, as a Python expression."""

    @abstractmethod
    def block(self, node: Node, variables: Variables, to: Destination) -> list[str]:
        """R statements as Python's. The value of the last goes to `to`."""
