"""A worker's messages as tables and values. They are only ever read as data."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.event import Deferred, OwnFunction, Unseen, Value, Vector
from unwrangle.core.syntax import Function, Node
from unwrangle.core.table import Column, GroupBy, Table
from unwrangle.tracer.worker.link import Message

T = TypeVar("T")


class Decoded(dict[Any, T]):
    """What has been decoded, by id. Asking for what could not be decoded raises its fault."""

    def __init__(self) -> None:
        self.faults: dict[Any, Exception] = {}

    def __missing__(self, key: Any) -> T:
        raise self.faults.get(key) or KeyError(key)


class Decoder:
    def __init__(
        self, functions: Sequence[Function], nodes: Sequence[Node], numbers: Iterator[int]
    ) -> None:
        self.columns: Decoded[Column] = Decoded()
        self.tables: Decoded[Table] = Decoded()
        self.table_ids: dict[Any, str] = {}
        self._functions, self._nodes, self._numbers = functions, nodes, numbers
        self._packs: dict[str, bytes] = {}

    def hold(self, held: Decoded[T], message: Message, decode: Callable[[Message], T]) -> None:
        """Decode now. A fault is put off until a step needs the result, and costs only that."""
        try:
            held[message["id"]] = decode(message)
        except Exception as error:
            held.faults[message["id"]] = error.with_traceback(None)

    def release(self, message: Message) -> None:
        for table in message.get("tables", ()):
            self.tables.pop(table, None)
        for column in message.get("columns", ()):
            self.columns.pop(column, None)
        _remove(message.get("files", ()))

    def drop_files(self) -> None:
        """Remove the files that have been read. What is mapped stays readable."""
        _remove([*self._packs])
        self._packs.clear()

    def column(self, message: Message) -> Column:
        nan, cells = message.get("nan"), message.get("cells")
        return Column(
            "",
            self.array(message["values"]),
            message["type"],
            message.get("native", ""),
            nan=nan and self.array(nan),
            cells=cells and self.array(cells),
        )

    def table(self, message: Message) -> Table:
        # A view, such as some columns of a groupby, goes by the id of the table that it shows.
        shows = self.table_ids.get(message.get("view_of"))
        self.table_ids[message["id"]] = name = shows or f"t{next(self._numbers)}"
        numbers = message.get("row_numbers")
        whole = self.table_ids.get(message.get("picked_from"))
        group_by = message.get("group_by")
        return Table(
            tuple(self._named(*column) for column in message["columns"]),
            message["rows"],
            name,
            message.get("form", "frame"),
            message.get("index", 0),
            None if numbers is None else self.columns[numbers].values,
            tuple(message.get("groups", ())),
            picked_from=None if whole == name else whole,
            group_by=group_by and GroupBy(**self._fields(group_by)),
            **self._fields(message.get("fields")),
        )

    def _fields(self, sent: Mapping[str, Any] | None) -> dict[str, Any]:
        values = self.values(sent)
        return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}

    def _named(self, name: str, key: Any, label: Any = None) -> Column:
        return replace(self.columns[key], name=name, label=self.value(label))

    def values(self, sent: Mapping[str, Any] | None) -> dict[str, Value]:
        return {name: self.value(value) for name, value in (sent or {}).items()}

    def value(self, sent: Any) -> Any:
        if isinstance(sent, list):
            return [self.value(item) for item in sent]
        if not isinstance(sent, dict):
            return sent
        match sent:
            case {"table": key}:
                return self.tables[key]
            case {"unseen": name}:
                return Unseen(name)
            case {"vector": key}:
                names = sent.get("names")
                return Vector(self.columns[key], None if names is None else tuple(names))
            case {"dict": pairs}:
                return {self.value(key): self.value(value) for key, value in pairs}
            case {"tuple": items}:
                return tuple(self.value(items))
            case {"function": number}:
                return OwnFunction(self._functions[number], self.values(sent.get("values")))
            case {"deferred": arguments}:
                code = tuple((name, self._nodes[number]) for name, number in arguments)
                return Deferred(code, self.values(sent.get("values")))
            case {"date": text}:
                return datetime.date.fromisoformat(text)
            case {"datetime": text}:
                return _moment(text, sent.get("zone"))
            case {"seconds": seconds}:
                return datetime.timedelta(seconds=seconds)
        raise ValueError(f"unknown kind of value: {sorted(sent)}")

    def array(self, sent: Message) -> pa.Array:
        """One unchunked array, in which NaN is null and text is `large_string`."""
        values = self._stored(sent)
        if "cast" in sent:
            values = values.cast(pa.type_for_alias(sent["cast"]))
        if sent.get("zone"):
            values = values.view(pa.timestamp(values.type.unit, sent["zone"]))
        if pa.types.is_string(values.type):
            return values.cast(pa.large_string())
        if pa.types.is_floating(values.type):
            return _without_nan(values)
        return values

    def _stored(self, sent: Message) -> pa.Array:
        match sent:
            case {"buffers": buffers, "as": kind, "length": length}:
                held = [buffer and self.buffer(*buffer) for buffer in buffers]
                if kind == "list":
                    items = self.array(sent["items"])
                    kind = pa.large_list(items.type)
                    return pa.Array.from_buffers(kind, length, held, children=[items])
                return pa.Array.from_buffers(pa.type_for_alias(kind), length, held)
            case {"codes": codes, "levels": levels}:
                ordered = sent.get("ordered", False)
                return pa.DictionaryArray.from_arrays(
                    self.array(codes), self.array(levels), ordered=ordered
                )
            case {"take": positions, "from": distinct}:
                return self.array(distinct).take(self.array(positions))
        raise ValueError(f"unknown kind of array: {sorted(sent)}")

    def buffer(self, path: str, start: int | None = None, end: int | None = None) -> pa.Buffer:
        """A whole file, or a part of one that many small buffers share."""
        if start is None:
            return _mapped(path)
        if path not in self._packs:
            with open(path, "rb") as pack:
                self._packs[path] = pack.read()
        return pa.py_buffer(self._packs[path][start:end])


def _mapped(path: str) -> pa.Buffer:
    with pa.memory_map(path) as file:
        return file.read_buffer()


def _remove(paths: Sequence[str]) -> None:
    for path in paths:
        with suppress(OSError):
            os.unlink(path)


def _without_nan(values: pa.Array) -> pa.Array:
    nan = pc.is_nan(values)
    if not nan.true_count:
        return values
    if values.null_count or values.offset:
        return pc.if_else(nan, None, values)
    buffers = [pc.invert(nan).buffers()[1], values.buffers()[1]]
    return pa.Array.from_buffers(values.type, len(values), buffers)


def _moment(text: str, zone: str | None) -> datetime.datetime:
    moment = datetime.datetime.fromisoformat(text)
    if not zone:
        return moment
    where = ZoneInfo(zone)
    return moment.astimezone(where) if moment.tzinfo else moment.replace(tzinfo=where)
