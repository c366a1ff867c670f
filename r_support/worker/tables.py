"""Snapshots of tables. The parent is sent each table and each column once.

R copies whatever it modifies while something else refers to it. So as long as a column is kept
here, the same address means the same content. Only data.table breaks that rule, and columns in
its reach are compared with a copy.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Kept, Sexp, rlib
from unwrangle.r_support.worker.columns import ColumnWriter
from unwrangle.tracer.worker.limits import MAX_COLUMNS
from unwrangle.tracer.worker.link import Link

ROW_NAMES = "row name"
"""As in core.operation, which would take the worker too long to import."""
_LAZY = frozenset(
    {"tbl_lazy", "dtplyr_step", "arrow_dplyr_query", "ArrowTabular", "Dataset", "duckplyr_df"}
)
_SWEEP_AFTER_BYTES = 16_000_000
_SWEEP_AFTER_TABLES = 200


class Column:
    __slots__ = ("content", "exposed", "number")

    def __init__(self, number: int, vector: Sexp) -> None:
        self.number, self.content = number, Kept(vector)
        self.exposed = False
        """Whether the vector may be changed in place. The content is then a copy."""

    def expose(self) -> None:
        if not self.exposed:
            self.content, self.exposed = Kept(api.shallow_copy(self.content.value)), True

    def holds(self, vector: Sexp) -> bool:
        return api.identical(self.content.value, vector)


class Snapshot:
    def __init__(self, number: int, table: Sexp) -> None:
        self.number = number
        self.kept = [Kept(table)]
        self.copy: Kept | None = None
        """The table as it was, if it may be edited by reference and is to be run again."""
        self.outline = _outline(table)
        self.vectors: list[tuple[Sexp, Column]] = []
        self.named: dict[str, Column] = {}

    def is_current(self) -> bool:
        return self.outline == _outline(self.kept[0].value) and all(
            column.holds(vector) for vector, column in self.vectors if column.exposed
        )


class Tables:
    def __init__(self, link: Link) -> None:
        self.keeps_copies = False
        self._link = link
        self._writer = ColumnWriter(link)
        self._numbers = itertools.count()
        self._current: dict[Sexp, Snapshot] = {}
        self._unreleased: list[Snapshot] = []
        self._by_address: dict[Sexp, Column] = {}
        self._by_name: dict[str, Column] = {}
        self._columns: set[int] = set()
        self._paced = self._swept = self._survivors = 0

    def is_table(self, value: Sexp) -> bool:
        """A matrix counts only once a step has made it from a table."""
        if api.is_object(value):
            return bool(api.inherits(value, b"data.frame")) or _is_lazy(value)
        return value in self._current

    def last_seen(self, table: Sexp) -> Snapshot | None:
        return self._current.get(table)

    def snapshot(self, table: Sexp, *, exposed: bool = False, names_rows: bool = False) -> Snapshot:
        """The table as it is now. `exposed` says that it is about to be edited by reference."""
        snapshot = self._current.get(table)
        if not (snapshot and snapshot.is_current()):
            snapshot = self._send(table, names_rows)
        if exposed or api.inherits(table, b"data.table"):
            for _, column in snapshot.vectors:
                column.expose()
            if self.keeps_copies and not snapshot.copy:
                snapshot.copy = Kept(rlib.Rf_duplicate(table))
        return snapshot

    def expect(self, inputs: list[Snapshot]) -> None:
        """The next table is made from these, and may have copies of their columns."""
        for snapshot in reversed(inputs):
            self._by_name.update(snapshot.named)

    def column(self, vector: Sexp, name: str | None = None) -> Column:
        column = self._by_address.get(vector)
        if column and not (column.exposed and not column.holds(vector)):
            return column
        # Joins and edits copy columns that they do not change.
        column = self._by_name.get(name) if name is not None else None
        if not (column and column.holds(vector)):
            column = Column(next(self._numbers), vector)
            self._writer.send(column.number, vector)
            self._columns.add(column.number)
        if name is not None or column.content.value == vector:
            self._by_address[vector] = column
        return column

    def pace(self) -> None:
        written, self._paced = self._writer.written - self._paced, self._writer.written
        self._link.pace(written)

    def is_due_a_sweep(self) -> bool:
        grown = len(self._unreleased) - self._survivors
        return (
            self._writer.written - self._swept > _SWEEP_AFTER_BYTES or grown > _SWEEP_AFTER_TABLES
        )

    def sweep(self, reachable: Iterable[Sexp], wanted: Iterable[Snapshot]) -> None:
        """Let go of the other tables. If one does turn up again, it is sent again."""
        self._current = {
            table: self._current[table] for table in reachable if table in self._current
        }
        staying = {*self._current.values(), *wanted}
        self._by_address = dict(pair for snapshot in staying for pair in snapshot.vectors)
        columns = {column.number for snapshot in staying for _, column in snapshot.vectors}
        self._by_name = {
            name: kept for name, kept in self._by_name.items() if kept.number in columns
        }
        tables = [snapshot.number for snapshot in self._unreleased if snapshot not in staying]
        self._link.send(
            {"kind": "release", "tables": tables, "columns": [*self._columns - columns]}
        )
        self._unreleased, self._columns = list(staying), columns
        self._swept, self._survivors = self._writer.written, len(staying)

    def _send(self, table: Sexp, names_rows: bool) -> Snapshot:
        snapshot = Snapshot(next(self._numbers), table)
        if _is_lazy(table):
            described = {"form": "lazy", "rows": 0, "columns": []}
        else:
            described = self._describe(snapshot, table, names_rows)
        self._link.send({"kind": "table", "id": snapshot.number, **described})
        self._current[table] = snapshot
        self._unreleased.append(snapshot)
        return snapshot

    def _describe(self, snapshot: Snapshot, table: Sexp, names_rows: bool) -> dict[str, Any]:
        snapshot.kept.append(api.call("layout", table))
        layout = api.fields(snapshot.kept[-1].value)
        vectors = api.items(layout["columns"])
        if len(vectors) > MAX_COLUMNS:
            raise api.RError(f"a table has more than {MAX_COLUMNS:,} columns")
        labels = api.strings(layout.get("names", rlib.R_NilValue)) or [""] * len(vectors)
        names = _distinct(labels)
        indexed = "index" in layout and (
            "made_up" not in layout or names_rows or self._is_index(layout["index"])
        )
        if indexed:
            names.insert(0, _distinct([*names, ROW_NAMES])[-1])
            labels.insert(0, names[0])
            vectors.insert(0, layout["index"])
        for name, vector in zip(names, vectors, strict=True):
            snapshot.named[name] = self._by_name[name] = self._take(snapshot, vector, name)
        numbers = layout.get("row_numbers")
        traits: dict[str, Any] = {"unnamed": names[:1]} if indexed else {}
        if "rowwise" in layout:
            traits["rowwise"] = True
        if "keeps_empty_groups" in layout:
            traits["drop"] = False
        if "key" in layout:
            traits["key"] = api.strings(layout["key"])
        return {
            "form": api.strings(layout["form"])[0],
            "rows": rlib.INTEGER_ELT(layout["rows"], 0),
            "columns": [
                [name, column.number] if name == label else [name, column.number, label]
                for (name, column), label in zip(snapshot.named.items(), labels, strict=True)
            ],
            "index": int(indexed),
            "row_numbers": None if numbers is None else self._take(snapshot, numbers, "").number,
            "groups": api.strings(layout.get("groups", rlib.R_NilValue)),
            "traits": traits,
        }

    def _take(self, snapshot: Snapshot, vector: Sexp, name: str) -> Column:
        column = self.column(vector, name)
        snapshot.vectors.append((vector, column))
        return column

    def _is_index(self, labels: Sexp) -> bool:
        """Whether row names that look like numbers are among those of the last table with names."""
        last = self._by_name.get(ROW_NAMES)
        if not last or api.type_of(last.content.value) != api.CHARACTER:
            return False
        return bool(api.call("is_among", labels, last.content.value).value != rlib.R_NilValue)


def rows_of(table: Sexp) -> int | None:
    if not api.inherits(table, b"data.frame") or _is_lazy(table):
        return None
    return int(api.length(api.attribute(table, "row.names")))


def _is_lazy(value: Sexp) -> bool:
    classes = rlib.Rf_getAttrib(value, rlib.R_ClassSymbol)
    return api.length(classes) > 1 and not _LAZY.isdisjoint(api.strings(classes))


def _outline(table: Sexp) -> object:
    """What an edit by reference may change, other than cells."""
    if api.type_of(table) != api.LIST or _is_lazy(table):
        return None
    names = api.strings(api.attribute(table, "names")) if api.length(table) else []
    return (
        bytes(api.memory(table)),
        names,
        [api.strings(api.attribute(table, key)) for key in ("class", "sorted")],
    )


def _distinct(labels: list[str]) -> list[str]:
    """Names that stand twice get a number, as `make.unique` gives them."""
    taken, seen, names = set(labels), set(), []
    counts: dict[str, int] = {}
    for label in labels:
        name = label
        while name in seen or (name != label and name in taken):
            counts[label] = counts.get(label, 0) + 1
            name = f"{label}.{counts[label]}"
        seen.add(name)
        names.append(name)
    return names
