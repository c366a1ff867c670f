"""pandas and numpy arrays described as Arrow buffers, without Arrow."""

from __future__ import annotations

import sys
from typing import Any


def buffers(kind: str, data: Any, missing: Any = None) -> dict[str, Any]:
    """An array of fixed-width values."""
    return {"as": kind, "length": len(data), "buffers": [validity(missing), view(data)]}


def view(data: Any) -> memoryview:
    """The bytes of a numpy array, without a copy where they lie together."""
    numpy = sys.modules["numpy"]
    if not data.dtype.isnative:
        data = data.astype(data.dtype.newbyteorder("="))
    return memoryview(numpy.ascontiguousarray(data).view("u1"))


def validity(missing: Any) -> memoryview | None:
    if missing is None or not missing.any():
        return None
    return view(sys.modules["numpy"].packbits(~missing, bitorder="little"))


def offsets(sizes: Any, count: int) -> memoryview:
    numpy = sys.modules["numpy"]
    ends = numpy.zeros(count + 1, "i8")
    numpy.cumsum(numpy.fromiter(sizes, "i8", count), out=ends[1:])
    return view(ends)


def texts(cells: list[str], missing: Any = None) -> dict[str, Any]:
    joined = "".join(cells)
    if joined.isascii():
        sizes, data = map(len, cells), joined.encode()
    else:  # a lone surrogate has no UTF-8
        encoded = [cell.encode("utf-8", "backslashreplace") for cell in cells]
        sizes, data = map(len, encoded), b"".join(encoded)
    held = [validity(missing), offsets(sizes, len(cells)), memoryview(data)]
    return {"as": "large_string", "length": len(cells), "buffers": held}


def arrow_texts(chunks: Any) -> dict[str, Any]:
    """Text that is in Arrow already, as its own buffers."""
    arrow = sys.modules["pyarrow"]
    chunks = chunks.cast(arrow.large_string()) if chunks.type != arrow.large_string() else chunks
    if not len(chunks):
        return texts([])
    array = chunks.chunk(0)
    if chunks.num_chunks > 1 or array.offset:
        array = arrow.concat_arrays(chunks.chunks)
    present, ends, data = (memoryview(part or b"").cast("B") for part in array.buffers())
    ends = ends[: 8 * (len(array) + 1)]
    present = present[: (len(array) + 7) // 8]
    held = [present if array.null_count else None, ends, data[: ends.cast("q")[-1]]]
    return {"as": "large_string", "length": len(array), "buffers": held}


def plain(data: Any, missing: Any = None) -> tuple[str, dict[str, Any]] | None:
    """The type and description of a numpy array that Arrow can hold exactly."""
    kind, size = data.dtype.kind, data.dtype.itemsize
    if kind == "b":
        return "boolean", {**buffers("uint8", data, missing), "cast": "bool"}
    if kind == "f" and size <= 8:
        return "number", buffers("float64", data.astype("f8", copy=False), missing)
    if kind == "i" or (kind == "u" and (size < 8 or not (data >> 63).any())):
        return "integer", buffers("int64", data.astype("i8", copy=False), missing)
    if kind in "mM":
        numpy = sys.modules["numpy"]
        unit = numpy.datetime_data(data.dtype)[0]
        if unit not in ("s", "ms", "us", "ns"):
            unit, data = "us", data.astype(f"{kind}8[us]")
        name, held = ("datetime", "timestamp") if kind == "M" else ("duration", "duration")
        return name, buffers(f"{held}[{unit}]", data, numpy.isnat(data))
    return None


def zone_name(zone: Any) -> str:
    """A time zone as Arrow names it."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    name = name or str(getattr(zone, "_filename", "")).partition("zoneinfo/")[2]
    if name:
        return str(name)
    offset = zone.utcoffset(None)
    if not offset:
        return "UTC"
    hours, minutes = divmod(abs(int(offset.total_seconds())) // 60, 60)
    return f"{'-' if offset.days < 0 else '+'}{hours:02}:{minutes:02}"
