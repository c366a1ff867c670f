"""Snapshots of tables. The parent is sent each table once, and again when it has changed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Kept, Sexp, rlib
from unwrangle.r_support.worker.columns import Columns, SentVector
from unwrangle.tracer.worker.limits import MAX_COLUMNS
from unwrangle.tracer.worker.store import Store

ROW_NAMES = "row name"
"""As in plan.operation, which would take the worker too long to import."""
_LAZY = frozenset(
    {"tbl_lazy", "dtplyr_step", "arrow_dplyr_query", "ArrowTabular", "Dataset", "duckplyr_df"}
)
_SWEEP_AFTER_BYTES = 16_000_000
_SWEEP_AFTER_TABLES = 200


class Snapshot:
    """The parent holds the table for as long as this object lives."""

    def __init__(self, store: Store, table: Sexp) -> None:
        self.number, self._released = next(store.ids), store.released
        self.table = Kept(table)
        self.layout: Kept | None = None
        """Keeps its vectors, which an edit by reference may take out of the table."""
        self.copy: Kept | None = None
        """The table as it was, if it may be edited by reference and is to be run again."""
        self.outline = _outline(table)
        self.vectors: list[tuple[Sexp, SentVector]] = []
        self.named: dict[str, SentVector] = {}

    def __del__(self) -> None:
        self._released.append(("tables", self.number))

    def is_current(self) -> bool:
        return self.outline == _outline(self.table.value) and all(
            column.holds(vector) for vector, column in self.vectors if column.exposed
        )


class Tables:
    def __init__(self, store: Store) -> None:
        self.keeps_copies = False
        self.columns = Columns(store)
        self._store = store
        self._current: dict[Sexp, Snapshot] = {}
        self._swept = self._survivors = 0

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
            self.columns.by_name.update(snapshot.named)

    def is_due_a_sweep(self) -> bool:
        return (
            self.columns.written - self._swept > _SWEEP_AFTER_BYTES
            or len(self._current) - self._survivors > _SWEEP_AFTER_TABLES
        )

    def sweep(self, reachable: Iterable[Sexp]) -> None:
        """Let go of the other tables. If one does turn up again, it is sent again."""
        known = self._current
        self._current = {table: known[table] for table in reachable if table in known}
        self.columns.keep_only(pair for kept in self._current.values() for pair in kept.vectors)
        self._swept, self._survivors = self.columns.written, len(self._current)

    def _send(self, table: Sexp, names_rows: bool) -> Snapshot:
        snapshot = Snapshot(self._store, table)
        if _is_lazy(table):
            described = {"form": "lazy", "rows": 0, "columns": [], "fields": {"library": "R"}}
        else:
            described = self._describe(snapshot, names_rows)
        self._store.waiting.append({"kind": "table", "id": snapshot.number, **described})
        # The addresses of an earlier state's vectors must not be used again while they are known.
        if earlier := self._current.get(table):
            self.columns.forget(
                {vector for vector, _ in earlier.vectors} - dict(snapshot.vectors).keys()
            )
        self._current[table] = snapshot
        return snapshot

    def _describe(self, snapshot: Snapshot, names_rows: bool) -> dict[str, Any]:
        snapshot.layout = api.call("layout", snapshot.table)
        layout = api.fields(snapshot.layout.value)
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
        columns = self.columns.of_table(names, vectors)
        snapshot.named = dict(zip(names, columns, strict=True))
        snapshot.vectors = list(zip(vectors, columns, strict=True))
        numbers = None
        if "row_numbers" in layout:
            (numbers,) = self.columns.of_table([""], [layout["row_numbers"]])
            snapshot.vectors.append((layout["row_numbers"], numbers))
        return {
            "form": api.strings(layout["form"])[0],
            "rows": rlib.INTEGER_ELT(layout["rows"], 0),
            "columns": [
                [name, column.sent.id, None if name == label else label]
                for name, column, label in zip(names, columns, labels, strict=True)
            ],
            "index": int(indexed),
            "row_numbers": numbers and numbers.sent.id,
            "groups": api.strings(layout.get("groups", rlib.R_NilValue)),
            "fields": {
                "library": "R",
                "unnamed": names[:1] if indexed else [],
                "key": api.strings(layout.get("key", rlib.R_NilValue)),
                "rowwise": "rowwise" in layout,
                "keeps_empty_groups": "keeps_empty_groups" in layout,
            },
        }

    def _is_index(self, labels: Sexp) -> bool:
        """Whether row names that look like numbers are among those of the last table with names."""
        last = self.columns.by_name.get(ROW_NAMES)
        return last is not None and api.is_true(api.call("is_among", labels, last.content))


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
    names = api.names(table) if api.length(table) else []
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
