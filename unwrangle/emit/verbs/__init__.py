"""Operations as pandas code. Each continues the method chain of the table that it is given."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from unwrangle.emit.context import Context
from unwrangle.emit.frame import Frame
from unwrangle.emit.verbs.writer import Writer
from unwrangle.plan.operation import Operation, Plan
from unwrangle.plan.scope import Unreadable

_FILES = {
    "files": "Load Save",
    "columns": "Same Select Relocate Rename SetIndex ResetIndex",
    "computing": "Create Compute",
    "rows": "Filter DropMissing Distinct TakeRows RepeatRows Sort TopRows Reindex",
    "summaries": "Summarise SummaryRows SplitTable",
    "joins": "Join UpdateJoin",
    "stacking": "Stack Beside AddRows Complete",
    "reshaping": "Fold Unfold Transpose SeparateColumn SeparateRows Unite",
}


def _emitter(kind: type[Operation]) -> Any:
    for file, kinds in _FILES.items():
        if kind.__name__ in kinds.split():
            return import_module(f"{__name__}.{file}").EMITTERS[kind]
    raise Unreadable(f"{kind.__name__} has no pandas form")


def emit_operation(operation: Operation, frame: Frame, context: Context) -> Frame:
    """The table after a bound or symbolic operation. `context.frame` names it inside lambdas."""
    after: Frame = _emitter(type(operation))(operation, Writer(frame, context))
    return after


def emit_plan(plan: Plan, context: Context) -> Frame:
    frame = Frame("")
    if plan.table is not None:
        frame = Writer(frame, context).table(plan.table)
    for operation in plan.operations:
        frame = emit_operation(operation, frame, context)
    return frame
