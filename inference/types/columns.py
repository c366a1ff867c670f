"""What the types that act on columns share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unwrangle.inference import slots
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Guess
from unwrangle.inference.types.assignment import assignments
from unwrangle.inference.types.definitions import as_parameters
from unwrangle.inference.types.step_type import Served, StepType
from unwrangle.plan.operation import Compute
from unwrangle.plan.parts import group_keys


class ColumnType(StepType[Served]):
    """One search finds all of a step's effects on columns, whichever is the main one."""

    def guess(self, case: Case) -> Iterable[Guess]:
        return slots.columns.column_guesses(case)


def gives_one_column(case: Case) -> bool:
    """Whether a step makes a column apart from its table, as `d.x * 2` does."""
    return case.after.form == "series" and (
        case.before.form != "series" or case.words.is_unnamed(case.after.names[-1])
    )


def scope_in_words(compute: Compute, case: Case) -> str:
    words, text = case.words, ""
    if compute.where is not None:
        text += f" where {words.phrase(compute.where, 56)}"
    if keys := group_keys(compute.by):
        text += f", within each {words.names(keys, 32)}"
    return text


def parameters_of(compute: Compute, case: Case) -> dict[str, Any]:
    words = case.words
    return {
        "columns": as_parameters(((p.name, p.value) for p in assignments(compute, case)), words),
        "where": words.parameter(compute.where),
        "by": words.keys(group_keys(compute.by)),
    }
