"""What the translator knows of a value, and of the variables at one place in the script."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from unwrangle.core.event import Deferred, OwnFunction, Unseen, Value, Vector
from unwrangle.core.source import Span
from unwrangle.core.syntax import Argument, Function, Node
from unwrangle.core.table import Column, ColumnType, Table
from unwrangle.emit.context import Code
from unwrangle.emit.givens import Givens
from unwrangle.plan.expression import Given
from unwrangle.plan.operation import Grouping
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import VARIES, Schema, common_type
from unwrangle.porting.translate.nodes import names_in
from unwrangle.porting.translate.recording import tables_in
from unwrangle.porting.translate.tree import variable_name

_EXAMPLES: dict[ColumnType, Value] = {"text": "", "integer": 1, "number": 1.0, "boolean": True}


@dataclass(eq=False)
class Closure:
    """One of the script's functions. Its body is translated where it is called."""

    node: Function
    variables: Variables
    name: str
    versions: dict[str, ast.FunctionDef] = field(default_factory=dict)
    """A definition for each kind of call that needs code of its own, by the dump of its tree."""
    is_in_progress: bool = False
    """Its body is being translated, so a call of it is a recursive one."""


@dataclass(eq=False)
class Quotation:
    """An argument that is code to run among a table's columns."""

    node: Node
    variables: Variables
    function: str | None = None
    """The lambda that stands for it, where a column's name will not do."""


class OmittedStatement(NamedTuple):
    statement: Node
    reason: str


@dataclass(frozen=True)
class Translated:
    """An R value in the port: its Python code, and what is known of it without running that."""

    code: Code
    table: Table | None = None
    """A table with the same columns."""
    item: Translated | None = None
    """For a list that holds more than single values: what an item is like."""
    items: dict[Any, Translated] = field(default_factory=dict)
    """Its items by name or position from 1, where the code tells."""
    closure: Closure | None = None
    quotation: Quotation | None = None
    grouping: Grouping | None = None
    """Where the code computes the keys, so that one run's will not do."""
    has_row_names: bool = False
    """It has a first column of row names. A top-level variable has those as its index."""
    row_numbers: Literal["plain", "kept", "mixed"] = "plain"
    """Base R's: still the positions, `kept` from an earlier table, or `mixed` by an `rbind`."""
    null: bool = False
    was_null: bool = False
    """It starts as R's NULL, and the port starts it empty."""
    any_shape: bool = False
    """It may be one value, a list or a Series."""
    unreproducible: bool = False
    """The check takes R's value, since the port's is random or missing."""
    omitted: OmittedStatement | None = None
    """The port lacks it, because the statement that makes it stands there as a comment."""
    definition_inputs: Mapping[str, Translated | None] | None = None
    """If it is omitted, and its R code can stand wherever it is used: that code's variables."""
    constant: Node | None = None
    """The literal that a top-level variable is set to, if it is set only once."""
    stored_in: str = ""
    """The code of the variable or item that holds this very table, for data.table's edits."""
    numbered_at: frozenset[Span] = frozenset()
    """The steps at which its row numbers first parted from the positions."""

    @property
    def text(self) -> str:
        return self.code.text

    @property
    def variable(self) -> str | None:
        """The token, if the code is only a variable."""
        return variable_name(self.tree)

    @property
    def tree(self) -> ast.expr:
        return self.code.node

    @property
    def is_data_table(self) -> bool:
        return bool(self.table and self.table.form == "data.table")

    @property
    def is_table(self) -> bool:
        return self.code.shape == "table"

    @property
    def is_list(self) -> bool:
        return self.code.shape in ("list", "dict")

    @property
    def element(self) -> Translated:
        """The value, or if it is a list one of its items."""
        return self.item or next(iter(self.items.values()), self)

    @property
    def holds_tables(self) -> bool:
        return any(i and (i.is_table or i.holds_tables) for i in (self.item, *self.items.values()))

    @property
    def is_empty(self) -> bool:
        return self.null or (self.is_list and self.code.seen == [])

    def with_code(self, code: str | ast.expr) -> Translated:
        """The same kind of value, in other code."""
        new = replace(self.code, source=code, value=VARIES, name=None, seen=self.code.known)
        return replace(self, code=new)

    def example(self, depth: int = 0) -> Value:
        """A value of this kind, as readers expect of a run."""
        code = self.code
        if self.closure:
            names = names_in(self.closure.node) if depth < 4 else []  # a function may call itself
            free = {name: self.closure.variables.find(name) for name in names}
            return OwnFunction(
                self.closure.node,
                {n: value.example(depth + 1) for n, value in free.items() if value},
            )
        if self.quotation:
            return Deferred(((None, self.quotation.node),))
        if self.table or self.null:
            return self.table
        if self.items or self.item:
            items = {
                key: item.example() for key, item in (self.items or {"": self.element}).items()
            }
            return items if code.shape == "dict" else list(items.values())
        if code.known is not None:
            return code.known  # type: ignore[no-any-return]
        if code.is_series or code.shape == "list":
            one = _EXAMPLES.get(code.type)
            return Vector(_no_values("", code.type)) if one is None else [one, one]
        return {} if code.shape == "dict" else _EXAMPLES.get(code.type, Unseen(code.type))


class AssignTo(NamedTuple):
    """A variable that is assigned to."""

    name: str
    outer: bool = False
    """With `<<-`."""
    value: Node | None = None


Destination = Literal["show", "drop"] | AssignTo | list[Translated]
"""Where a statement's value goes. A list collects what a function returns."""


class UsesOmitted(Unreadable):
    """The code needs the value of a statement that is omitted."""


NOTHING = Translated(Code("None"), null=True)


def _no_values(name: str, type: ColumnType) -> Column:
    return Column(name, pa.nulls(0), type)


def empty_table(columns: Mapping[str, ColumnType], **fields: Any) -> Table:
    return Table(tuple(_no_values(name, type) for name, type in columns.items()), 0, **fields)


def table_value(text: str, table: Table, *, has_row_names: bool = False) -> Translated:
    return Translated(
        Code(text, "other", "table", schema=Schema.of(table), seen=table),
        table,
        has_row_names=has_row_names,
    )


def value_like(text: str, value: Value) -> Translated:
    """Code that gives what R had."""
    if isinstance(value, Table):
        return table_value(text, value)
    if isinstance(value, list | dict) and tables_in(value):
        pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
        items = {key: value_like("", item) for key, item in pairs}
        code = Code(text, "other", "dict" if isinstance(value, dict) else "list")
        return Translated(
            code, item=next(item for item in items.values() if not item.null), items=items
        )
    if value is None or isinstance(value, Unseen | OwnFunction | Deferred):
        return Translated(Code(text), null=value is None)
    return Translated(Givens().variable(Given("", value))).with_code(text)


def either(first: Translated, second: Translated) -> Translated:
    """What a variable holds where two branches of the code meet."""
    if first is second or first.omitted:
        return first
    flags: Any = {
        name: getattr(first, name) or getattr(second, name)
        for name in ("unreproducible", "was_null", "any_shape", "omitted")
    }
    if first.is_empty or second.is_empty:
        return replace(second if first.is_empty else first, constant=None, **flags)
    if first.is_table and second.is_table and first.has_row_names != second.has_row_names:
        raise Unreadable("a table has row names on one way through the code and none on the other")
    if first.is_table or second.is_table or first.item or second.item or first.closure:
        known = first if first.table or first.item or first.closure else second
        numbers = max(first.row_numbers, second.row_numbers, key=("plain", "kept", "mixed").index)
        return replace(
            known, row_numbers=numbers, numbered_at=first.numbered_at | second.numbered_at, **flags
        )
    a, b = first.code, second.code
    same = a.shape == b.shape and a.frame == b.frame
    code = replace(
        a,
        type=common_type(a, b),
        shape=a.shape if same else "vector",
        frame=a.frame if same else None,
        value=VARIES,
        nullable=a.nullable or b.nullable,
    )
    flags["any_shape"] |= not (same or (a.is_series and b.is_series))
    return Translated(code, **flags)


class Variables:
    """One of R's environments."""

    def __init__(self, parent: Variables | None = None, owner: Node | None = None) -> None:
        self.parent = parent
        self.owner = owner
        """The function whose call this is. None at the top level."""
        self.defined: dict[str, Translated] = {}
        self.dots: tuple[Argument, ...] | None = None
        """What `...` stands for in this call."""
        self.parameters: set[str] = set()
        self.returns: list[Translated] | None = None
        """Takes what the function returns."""
        self.renamed: dict[str, str] = {}
        """The local variables that start as an outer one of the same name."""
        self.outer: dict[str, str] = {}
        """The variables that `<<-` sets, each with Python's keyword for it."""

    def home_of(self, name: str) -> Variables | None:
        return self if name in self.defined else self.parent and self.parent.home_of(name)

    def find(self, name: str) -> Translated | None:
        home = self.home_of(name)
        return home.defined[name] if home else None

    def functions_among(self, names: Iterable[str]) -> list[Function]:
        """The script's own functions that have these names."""
        values = map(self.find, names)
        return [value.closure.node for value in values if value and value.closure]

    def passed_dots(self) -> tuple[Argument, ...] | None:
        return self.parent.passed_dots() if self.parent and self.dots is None else self.dots

    def inside(self, values: dict[str, Translated]) -> Variables:
        """For an expression that has a few more names, and assigns none."""
        inner = Variables(self, self.owner)
        inner.defined = values
        return inner
