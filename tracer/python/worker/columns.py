"""A pandas column of any type, as a column that the parent holds."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from ...worker.store import SMALL, Sent, Store
from .arrays import arrow_texts, buffers, plain, zone_name
from .objects import describe_objects, object_array


class Columns:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Arrow's buffers and Python's texts never change, so their addresses are enough.
        self._by_address: WeakValueDictionary[Any, Sent] = WeakValueDictionary()
        self._short: WeakValueDictionary[Any, Sent] = WeakValueDictionary()

    def send(self, array: Any, likely: Sent | None = None) -> Sent:
        is_numpy = type(array) is sys.modules["numpy"].ndarray
        if is_numpy and array.dtype.kind != "O" and array.nbytes <= SMALL:
            return self._send_short(array)
        native = str(array.dtype)
        array = _unwrapped(array)
        chunks = _arrow(array)
        if chunks is not None:
            key: Any = (native, *map(_addresses, chunks.chunks))
        elif type(array) is sys.modules["numpy"].ndarray and array.dtype.kind == "O":
            key = (native, array.tobytes())
        else:
            return self._store.column({**describe(array), "native": native}, likely)
        if likely and likely.memory and likely.memory[0] == key:
            return likely
        if (sent := self._by_address.get(_sampled(key))) and sent.memory[0] == key:
            return sent
        described = describe(array) if chunks is not None else describe_objects(array, key[1])
        sent = self._store.column({**described, "native": native}, likely)
        if chunks is not None or described["type"] not in ("list", "other"):
            sent.memory = key, array.copy() if chunks is None else chunks
            self._by_address[_sampled(key)] = sent
        return sent

    def _send_short(self, array: Any) -> Sent:
        """A wide table has thousands of these, so one that was sent is not described again."""
        key = array.dtype, len(array), hash(array.tobytes())
        if not (sent := self._short.get(key)):
            described = {**describe(array), "native": _dtype_name(array.dtype)}
            sent = self._short[key] = self._store.add(described, key)
        return sent


@lru_cache(maxsize=64)
def _dtype_name(dtype: Any) -> str:
    return str(dtype)


def _sampled(key: tuple[Any, ...]) -> tuple[Any, ...]:
    """Hashing every address of a long column would cost more than comparing them."""
    if len(key) == 2 and isinstance(key[1], bytes):
        return key[0], len(key[1]), key[1][:: len(key[1]) // 4093 | 1]
    return key


def _addresses(chunk: Any) -> tuple[int, ...]:
    return chunk.offset, len(chunk), *(buffer.address for buffer in chunk.buffers() if buffer)


def _arrow(array: Any) -> Any:
    """The Arrow data behind a pandas array, if that is where it is."""
    held = vars(array) if hasattr(array, "__dict__") else {}
    chunks = held.get("_pa_array", held.get("_data"))
    return chunks if type(chunks).__name__ == "ChunkedArray" else None


def _unwrapped(array: Any) -> Any:
    """The numpy array, where there is no more to a pandas array than that."""
    numpy, kind = sys.modules["numpy"], type(array).__name__
    if kind in ("PandasArray", "NumpyExtensionArray", "StringArray", "StringArrayNumpySemantics"):
        return array._ndarray
    if kind == "SparseArray" or isinstance(array, numpy.ndarray):
        return numpy.asarray(array)
    return array


def describe(array: Any) -> dict[str, Any]:
    numpy, pandas = sys.modules["numpy"], sys.modules["pandas"]
    array = _unwrapped(array)
    if (chunks := _arrow(array)) is not None:
        return _describe_arrow(chunks)
    if isinstance(array, pandas.Categorical):
        return _describe_categories(array)
    typed, extra = None, {}
    if isinstance(array, numpy.ndarray):
        typed = plain(array)
    elif isinstance(array, (pandas.arrays.DatetimeArray, pandas.arrays.TimedeltaArray)):
        typed = plain(array._ndarray)
        if typed and getattr(array, "tz", None):
            typed[1]["zone"] = zone_name(array.tz)
    elif hasattr(array, "_mask") and isinstance(getattr(array, "_data", None), numpy.ndarray):
        typed = plain(array._data, array._mask)
        if array._data.dtype.kind == "f" and (nan := numpy.isnan(array._data) & ~array._mask).any():
            extra["nan"] = {**buffers("uint8", nan), "cast": "bool"}
    if typed:
        return {"type": typed[0], "values": typed[1], **extra}
    return describe_objects(numpy.asarray(array.astype(object)))


def _describe_categories(array: Any) -> dict[str, Any]:
    codes = array.codes
    values = {
        "codes": buffers("int32", codes.astype("i4"), codes < 0),
        "levels": describe(array.categories.to_flat_index()._values)["values"],
        "ordered": bool(array.ordered),
    }
    return {"type": "category", "values": values}


def _describe_arrow(chunks: Any) -> dict[str, Any]:
    arrow = sys.modules["pyarrow"]
    kind, types = chunks.type, arrow.types
    if types.is_string(kind) or types.is_large_string(kind):
        return {"type": "text", "values": arrow_texts(chunks)}
    if types.is_dictionary(kind):
        return describe(chunks.to_pandas().array)
    missing = chunks.is_null().to_numpy()
    if types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        filler = arrow.scalar(0).cast(kind)
        typed = plain(chunks.fill_null(filler).to_numpy(), missing)
    elif types.is_timestamp(kind) or types.is_duration(kind):
        typed = plain(chunks.to_numpy())
        if typed and getattr(kind, "tz", None):
            typed[1]["zone"] = kind.tz
    else:
        typed = None
    if typed:
        return {"type": typed[0], "values": typed[1]}
    return describe_objects(object_array(chunks.to_pylist()))
