"""An operation that was found and not read, with how far it can be trusted."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from unwrangle.core.table import Table
from unwrangle.plan.operation import Operation
from unwrangle.tables.lineage import Lineage

ENOUGH_ROWS = 5
"""With fewer, a rule that the code does not hint at may well hold by chance."""


class Ground(IntEnum):
    FORM = 0
    """The tables have the form, but there is no whole operation to replay."""
    FITTED = 1
    """A parameter was copied from the output or fitted to it, so the replay proves little."""
    FIRM = 2
    """The code mentions the parameters, or the operation has none that could be fitted."""


class Guess(NamedTuple):
    operations: tuple[Operation, ...]
    ground: Ground
    table: Table | None = None
    """The main table, where it is not the step's."""
    lineage: Lineage | None = None
    """For a guess that is not replayed."""


def firm_if(condition: bool) -> Ground:
    return Ground.FIRM if condition else Ground.FITTED
