"""What the names in a piece of R code mean: columns, local values, or the script's variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from unwrangle.core.event import Value, Vector, reference
from unwrangle.core.syntax import Argument, Node
from unwrangle.core.table import ColumnType
from unwrangle.plan.expression import Expression, Given, Selection, Variable
from unwrangle.plan.scope import Scope


@dataclass(frozen=True)
class Mask:
    scope: Scope
    columns: Mapping[str, ColumnType] | None = field(default_factory=dict)
    """The columns of the step's table. With None, any name that is no variable is one."""
    tables: frozenset[str] = frozenset()
    """The references that mean the step's own table."""
    names: Mapping[str, Expression] = field(default_factory=dict)
    """Parameters and local variables, which hide everything else."""
    select: Callable[[Sequence[Argument], Mask], Selection] | None = None
    """Reads tidyselect's language."""
    sd: Selection | None = None
    """The columns of data.table's `.SD`."""
    masked: bool = True
    """False in base R, where a bare name is never a column."""
    data_table: bool = False
    elsewhere: bool = False
    """The scope is not the step's own, so that binding could not find its variables."""
    depth: int = 0
    """How many of the script's own functions were entered to get here."""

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
