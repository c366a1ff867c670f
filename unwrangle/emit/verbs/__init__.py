"""Operations as pandas code. Each continues the method chain of the table that it is given."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module

from unwrangle.emit.context import Context
from unwrangle.emit.frame import Frame
from unwrangle.emit.verbs.writer import Writer
from unwrangle.plan.operation import Operation, Plan
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.typed_plan import TypedPlan
from unwrangle.plan.types import Schema

_FILES = {
    "files": "Load Save",
    "columns": "Alias Copy Convert Group Rowwise Ungroup "
    "Select Relocate Rename SetIndex ResetIndex",
    "computing": "Create Compute",
    "rows": "Filter DropMissing Distinct RepeatRows Sort TopRows Reindex "
    "Head Tail TakePositions TakeLabels Sample",
    "summaries": "Summarise SummaryRows SplitTable",
    "joins": "Join JoinAll UpdateJoin",
    "stacking": "Stack Beside AddRows Complete",
    "reshaping": "Fold Unfold Transpose SeparateColumn SplitText Explode Unnest Unite",
}


def _write(operation: Operation, writer: Writer) -> str:
    kind = type(operation)
    for file, kinds in _FILES.items():
        if kind.__name__ in kinds.split():
            code: str = import_module(f"{__name__}.{file}").EMITTERS[kind](operation, writer)
            return code
    raise Unreadable(f"{kind.__name__} has no pandas form")


def writer_for(frame: Frame, context: Context) -> Writer:
    return Writer(frame, replace(context, plan=plan_code), _write)


def emit_operation(operation: Operation, frame: Frame, context: Context) -> Frame:
    """The table after a bound or symbolic operation. `context.frame` names it inside lambdas."""
    return writer_for(frame, context).after(operation).frame


def emit_plan(plan: Plan, context: Context) -> Frame:
    return writer_for(Frame("", Schema()), context).plan(plan)


def plan_code(plan: Plan, context: Context) -> str:
    """Serves as `Context.plan`."""
    return emit_plan(plan, context).code


def emit_typed_plan(plan: TypedPlan, context: Context) -> Frame:
    """It trusts the plan's schemas, which may hold columns that binding found in the data."""
    code = emit_plan(Plan(plan.table, ()), context).code
    for operation, before in zip(plan.operations, plan.schemas, strict=False):
        code = _write(operation, writer_for(Frame(code, before), context))
    return Frame(code, plan.result)
