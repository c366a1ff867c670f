"""Sending R vectors to the parent as their own bytes, each only once.

R copies whatever it modifies while something else refers to it. So as long as a vector is kept
here, the same address means the same content. Only data.table breaks that rule, and vectors in
its reach are compared with a copy.
"""

from __future__ import annotations

from collections.abc import Iterable

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Kept, Sexp
from unwrangle.tracer.worker.link import Message
from unwrangle.tracer.worker.store import Sent, Store

_PLAIN = {
    api.LOGICAL: {"type": "boolean", "native": "logical"},
    api.INTEGER: {"type": "integer", "native": "integer"},
    api.DOUBLE: {"type": "number", "native": "numeric"},
}
_STORED_AS = {api.LOGICAL: "i4", api.INTEGER: "i4", api.DOUBLE: "f8", api.RAW: "u1"}


class SentVector:
    """The parent holds it for as long as this object lives."""

    __slots__ = ("content", "exposed", "sent")

    def __init__(self, sent: Sent, vector: Sexp) -> None:
        self.sent, self.content = sent, Kept(vector)
        self.exposed = False
        """Whether the vector may be changed in place. The content is then a copy."""

    def expose(self) -> None:
        if not self.exposed:
            self.content, self.exposed = Kept(api.shallow_copy(self.content.value)), True

    def holds(self, vector: Sexp) -> bool:
        compare = api.same_bytes if self.exposed else api.identical
        return compare(self.content.value, vector)


class Columns:
    def __init__(self, store: Store) -> None:
        self.written = 0
        """The bytes sent so far."""
        self.by_name: dict[str, SentVector] = {}
        """The likeliest match for a column of that name: joins and edits copy what they keep."""
        self._store = store
        self._by_address: dict[Sexp, SentVector] = {}
        api.expose("digest", _digest)

    def of_table(self, names: list[str], vectors: list[Sexp]) -> list[SentVector]:
        """The caller keeps the vectors until it leaves them out of `keep_only`."""
        known: dict[Sexp, SentVector | None] = {}
        for name, vector in zip(names, vectors, strict=True):
            column = self._at(vector)
            if not column and (likely := self.by_name.get(name)) and likely.holds(vector):
                column = likely
            known[vector] = column or known.get(vector)
        new = self._send([vector for vector, column in known.items() if not column])
        found = {vector: column or new[vector] for vector, column in known.items()}
        self._by_address.update(found)
        columns = [found[vector] for vector in vectors]
        self.by_name.update(zip(names, columns, strict=True))
        return columns

    def of_vector(self, vector: Sexp) -> SentVector:
        self._by_address[vector] = column = self._at(vector) or self._send([vector])[vector]
        return column

    def keep_only(self, vectors: Iterable[tuple[Sexp, SentVector]]) -> None:
        self._by_address = dict(vectors)
        staying = set(self._by_address.values())
        self.by_name = {name: column for name, column in self.by_name.items() if column in staying}

    def forget(self, vectors: Iterable[Sexp]) -> None:
        for vector in vectors:
            self._by_address.pop(vector, None)

    def _at(self, vector: Sexp) -> SentVector | None:
        column = self._by_address.get(vector)
        return None if column and column.exposed and not column.holds(vector) else column

    def _send(self, vectors: list[Sexp]) -> dict[Sexp, SentVector]:
        described = {
            vector: {**_PLAIN[kind], "data": self._buffer(vector)}
            for vector in vectors
            if (kind := api.type_of(vector)) in _PLAIN and api.is_plain(vector)
        }
        if others := [vector for vector in vectors if vector not in described]:
            encoded = api.call("encode_all", *others)
            described.update(zip(others, map(self._message, api.items(encoded.value)), strict=True))
        return {
            vector: SentVector(self._store.add(message, None), vector)
            for vector, message in described.items()
        }

    def _message(self, encoded: Sexp) -> Message:
        message: Message = {}
        for name, value in api.fields(encoded).items():
            if (kind := api.type_of(value)) == api.CHARACTER:
                message[name] = api.strings(value)[0]
            else:
                message[name] = self._message(value) if kind == api.LIST else self._buffer(value)
        return message

    def _buffer(self, vector: Sexp) -> Message:
        memory = memoryview(api.memory(vector))
        self.written += len(memory)
        return {"as": _STORED_AS[api.type_of(vector)], "buffer": memory}


def _digest(arguments: Sexp, _: Sexp) -> Sexp:
    from hashlib import blake2b

    return api.to_r(blake2b(api.memory(api.car(arguments)), digest_size=10).hexdigest())
