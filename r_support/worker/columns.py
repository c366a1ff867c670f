"""Sending R vectors to the parent as their own bytes."""

from __future__ import annotations

import binascii
from typing import Any

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Sexp, rlib
from unwrangle.tracer.worker.link import Link

Message = dict[str, Any]

_PLAIN = {
    api.LOGICAL: ("boolean", "logical"),
    api.INTEGER: ("integer", "integer"),
    api.DOUBLE: ("number", "numeric"),
}
_LARGEST_INLINE = 16_384


class ColumnWriter:
    def __init__(self, link: Link) -> None:
        self.written = 0
        """The bytes sent so far."""
        self._link = link
        api.expose("digest", _digest)

    def send(self, number: int, vector: Sexp) -> None:
        plain = _PLAIN.get(api.type_of(vector))
        if plain and rlib.ATTRIB(vector) == rlib.R_NilValue:
            described = {"type": plain[0], "native": plain[1], "data": self._buffer(vector)}
        else:
            encoded = api.call("encoded", vector)
            described = self._message(encoded.value)
        self._link.send({"kind": "column", "id": number, **described})

    def _message(self, encoded: Sexp) -> Message:
        message: Message = {}
        for name, value in api.fields(encoded).items():
            if api.type_of(value) == api.CHARACTER:
                message[name] = api.strings(value)[0]
            elif api.type_of(value) == api.LIST:
                message[name] = self._message(value)
            else:
                message[name] = self._buffer(value)
        return message

    def _buffer(self, vector: Sexp) -> Message:
        memory = api.memory(vector)
        self.written += len(memory)
        stored = {api.DOUBLE: "f8", api.RAW: "u1"}.get(api.type_of(vector), "i4")
        if len(memory) <= _LARGEST_INLINE:
            return {"as": stored, "bytes": binascii.b2a_base64(memory, newline=False).decode()}
        path = self._link.new_file()
        with open(path, "wb") as file:
            file.write(memory)
        return {"as": stored, "file": path}


def _digest(arguments: Sexp, _: Sexp) -> Sexp:
    from hashlib import blake2b

    return api.to_r(blake2b(api.memory(api.car(arguments)), digest_size=10).hexdigest())
