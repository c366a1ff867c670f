"""Leaving out the operations that a plan needs for its replay and that nobody meant as effects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from unwrangle.core.expression import Expression, Field
from unwrangle.core.operation import (
    Compute,
    Create,
    Fold,
    Load,
    Operation,
    Output,
    Rename,
    SetIndex,
    Summarise,
    SummaryRows,
    Transpose,
)
from unwrangle.inference.case import Case
from unwrangle.inference.parts import constant, named, names_in, under_casts


def meant(operations: Sequence[Operation], case: Case) -> list[Operation]:
    if len(operations) < 2 or isinstance(operations[0], Load | Create):
        return list(operations[:1])
    for first, second in pairwise(operations):
        if labelling := _copied_to_labels(first, second):
            rest = [each for each in operations if each is not first]
            return meant([labelling if each is second else each for each in rest], case)
    kept: list[Operation] = []
    for operation in operations:
        if isinstance(operation, Fold | Transpose) and any(
            isinstance(earlier, Summarise | SummaryRows) for earlier in kept
        ):
            continue  # only how the summary is laid out
        if isinstance(operation, Compute):
            outputs = tuple(o for o in operation.outputs if not _is_passing_cast(o, case))
            kept += [replace(operation, outputs=outputs)] if outputs else []
        elif isinstance(operation, Rename):
            pairs = tuple(pair for pair in operation.pairs if _lasts(pair[0], pair[1], case))
            kept += [Rename(pairs)] if pairs else []
        else:
            kept.append(operation)
    return kept or list(operations)


def _copied_to_labels(first: Operation, second: Operation) -> SetIndex | None:
    """`df.index = df["a"]` copies a column only so as to make the copy the row labels."""
    if not (isinstance(first, Compute) and isinstance(second, SetIndex)):
        return None
    copies = {
        output.name: output.value.name
        for output in first.outputs
        if isinstance(output, Output) and isinstance(output.value, Field) and not output.value.of
    }
    if len(copies) < len(first.outputs) or list(copies) != names_in(second.keys):
        return None
    return replace(second, keys=named(copies.values()), keep_columns=True)


def _is_passing_cast(output: object, case: Case) -> bool:
    """A column that is only cast on its way into a reshape."""
    if not isinstance(output, Output) or output.value is None or output.name in case.after:
        return False
    return under_casts(output.value) == Field(output.name)


def _lasts(old: Expression, new: Expression, case: Case) -> bool:
    """Whether a rename gives a name that someone chose and that is still there at the end."""
    name = constant(new)
    if name not in case.after or any(map(case.words.is_unnamed, (name, *names_in(old)))):
        return False
    return name not in case.before or any(former in case.before for former in names_in(old))
