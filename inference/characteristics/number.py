"""C1 to C39: how many tables, columns and rows go in and come out."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.core.table import Table
from unwrangle.inference.characteristics.coded import CodedTables, Family


def _tables(tables: CodedTables) -> list[bool]:
    inputs, outputs = len(tables.inputs), len(tables.outputs)
    return [
        inputs == 0 < outputs,
        outputs == 0 < inputs,
        0 < inputs == outputs,
        0 < inputs < outputs,
        0 < outputs < inputs,
    ]


def _against(one: int, many: list[int]) -> list[bool]:
    least, most, total = min(many), max(many), sum(many)
    between = least < one < most
    return [one < least, one == least, between, one == most, most < one < total, one == total,
            one > total]  # fmt: skip


def _sizes(first: int, things: str, size: Callable[[Table], int]) -> Family:
    def find(tables: CodedTables) -> list[bool]:
        ins, outs = [*map(size, tables.inputs)], [*map(size, tables.outputs)]
        alone, nothing = len(ins) == len(outs) == 1, [False] * 7
        return [
            *(alone and holds for holds in (outs == ins, outs < ins, outs > ins)),
            *(_against(ins[0], outs) if len(ins) == 1 < len(outs) else nothing),
            *(_against(outs[0], ins) if len(outs) == 1 < len(ins) else nothing),
        ]

    def against(one: str, many: str) -> list[str]:
        return [
            f"the {one} has fewer {things} than the smallest {many}",
            f"the {one} has as many {things} as the smallest {many}",
            f"the {one} has {things} between the smallest and the largest {many}",
            f"the {one} has as many {things} as the largest {many}",
            f"the {one} has {things} between the largest {many} and all {many}s together",
            f"the {one} has as many {things} as all {many}s together",
            f"the {one} has more {things} than all {many}s together",
        ]

    alone = [f"the number of {things} {how}" for how in ("stays", "falls", "grows")]
    return Family(first, alone + against("input", "output") + against("output", "input"), find)


FAMILIES = (
    Family(
        1,
        [
            "a table is made from no table",
            "a table goes in and none comes out",
            "as many tables come out as go in",
            "a table is split into more tables",
            "tables are combined into fewer tables",
        ],
        _tables,
        needs_both=False,
    ),
    _sizes(6, "columns", lambda table: len(table.columns)),
    _sizes(23, "rows", lambda table: table.rows),
)
