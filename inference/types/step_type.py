"""What every type of step provides."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Guess
from unwrangle.plan.operation import Operation

if TYPE_CHECKING:
    from unwrangle.inference.characteristics import Characteristics

Served = TypeVar("Served", bound=Operation)

FROM_TABLES = ("C1", "C2")
"""Impossible for any step that takes a table and gives one: no inputs, and no outputs."""
NO_NEW_ROWS = (*FROM_TABLES, "C25")
NO_LOST_ROWS = (*FROM_TABLES, "C24")


class Weight(IntEnum):
    """Of several effects, or several steps of a statement, the weightiest gives the type."""

    IDENTICAL = 0
    SAVE = 1
    SORT = 2
    LAYOUT = 3
    RENAME = 4
    SELECT = 5
    EDIT = 6
    CONSTANT_COLUMN = 7
    NEW_COLUMN = 8
    ROWS = 9
    SUMMARISE = 10
    RESHAPE = 11
    COMBINE = 12
    LOAD = 13


class Account(NamedTuple):
    sentence: str
    parameters: Mapping[str, Any]
    details: tuple[str, ...] = ()
    """What happened on this data."""


class StepType(Generic[Served]):
    name: ClassVar[str]
    weight: ClassVar[Weight]
    operations: ClassVar[tuple[type[Operation], ...]]
    """The operations that can be a step of this type."""
    impossible: ClassVar[tuple[str, ...]] = FROM_TABLES
    """The characteristics that rule the type out, even as the main one of several effects."""

    def is_candidate(self, characteristics: Characteristics) -> bool:
        return not any(map(characteristics.holds, self.impossible))

    def serves(self, operation: Served, case: Case) -> bool:
        """Whether the operation, on these tables, is of this type."""
        return True

    def serves_together(self, operation: Served, case: Case) -> bool:
        """Whether several columns that one operation computes are, as a whole, of this type."""
        return False

    def guess(self, case: Case) -> Iterable[Guess]:
        """Operations of this type that the tables suggest, the best grounded first."""
        return ()

    def tell(self, operation: Served, case: Case) -> Account:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.name
