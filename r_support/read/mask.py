"""The data mask: whether a name in R code is a column, a local value or a script's variable."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from unwrangle.core.event import Value, Vector, reference
from unwrangle.core.syntax import Argument, Node
from unwrangle.core.table import ColumnType
from unwrangle.plan.expression import Current, Expression, Given, Selection, Variable
from unwrangle.plan.operation import Plan
from unwrangle.plan.scope import Scope


class Readers(NamedTuple):
    """Steps, expressions and selections nest in each other, so each reader is handed the others."""

    expression: Callable[[Node, Mask], Expression]
    call: Callable[[Node, Sequence[Expression], Mask, Sequence[Argument]], Expression]
    selection: Callable[[Sequence[Argument], Mask], Selection]
    plan: Callable[[Node, Mask], Plan]


@dataclass(frozen=True)
class Mask:
    scope: Scope
    readers: Readers
    columns: Mapping[str, ColumnType] | None = field(default_factory=dict)
    """The columns of the step's table. With None, any name that is no variable is one."""
    tables: frozenset[str] = frozenset()
    """The references that mean the step's own table."""
    names: Mapping[str, Expression] = field(default_factory=dict)
    """Parameters and local variables, which hide everything else."""
    sd: Selection | None = None
    """The columns of data.table's `.SD`."""
    masked: bool = False
    """Whether a bare name can be a column, as in dplyr's verbs but not in base R's `[`."""
    data_table: bool = False
    elsewhere: bool = False
    """The scope is not the step's own, so that binding could not find its variables."""
    depth: int = 0
    """How many of the script's own functions were entered to get here."""

    def read(self, node: Node) -> Expression:
        """Never raises: what is not understood is `Quoted`, with the reason."""
        return self.readers.expression(node, self)

    def call(
        self, function: Node, values: Sequence[Expression], extra: Sequence[Argument] = ()
    ) -> Expression:
        """What a function gives for these values. It may be a name, a formula or a definition."""
        return self.readers.call(function, values, self, extra)

    def read_function(self, function: Node, extra: Sequence[Argument] = ()) -> Expression:
        """A function of one column, as an expression on `Current`."""
        return self.call(function, [Current()], extra)

    def select(self, arguments: Sequence[Argument]) -> Selection:
        """Reads tidyselect's language."""
        return self.readers.selection(arguments, self)

    def select_one(self, node: Node) -> Selection:
        return self.select([Argument(node.span, node)])

    def read_plan(self, node: Node) -> Plan:
        """Reads code that gives a table. It sees the variables, but not this mask's table."""
        return self.readers.plan(node, self.env)

    @property
    def unmasked(self) -> Mask:
        """Bare names are variables, but `table$column` is still a column of the step's table."""
        return replace(self, masked=False)

    @property
    def env(self) -> Mask:
        """Only the script's variables, as in rlang's `.env`."""
        return Mask(self.scope, self.readers)

    def env_with(self, variables: Mapping[str, Value]) -> Mask:
        return Mask(Scope({**self.scope.values, **variables}), self.readers)

    def with_names(self, names: Mapping[str, Expression]) -> Mask:
        return replace(self, names={**self.names, **names})

    def moved_to(self, values: Mapping[str, Value]) -> Mask:
        """For code that was written in another place, which has these variables."""
        return replace(self, scope=Scope(values), names={}, tables=frozenset(), elsewhere=True)

    def is_column(self, name: str) -> bool:
        if not self.masked or name in self.names:
            return False
        return name not in self.scope.values if self.columns is None else name in self.columns

    def holds_several(self, node: Node) -> bool:
        """Whether it is a variable that held a vector or a list, and not one plain value."""
        return isinstance(self.scope.value_of(node), Vector | list | dict)

    def variable(self, node: Node) -> Expression:
        if self.elsewhere:
            return Given(reference(node), self.scope.value_of(node))
        return Variable(reference(node), node)
