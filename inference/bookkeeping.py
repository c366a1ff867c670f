"""Leaving out the operations that a plan needs for its replay and that nobody meant as effects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from unwrangle.core.expression import Apply, Expression, Field, terms
from unwrangle.core.operation import (
    Compute,
    Create,
    Filter,
    Fold,
    Join,
    Load,
    Operation,
    Output,
    Reindex,
    Rename,
    ResetIndex,
    Select,
    SetIndex,
    Stack,
    Summarise,
    SummaryRows,
    Transpose,
)
from unwrangle.inference.case import Case
from unwrangle.inference.parts import calls, constant, named, names_in, under_casts

_RESHAPES = (Fold, Stack, SummaryRows, Transpose)
_PREPARATIONS = ((Reindex, Compute), (ResetIndex, SetIndex), (ResetIndex, Join))
"""The first of each pair only lines the rows up for the second."""


def meant(operations: Sequence[Operation], case: Case) -> list[Operation]:
    operations = [_unguarded(operation, case) for operation in operations]
    if len(operations) < 2 or isinstance(operations[0], Load | Create):
        return list(operations[:1])
    for first, second in pairwise(operations):
        if labelling := _copied_to_labels(first, second):
            rest = [each for each in operations if each is not first]
            return meant([labelling if each is second else each for each in rest], case)
    reshapes = any(isinstance(each, _RESHAPES) for each in operations)
    kept: list[Operation] = []
    for operation, following in pairwise([*operations, None]):
        if (type(operation), type(following)) in _PREPARATIONS or operation is None:
            continue
        if isinstance(operation, Fold | Transpose) and any(
            isinstance(earlier, Summarise | SummaryRows) for earlier in kept
        ):
            continue  # only how the summary is laid out
        if isinstance(operation, Compute):
            outputs = tuple(o for o in operation.outputs if not _is_passing_copy(o, reshapes, case))
            kept += [replace(operation, outputs=outputs)] if outputs else []
        elif isinstance(operation, Select) and names_in(operation.columns) == [*case.before.names]:
            continue
        elif isinstance(operation, Rename):
            pairs = tuple(pair for pair in operation.pairs if _lasts(pair[0], pair[1], case))
            kept += [Rename(pairs)] if pairs else []
        else:
            kept.append(operation)
    return kept or list(operations)


def _unguarded(operation: Operation, case: Case) -> Operation:
    """R's `d[-which(test), ]` keeps no row if none passes, which matters only when it happens."""
    if isinstance(operation, Filter) and case.after.rows:
        match calls(operation.condition, "and"):
            case (kept, Apply("any", (test, *_))):
                if calls(kept, "not") and test in terms(kept):
                    return replace(operation, condition=kept)
    return operation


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


def _is_passing_copy(output: object, reshapes: bool, case: Case) -> bool:
    """A column that is only copied or cast on its way through a join or a reshape."""
    if not isinstance(output, Output) or output.value is None:
        return False
    source = under_casts(output.value)
    if output.name in case.after:
        return reshapes and source == Field(output.name)
    return isinstance(source, Field)


def _lasts(old: Expression, new: Expression, case: Case) -> bool:
    """Whether a rename gives a name that someone chose and that is still there at the end."""
    name = constant(new)
    if name not in case.after or any(map(case.words.is_unnamed, (name, *names_in(old)))):
        return False
    if [case.words.name(former) for former in names_in(old)] == [case.words.name(name)]:
        return False
    return name not in case.before or any(former in case.before for former in names_in(old))
