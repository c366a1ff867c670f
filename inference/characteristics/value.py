"""C78 to C103: missing values, the values that the code names, and data types."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from unwrangle.core.table import Table
from unwrangle.inference.characteristics.coded import CodedTables, Family, sides, where
from unwrangle.plan.types import MOMENTS, NUMBERS, SPANS

_KINDS = dict.fromkeys(NUMBERS, "quantitative") | dict.fromkeys((*MOMENTS, *SPANS), "temporal")
"""Every other type is nominal."""


def _missing_in_tables(tables: CodedTables) -> list[bool]:
    def has_nulls(tables: Sequence[Table]) -> bool:
        return any(column.values.null_count for table in tables for column in table.columns)

    return sides(has_nulls(tables.inputs), has_nulls(tables.outputs))


def _missing_in_columns(tables: CodedTables) -> list[bool]:
    before, columns, partners = tables.inputs[0], tables.outputs[0].columns, tables.partners
    old = [c.name in partners and before[partners[c.name]].values.null_count > 0 for c in columns]
    return sides(old, [column.values.null_count > 0 for column in columns])


def _missing_in_rows(tables: CodedTables) -> list[bool]:
    """Rows pair by position, or in tables of different lengths by being copies."""
    old, new = tables.before.nulls.any(axis=0), tables.after.nulls.any(axis=0)
    if tables.aligned:
        return sides(old, new)
    copied = tables.copied_rows
    states = (old & ~tables.kept_rows, new & ~copied, ~new & copied, new & copied)
    return [bool(rows.any()) for rows in states]


def _missing_cells(tables: CodedTables) -> list[bool]:
    if not tables.aligned:
        return [False] * 4
    return sides(tables.before.nulls[: tables.paired], tables.after.nulls[: tables.paired])


def _in_output(tables: CodedTables) -> bool:
    return bool(tables.named_cells.any())


def _in_fresh_column(tables: CodedTables) -> bool:
    return bool(tables.values) and bool(tables.named_cells[tables.fresh].any())


def _in_fresh_row(tables: CodedTables) -> bool:
    return bool(tables.values) and bool(tables.named_cells[:, ~tables.copied_rows].any())


def _in_changed_cell(tables: CodedTables) -> bool:
    if not (tables.values and tables.aligned and (changed := tables.changed)):
        return False
    differ = tables.before.grid[changed] != tables.after.grid[changed]
    return bool((differ & tables.named_cells[changed]).any())


def _named_value(
    first: int, does: str, does_not: str, find: Callable[[CodedTables], bool]
) -> Family:
    sentences = [f"a value from the code {does}", f"no value from the code {does_not}"]
    return Family(first, sentences, lambda tables: [found := find(tables), not found])


def _types(tables: CodedTables) -> list[bool]:
    before, after = tables.inputs[0], tables.outputs[0]
    same = {
        _KINDS.get(before[old].type) == _KINDS.get(after[new].type)
        for new, old in tables.partners.items()
    }
    return [True in same, False in same]


FAMILIES = (
    Family(78, where("the table has missing values"), _missing_in_tables),
    _named_value(82, "occurs in the output", "is in the output", _in_output),
    Family(84, where("a column has missing values"), _missing_in_columns),
    _named_value(88, "occurs in a new or changed column", "is in a new column", _in_fresh_column),
    Family(90, where("a row has missing values"), _missing_in_rows),
    _named_value(94, "occurs in a new or changed row", "is in a new row", _in_fresh_row),
    Family(96, where("a cell is missing"), _missing_cells),
    _named_value(100, "replaces a cell", "takes the place of a cell", _in_changed_cell),
    Family(102, ["a column keeps its data type", "a column changes its data type"], _types),
)
