"""Reading pandas code: from a step's syntax to a plan.

`expressions` reads each node as an operand, in which a table is a view (`frames`). The other
modules are tables of entries, each with the signature of the pandas call that it reads.
"""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.event import Site
from unwrangle.core.operation import Plan, Same
from unwrangle.core.scope import Scope, Unreadable
from unwrangle.core.syntax import Assignment, Call, Name, Opaque
from unwrangle.tracer.read import applying, casts, counts, files, groups, joins, reshape, rows
from unwrangle.tracer.read.assignments import edited, read_assignment, read_deletion
from unwrangle.tracer.read.expressions import Reader
from unwrangle.tracer.read.frames import Frame
from unwrangle.tracer.read.operands import Operand, is_unknown, not_constant
from unwrangle.tracer.read.plans import plan
from unwrangle.tracer.read.summaries import Totals

__all__ = [
    "applying",
    "casts",
    "counts",
    "files",
    "groups",
    "joins",
    "read_step",
    "reshape",
    "rows",
]


def read_step(site: Site, scope: Scope) -> Plan:
    node, reader = site.node, Reader(scope.values)
    if isinstance(node, Assignment):
        if node.operator != "=" and isinstance(node.targets[0], Name):
            result = reader.operate(
                node.operator[:-1], *map(reader.read, (node.targets[0], node.value))
            )
            return replace(_as_plan(result), in_place=True)
        return replace(read_assignment(node, reader), in_place=True)
    if isinstance(node, Opaque) and node.kind == "del":
        return replace(read_deletion(node.parts, reader), in_place=True)
    if isinstance(node, Call) and any(one.name == "inplace" for one in node.arguments):
        return _in_place(node, reader)
    if not isinstance(node, Call) and scope.table_of(node):
        return Plan(reader.read(node).source, (Same("alias"),))
    return _as_plan(reader.read_form(node))


def _in_place(call: Call, reader: Reader) -> Plan:
    (flag,) = (one.value for one in call.arguments if one.name == "inplace")
    others = tuple(one for one in call.arguments if one.name != "inplace")
    result = reader.read_form(replace(call, arguments=others))
    if flag is None or not reader.read(flag):
        return _as_plan(result)
    is_column = isinstance(result, Frame) and result.series and result.table.form != "series"
    return replace(edited(result) if is_column else _as_plan(result), in_place=True)


def _as_plan(result: Operand) -> Plan:
    if isinstance(result, Plan):
        return result
    if isinstance(result, Totals):
        return result.plan()
    if isinstance(result, Frame):
        if result.keyed:
            return groups.keyed_plan(result)
        return groups.grouped_plan(result) if result.is_grouped else plan(result)
    raise not_constant(result) if is_unknown(result) else Unreadable("the step gives no table")
