"""Snapshots of tables. The parent holds each for as long as the script holds its table."""

from __future__ import annotations

import sys
from typing import Any
from weakref import WeakValueDictionary, ref

from ...worker.labels import names_of
from ...worker.limits import MAX_COLUMNS
from ...worker.store import Sent, Store
from .columns import Columns
from .groups import group_keys, group_options, grouped_rows, selection
from .kinds import GROUPED, KINDS, LAZY, SERIES, is_table, package_of
from .scalars import encode_label


class Snapshot:
    def __init__(self, store: Store, described: dict[str, Any], columns: dict[Any, Sent]) -> None:
        self.id = next(store.ids)
        self.described = described
        self.columns = columns
        self._released = store.released
        self.message = {"kind": "table", "id": self.id, **described}
        store.waiting.append(self.message)

    def __del__(self) -> None:
        self._released.append(("tables", self.id))


class _Seen:
    def __init__(self, table: ref[Any]) -> None:
        self.table = table
        self.snapshot: Snapshot | None = None
        self.current = False
        self.ended: int | None = None
        """The statement whose last act was to take the snapshot."""


class Tables:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.columns = Columns(store)
        self.statements = 0
        """How many have begun."""
        self.unwatched = False
        """Whether some run without being counted."""
        self._seen: dict[int, _Seen] = {}
        self._by_columns: WeakValueDictionary[tuple[int, ...], Snapshot] = WeakValueDictionary()

    def has_seen(self, table: Any) -> bool:
        return id(table) in self._seen

    def current(self, value: Any) -> Snapshot | None:
        """The last snapshot, unless a step has changed the table since."""
        seen = self._seen.get(id(value)) if is_table(value) else None
        return seen.snapshot if seen and seen.current else None

    def skip(self, table: Any) -> None:
        """Note a table that a step made or changed, without looking at it."""
        self._entry(table).current = False

    def end_statement(self, tables: list[Any]) -> None:
        for table in tables:
            self._entry(table).ended = self.statements

    def as_input(self, table: Any) -> Snapshot:
        """A table that the statement just before gave cannot have changed, and is not compared."""
        seen = self._entry(table)
        untouched = seen.ended == self.statements - 1 and seen.current and not self.unwatched
        return seen.snapshot if untouched and seen.snapshot else self.snapshot(table)

    def snapshot(self, table: Any, is_new: bool = False) -> Snapshot:
        """The same snapshot as last time, if the table is as it was.

        A copy that no step made, such as `pipe` hands on, counts as the table that it equals.
        """
        seen = self._entry(table)
        last = seen.snapshot
        if not (last and "view_of" in last.described):
            columns = dict(last.columns) if last else {}
            described = self._describe(table, columns)
            key = tuple(sent.id for sent in columns.values())
            last = last if last or is_new else self._by_columns.get(key)
            if not (last and _same(described, last.described)):
                last = Snapshot(self.store, described, columns)
            self._by_columns[key] = last
        seen.snapshot, seen.current = last, True
        return last

    def view(self, picked: Any, grouped: Any, fresh: Snapshot | None) -> Snapshot:
        """Picking columns of a groupby is no step: it is the same table with another selection."""
        whole = fresh or self.snapshot(grouped)
        group_by = {**whole.described["group_by"], **selection(picked)}
        described = {**whole.described, "group_by": group_by, "view_of": whole.id}
        seen = self._entry(picked)
        seen.snapshot, seen.current = Snapshot(self.store, described, whole.columns), True
        return seen.snapshot

    def _entry(self, table: Any) -> _Seen:
        key, seen = id(table), self._seen
        if key not in seen:
            seen[key] = _Seen(ref(table, lambda _: seen.pop(key, None)))
        return seen[key]

    def _describe(self, table: Any, sent: dict[Any, Sent]) -> dict[str, Any]:
        """`sent` holds the columns as they last were, and is brought up to date."""
        kind = KINDS[type(table)]
        if kind == LAZY:
            library = {"library": package_of(table)}
            return {"rows": 0, "form": "lazy", "columns": [], "fields": library}
        data = grouped_rows(table) if kind == GROUPED else table
        is_series = KINDS[type(data)] == SERIES
        labels = [0 if data.name is None else data.name] if is_series else data.columns.tolist()
        if len(labels) > MAX_COLUMNS:
            raise ValueError(f"the table has more than {MAX_COLUMNS:,} columns")
        arrays = [data._values] if is_series else list(data._iter_column_arrays())
        levels, leading, numbers = _index(data.index)
        names = names_of(labels, levels)
        unnamed = [name for name, level in zip(names, levels) if level is None]
        unnamed += names[-1:] if is_series and data.name is None else []
        labels, arrays = [*levels, *labels], [*leading, *arrays]
        version = sys.modules["pandas"].__version__.split(".")[:2]
        fields: dict[str, Any] = {
            "library": "pandas",
            "library_version": [int(part) for part in version],
            "unnamed": unnamed,
            "column_levels": [] if is_series else list(map(encode_label, data.columns.names)),
        }
        if len(levels) > 1:
            ordered = (level.is_monotonic_increasing for level in data.index.levels)
            fields["unsorted_levels"] = [name for name, is_so in zip(names, ordered) if not is_so]
        groups, group_by = [], None
        if kind == GROUPED:
            keys = group_keys(table, names, labels, len(levels))
            groups = [key.column for key in keys]
            computed = [key for key in keys if key.values is not None]
            names += [key.column for key in computed]
            labels += [key.column for key in computed]
            arrays += [key.values for key in computed]
            group_by = {**group_options(table), **selection(table)}
            group_by["keys"] = [key.result for key in keys]
            group_by["computed"] = [key.column for key in computed]
        before = dict(sent)
        sent.clear()
        columns = []
        for name, label, array in zip(names, labels, arrays):
            sent[name] = self.columns.send(array, before.get(name))
            is_plain = label is None or (type(label) is str and label == name) or name in unnamed
            columns.append([name, sent[name].id, *([] if is_plain else [encode_label(label)])])
        if numbers is not None:
            sent[None] = self.columns.send(numbers, before.get(None))
        return {
            "rows": len(data),
            "form": "series" if is_series else "frame",
            "columns": columns,
            "index": len(levels),
            "row_numbers": None if numbers is None else sent[None].id,
            "groups": groups,
            "group_by": group_by,
            "fields": fields,
        }


def _same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return one == other or repr(one) == repr(other)  # a label may be NaN, which equals nothing


def _index(index: Any) -> tuple[list[Any], list[Any], Any]:
    """The labels and values of the levels that count as columns, or else the row numbers."""
    numpy, pandas = sys.modules["numpy"], sys.modules["pandas"]
    if isinstance(index, pandas.MultiIndex):
        levels = [index.get_level_values(level)._values for level in range(index.nlevels)]
        return list(index.names), levels, None
    is_range = isinstance(index, pandas.RangeIndex)
    if index.name is None and (
        not len(index) or (is_range and (index.start, index.step) == (0, 1))
    ):
        return [], [], None
    values = numpy.arange(index.start, index.stop, index.step) if is_range else index._values
    if index.name is not None or not (
        isinstance(values, numpy.ndarray) and values.dtype.kind == "i"
    ):
        return [index.name], [values], None
    in_place = values[-1] == len(values) - 1 and (values == numpy.arange(len(values))).all()
    return [], [], None if in_place else values
