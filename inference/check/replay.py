"""Running a bound plan, as emitted pandas code, on the tables that the step really had.

The code is given only the columns that an operation names, and the number of each row. The other
columns follow by those numbers, one at a time as they are compared.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from unwrangle.core.table import Column, Table
from unwrangle.emit.context import Code, TableCode
from unwrangle.emit.frames import to_array, to_column
from unwrangle.emit.givens import Givens
from unwrangle.emit.verbs import emit_operation, emit_plan
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Expression, Given, Named, Term, Variable, rewrite, terms
from unwrangle.plan.operation import ROW_LABELS, Operation, Plan
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.typed_plan import TypedPlan
from unwrangle.plan.types import Schema
from unwrangle.tables.keys import Rows
from unwrangle.tables.lineage import Gather, Lineage, Link

_ONLY_NAMES = (op.Select, op.Relocate, op.Rename)
_ONLY_ROWS = (
    op.Filter, op.DropMissing, op.Distinct, op.TakeRows, op.RepeatRows, op.Sort, op.TopRows,
)  # fmt: skip
_ROW_FOR_ROW = (op.Compute, op.SetIndex, op.ResetIndex, op.SeparateColumn, op.Unite)
_NUMBERED = (op.Join, op.SeparateRows, op.Fold, op.Reindex, op.AddRows)
_TABLE = Code("table")
_ROW, _OTHER_ROW = "\0row", "\0other row"


class LazyColumn(NamedTuple):
    """A column of a result, which is gathered only when it is asked for."""

    name: str
    source: Column
    gather: Gather | None = None

    def column(self) -> Column:
        column = self.source if self.gather is None else self.gather(self.source)
        return column if column.name == self.name else replace(column, name=self.name, label=None)


@dataclass(frozen=True)
class LazyTable:
    """A replayed table, whose columns are gathered one at a time."""

    parts: tuple[LazyColumn, ...]
    rows: int
    index: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, rows: Rows | None = None) -> LazyTable:
        gather = None if rows is None else Gather(rows, table.rows)
        parts = tuple(LazyColumn(column.name, column, gather) for column in table.columns)
        return cls(parts, table.rows if rows is None else len(rows), table.names[: table.index])

    def table(self) -> Table:
        columns = tuple(part.column() for part in self.parts)
        leading = [column.name for column in columns[: len(self.index)]]
        return Table(columns, self.rows, index=len(leading) if leading == list(self.index) else 0)


class Replayed(NamedTuple):
    tables: tuple[LazyTable, ...]
    """One, unless the plan splits a table."""
    lineage: Lineage


def replay(plan: TypedPlan) -> Replayed:
    """What the plan makes of its tables. Code that cannot be written or run is `Unreadable`."""
    originals: dict[Table, Table] = {}
    if _needs_labels(plan):
        parts = plan.table, plan.operations
        plan = TypedPlan.of(*rewrite(parts, lambda term: _with_labels(term, originals)))
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        tables, links = _replay(plan)
    links = [replace(link, table=originals.get(link.table, link.table)) for link in links]
    return Replayed(tables, Lineage(tuple(links)))


def replayed_table(table: Table, operations: Iterable[Operation]) -> Table:
    """What some bound operations make of a table."""
    return replay(TypedPlan.of(Given(".", table), operations)).tables[0].table()


def _replay(plan: TypedPlan) -> tuple[tuple[LazyTable, ...], list[Link]]:
    operations = [step for step in plan.operations if not isinstance(step, op.Same)]
    tables: tuple[LazyTable, ...]
    if (table := single_table(plan.table)) is not None:
        tables, links = (LazyTable.of(table),), [Link.row_for_row(table)]
    else:  # a list of tables, or a table that is computed
        first = operations[:1] if not isinstance(plan.table, Expression) or _is_list(plan) else []
        givens = Givens()
        emitted = emit_plan(Plan(plan.table, tuple(first)), givens.context())
        tables = (_lazy_table(_evaluate(givens, emitted), emitted, {}),)
        links = _stacked_links(
            [plan.table, *getattr(next(iter(first), None), "others", ())], first, tables[0]
        )
        operations = operations[len(first) :]
    for operation in operations:
        table = tables[0].table() if table is None else table
        tables, (main, *others) = _OneOperation(operation, table).result()
        links = [*(link.then(main) for link in links if main), *filter(None, others)]
        table = None
    return tables, links


def single_table(expression: Expression | None) -> Table | None:
    value = expression.value if isinstance(expression, Given) else None
    return value if isinstance(value, Table) else None


def _is_list(plan: TypedPlan) -> bool:
    return bool(plan.operations) and isinstance(plan.operations[0], op.Stack | op.Beside)


def _tables(expressions: Iterable[Expression | None]) -> list[Table] | None:
    """The tables in these variables, in order, or None if one of them holds something else."""
    found: list[Any] = []
    for expression in expressions:
        value = expression.value if isinstance(expression, Given) else None
        values = value.values() if isinstance(value, dict) else value
        found += values if isinstance(value, dict | list) else [value]  # type: ignore[arg-type]
    return found if all(isinstance(table, Table) for table in found) else None


def _stacked_links(
    expressions: Sequence[Expression | None], operations: Sequence[Operation], after: LazyTable
) -> list[Link]:
    tables = _tables(expressions) or []
    if not any(isinstance(operation, op.Stack) for operation in operations):
        in_step = all(getattr(operation, "align", "") == "position" for operation in operations)
        return [Link.row_for_row(t) for t in tables if in_step and t.rows == after.rows]
    starts = np.cumsum([0, *(table.rows for table in tables)])
    return [
        Link.at_offset(table, int(start), after.rows)
        for table, start in zip(tables, starts, strict=False)
        if starts[-1] == after.rows
    ]


def _strings_in(operation: Term) -> set[str]:
    """Every string in the operation, which includes the name of every column that it touches."""
    fields = [field for term in terms(operation) for field in vars(term).values()]
    words = set()
    while fields:
        if isinstance(field := fields.pop(), str):
            words.add(field)
        elif isinstance(field, tuple):
            fields += field
    return words


def _needs_labels(plan: TypedPlan) -> bool:
    return ROW_LABELS in _strings_in(plan) or any(
        isinstance(step, op.Reindex | op.TakeLabels)
        or (isinstance(step, op.Transpose) and step.numbered is None)
        or (isinstance(step, op.ResetIndex) and step.name is not None)
        or (isinstance(step, op.Beside) and step.align == "index")
        for step in plan.operations
    )


def row_labels(table: Table) -> Column:
    numbers = pa.array(np.arange(table.rows)) if table.row_numbers is None else table.row_numbers
    return Column(ROW_LABELS, numbers, "integer")


def _with_labels(term: Term, originals: dict[Table, Table]) -> Term | None:
    def labelled(value: Any) -> Any:
        if isinstance(value, list):
            return [labelled(item) for item in value]
        if not isinstance(value, Table) or value.index or ROW_LABELS in value:
            return value
        table = replace(value, columns=(*value.columns, row_labels(value)))
        originals[table] = value
        return table

    return Given(term.name, labelled(term.value)) if isinstance(term, Given) else None


def _evaluate(givens: Givens, emitted: TableCode) -> Any:
    try:
        return givens.evaluate(emitted.code)
    except MemoryError:
        raise
    except Exception as error:  # its message may hold a value from the data
        raise Unreadable(f"its pandas form raised {type(error).__name__}") from error


def _lazy_table(
    result: pd.DataFrame, emitted: TableCode, runs: dict[str, list[LazyColumn]]
) -> LazyTable:
    parts: list[LazyColumn] = []
    for label, series in result.items():
        if (name := str(label)) in runs:
            parts += runs[name]
        elif name not in (_ROW, _OTHER_ROW):
            parts.append(LazyColumn(name, to_column(series, name)))
    return LazyTable(tuple(parts), len(result), emitted.schema.index)


def _row_numbers(series: pd.Series) -> Rows:
    numbers: Rows = series.to_numpy(np.int64, na_value=-1)
    return numbers


class _NarrowTable:
    """A table as the code sees it: a stand-in for each run of columns that it need not read."""

    def __init__(self, table: Table, needed: set[str], number: str | None, stand_ins: bool) -> None:
        self.table, self.number = table, number
        self.runs: dict[str, list[Column]] = {}
        arrays: dict[str, Any] = {}
        run: list[Column] = []
        for place, column in enumerate(table.columns):
            if column.name in needed or (stand_ins and place < table.index):
                arrays[column.name], run = to_array(column), []
            elif stand_ins:
                if not run:
                    self.runs[column.name] = run
                    arrays[column.name] = np.zeros(table.rows, np.float32)
                run.append(column)
        types = {n: "number" if n in self.runs else table[n].type for n in arrays}
        if number:
            arrays[number], types[number] = np.arange(table.rows), "integer"
        self.data = pd.DataFrame(arrays, index=pd.RangeIndex(table.rows), copy=False)
        index = tuple(name for name in table.names[: table.index] if name in arrays)
        carried = (number,) if number else ()
        self.emitted = TableCode(
            _TABLE, replace(Schema.of(table), columns=types, index=index, carried=carried)
        )

    def rows_in(self, result: pd.DataFrame) -> Rows | None:
        return _row_numbers(result[self.number]) if self.number in result.columns else None

    def parts(self, rows: Rows | None) -> dict[str, list[LazyColumn]]:
        gather = None if rows is None else Gather(rows, self.table.rows)
        return {
            name: [LazyColumn(c.name, c, gather) for c in run] for name, run in self.runs.items()
        }


Result = tuple[tuple[LazyTable, ...], Sequence[Link | None]]
"""The tables, and the links from the main table and then from any others."""


class _OneOperation:
    """One operation on one table."""

    def __init__(self, operation: Operation, table: Table) -> None:
        self.operation, self.table = operation, table
        self.givens = Givens()
        self.context = self.givens.context()
        self.needed = _strings_in(operation) | {ROW_LABELS}

    def result(self) -> Result:
        operation = self.operation
        if isinstance(operation, _ONLY_NAMES):
            return self._names()
        if isinstance(operation, _ONLY_ROWS) or getattr(operation, "how", "") in ("semi", "anti"):
            return self._rows()
        if isinstance(operation, _ROW_FOR_ROW):
            side = _NarrowTable(self.table, self.needed, None, stand_ins=True)
            result, emitted = self._run(side.data, side.emitted)
            return (_lazy_table(result, emitted, side.parts(None)),), [Link.row_for_row(self.table)]
        if isinstance(operation, _NUMBERED):
            return self._numbered()
        return self._whole()

    def _run(self, data: pd.DataFrame, emitted: TableCode) -> tuple[Any, TableCode]:
        self.givens.namespace[_TABLE.text] = data
        after = emit_operation(self.operation, emitted, self.context)
        return _evaluate(self.givens, after), after

    def _names(self) -> Result:
        table = self.table
        places = pd.DataFrame(np.arange(len(table.columns))[None], columns=table.names)
        result, emitted = self._run(places, TableCode(_TABLE, Schema.of(table)))
        pairs = zip(result.columns, result.to_numpy()[0], strict=True)
        parts = tuple(LazyColumn(str(name), table.columns[place]) for name, place in pairs)
        return (LazyTable(parts, table.rows, emitted.schema.index),), [Link.row_for_row(table)]

    def _rows(self) -> Result:
        table, needed = self.table, self.needed
        if isinstance(self.operation, op.TakeLabels):
            needed = needed | set(table.names[: table.index])
        side = _NarrowTable(table, needed, _ROW, stand_ins=False)
        rows = _row_numbers(self._run(side.data, side.emitted)[0][_ROW])
        return (LazyTable.of(table, rows),), [Link.from_origins(table, rows)]

    def _numbered(self) -> Result:
        operation, needed = self.operation, self.needed
        other = single_table(operation.other) if isinstance(operation, op.Join) else None
        narrow = other is not None or isinstance(operation, op.SeparateRows)
        shared = set(self.table.names) & set(
            other.names if other else self.table.names * (not narrow)
        )
        sides = [_NarrowTable(self.table, needed | shared, _ROW, stand_ins=True)]
        if other is not None:
            sides.append(_NarrowTable(other, needed | shared, _OTHER_ROW, stand_ins=True))
            self._narrow(other, sides[1])
        result, emitted = self._run(sides[0].data, sides[0].emitted)
        origins = [side.rows_in(result) for side in sides]
        runs = {
            n: p
            for side, rows in zip(sides, origins, strict=True)
            for n, p in side.parts(rows).items()
        }
        links = [
            None if rows is None else Link.from_origins(side.table, rows)
            for side, rows in zip(sides, origins, strict=True)
        ]
        return (_lazy_table(result, emitted, runs),), links

    def _narrow(self, other: Table, side: _NarrowTable) -> None:
        """Have the code join with the narrowed table in place of the whole one."""
        self.givens.namespace["other"] = side.data

        def variable(term: Variable | Given) -> Code:
            if single_table(term) is not other:
                return self.givens.variable(term)
            return Code("other", "other", "table", schema=side.emitted.schema, seen=other)

        self.context = replace(self.context, variable=variable)

    def _whole(self) -> Result:
        operation, table = self.operation, self.table
        summary = isinstance(operation, op.Summarise | op.SummaryRows)
        side = _NarrowTable(
            table, self.needed if summary else set(table.names), None, stand_ins=False
        )
        result, emitted = self._run(side.data, side.emitted)
        if isinstance(result, dict):
            return tuple(_lazy_table(piece, emitted, {}) for piece in result.values()), [None]
        replayed = _lazy_table(result, emitted, {})
        return (replayed,), self._links(replayed)

    def _links(self, after: LazyTable) -> Sequence[Link | None]:
        operation, table = self.operation, self.table
        if isinstance(operation, op.Stack | op.Beside):
            tables = [Given("", table), *operation.others]
            links = _stacked_links(tables, [operation], after)
            return links if links and links[0].table is table else [None, *links]
        if isinstance(operation, op.UpdateJoin):
            return [Link.at_offset(table, 0, after.rows)]
        if isinstance(operation, op.Transpose):
            return [None]
        made = {part.name: part for part in after.parts if part.name in table}
        keys = [name for name in made if name in _keys(operation, made)]
        pairs = [(table[name], made[name].column()) for name in keys]
        return [Link.by_keys(table, after.rows, lambda: pairs)]


def _keys(operation: Operation, shared: Iterable[str]) -> Iterable[Any]:
    """The columns that say which output row an input row went into."""
    if isinstance(operation, op.Summarise):
        keys = operation.by.keys if operation.by else None
        return keys.names if isinstance(keys, Named) else ()
    if isinstance(operation, op.Complete):
        filled = {output.name for output in operation.fill if isinstance(output, op.Output)}
        return set(shared) - filled
    if isinstance(operation, op.Unfold):
        return set(shared) - _strings_in(operation.values_from) - _strings_in(operation.names_from)
    return ()
