"""What code computes from columns and variables, and which columns it picks.

Readers give these in symbolic form. Binding resolves variables and selections against a run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from operator import is_
from typing import Any, Literal, TypeVar

from unwrangle.core.event import Scalar, Value
from unwrangle.core.syntax import Node
from unwrangle.core.table import ColumnType


class Term:
    """Any part of an operation. `terms` and `rewrite` reach those in its fields."""


class Expression(Term):
    pass


@dataclass(frozen=True)
class Fixed(Expression):
    """A value written in the code. None is the missing value, which may have a type."""

    value: Scalar
    type: ColumnType | None = None
    variable: str | None = field(default=None, compare=False)
    """The variable that held it, where binding put it in."""


@dataclass(frozen=True)
class Items(Expression):
    """Values written side by side: `c(1, 2)`, `["a", "b"]`, or with keys `{"a": 1}`."""

    items: tuple[Expression, ...]
    keys: tuple[Expression | None, ...] = ()
    variable: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Field(Expression):
    """A column of the step's own table. Its name may be computed, as in `df[[name]]`."""

    name: str | Expression
    of: Expression | None = None
    """Another table to take it from, or the whole of this one in a grouped step."""


@dataclass(frozen=True)
class Variable(Expression):
    """A free variable, the piped value or a nested step, by its `reference`."""

    name: str
    node: Node | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Derived(Variable):
    """A value that binding works out from variables alone. Its name is its code: `limit * 2`."""

    function: Callable[..., Any] = field(compare=False, repr=False)
    arguments: tuple[Variable | Given, ...]


@dataclass(frozen=True)
class Given(Expression):
    """A bound variable: what it held in the run."""

    name: str
    value: Value


SIGNATURES: dict[str, Callable[[Apply], dict[str, Any]]] = {}
"""For each function, what matches arguments to its parameters. `plan.functions` fills it."""


@dataclass(frozen=True)
class Apply(Expression):
    """A call to an entry of `plan.functions`, which must fit that entry's signature."""

    function: str
    arguments: tuple[Expression, ...] = ()
    options: Mapping[str, Scalar | Expression] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.by_parameter()

    def by_parameter(self) -> dict[str, Any]:
        """The expression for each parameter, defaults included; a tuple of them for `*parts`."""
        return SIGNATURES[self.function](self)


@dataclass(frozen=True)
class Current(Expression):
    """The column at hand in `Across` and `Where`; with `name`, that column's name."""

    name: bool = False


@dataclass(frozen=True)
class Lambda(Expression):
    """A function whose body was read. Its parameters stand in the body as variables."""

    parameters: tuple[str, ...]
    body: Expression


@dataclass(frozen=True)
class TableFunction(Expression):
    """A function whose first argument is a table in a cell.

    Its body speaks of that table's columns, so `terms` and `rewrite` do not enter it.
    """

    parameters: tuple[str, ...]
    body: Expression
    columns: Mapping[str, ColumnType]
    code: str


@dataclass(frozen=True)
class Invoke(Expression):
    """A call to the script's own function. The port keeps the call; the check uses `meaning`."""

    function: str
    arguments: tuple[tuple[str | None, Expression], ...]
    meaning: Expression
    """The function's body with the arguments put in, or `Quoted`."""


@dataclass(frozen=True)
class Quoted(Expression):
    """Code that was not understood. A step that holds any is never verified or ported."""

    code: str
    reason: str = ""
    parts: tuple[Expression, ...] = ()
    """The columns and variables that it mentions."""


class Selection(Expression):
    """Some columns, in an order. Only `Named` can pick a column of the index."""


@dataclass(frozen=True)
class Named(Selection):
    """Columns by name. Every selection is bound to this, with plain names."""

    names: tuple[str | Expression, ...]
    """An expression gives one name or several."""
    optional: bool = False
    """Names that the table lacks are passed over."""


@dataclass(frozen=True)
class AtPositions(Selection):
    """Columns by position: from 0, and from the end when negative."""

    positions: Expression


@dataclass(frozen=True)
class Between(Selection):
    """From one column to another, both included. None is that end of the table."""

    first: Selection | None
    last: Selection | None


@dataclass(frozen=True)
class Matching(Selection):
    kind: Literal["prefix", "suffix", "substring", "regex"]
    pattern: Expression
    ignore_case: bool = False


@dataclass(frozen=True)
class OfType(Selection):
    types: tuple[ColumnType, ...]


@dataclass(frozen=True)
class Where(Selection):
    """The columns for which a test on `Current` holds."""

    test: Expression


@dataclass(frozen=True)
class Everything(Selection):
    pass


@dataclass(frozen=True)
class Combined(Selection):
    """`without` is the first part less the others, so `-x` is everything without x."""

    how: Literal["union", "intersection", "without"]
    parts: tuple[Selection, ...]


T = TypeVar("T")


def terms(part: object) -> Iterator[Term]:
    """Every term in an expression, an operation or a tuple of them, parents first."""
    if isinstance(part, Term):
        yield part
        if not isinstance(part, Given | TableFunction):
            for inner in vars(part).values():
                yield from terms(inner)
    elif isinstance(part, tuple | dict):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from terms(inner)


def rewrite(part: T, change: Callable[[Term], Term | None]) -> T:
    """A copy in which `change` has replaced terms, outermost first. None looks inside the term.

    The parts in which nothing is replaced are shared, so they are not built and checked again.
    """
    inner: Any = part
    if isinstance(part, Term):
        if (changed := change(part)) is not None:
            inner = changed
        elif not isinstance(part, Given | TableFunction):
            fields = rewrite(vars(part), change)
            inner = part if fields is vars(part) else replace(inner, **fields)
    elif isinstance(part, tuple):
        items = [rewrite(item, change) for item in part]
        inner = part if all(map(is_, items, part)) else tuple(items)
    elif isinstance(part, dict):
        entries = {key: rewrite(item, change) for key, item in part.items()}
        inner = part if all(map(is_, entries.values(), part.values())) else entries
    result: T = inner
    return result
