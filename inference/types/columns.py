"""What the types that act on columns share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unwrangle.inference import slots
from unwrangle.inference.slots.guess import Guess
from unwrangle.inference.step_view import StepView
from unwrangle.inference.types.assignment import assignments
from unwrangle.inference.types.definitions import as_parameters
from unwrangle.inference.types.step_type import Accepted, StepType
from unwrangle.plan.inspection import group_keys
from unwrangle.plan.operation import Compute


class ColumnStep(StepType[Accepted]):
    """One search finds all of a step's effects on columns, whichever is the main one."""

    def guess(self, step: StepView) -> Iterable[Guess]:
        return slots.columns.column_guesses(step)


def gives_one_column(step: StepView) -> bool:
    """Whether a step makes a column apart from its table, as `d.x * 2` does."""
    return step.after.form == "series" and (
        step.before.form != "series" or step.words.is_unnamed(step.after.names[-1])
    )


def scope_in_words(compute: Compute, step: StepView) -> str:
    words, text = step.words, ""
    if compute.where is not None:
        text += f" where {words.phrase(compute.where, 56)}"
    if keys := group_keys(compute.by):
        text += f", within each {words.names(keys, 32)}"
    return text


def parameters_of(compute: Compute, step: StepView) -> dict[str, Any]:
    words = step.words
    return {
        "columns": as_parameters(((p.name, p.value) for p in assignments(compute, step)), words),
        "where": words.parameter(compute.where),
        "by": words.keys(group_keys(compute.by)),
    }
