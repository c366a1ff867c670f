"""Putting two scripts' columns into one type, so that only their values can differ."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.table import Column
from unwrangle.tables.cells import as_numbers, as_text, is_numeric, is_text
from unwrangle.tables.equality import in_one_type, plain
from unwrangle.tables.lineage import Rows

_SECONDS_IN = (86_400, 1, 3_600, 60, 604_800)
_DIGITS = 9
_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$"
_MOMENT = r"^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?$"
_INTERVAL = r"^[(\[]-?(\d|[iI]nf).*,.*[)\]]$"


def alike(first: Column, second: Column) -> tuple[Column, Column]:
    """7 is "7" and a date is its ISO text, but "007" stays another value than 7."""
    first, second = _plain(first), _plain(second)
    first, second = _toward(first, second), _toward(second, first)
    if {first.type, second.type} == {"integer", "number"}:
        first, second = _as_whole(first, second), _as_whole(second, first)
    if pair := in_one_type(first.values, second.values):
        return _holding(first, pair[0]), _holding(second, pair[1])
    return _holding(first, as_text(first)), _holding(second, as_text(second))


def _as_whole(column: Column, other: Column) -> Column:
    """Doubles beside ids that a double cannot hold, which casting the ids would make equal."""
    if column.type == "number" and (np.abs(as_numbers(other)) >= 2**53).any():
        with suppress(pa.ArrowInvalid):
            return Column(column.name, column.values.cast(pa.int64()), "integer")
    return column


def _holding(column: Column, values: pa.Array) -> Column:
    kind = "text" if pa.types.is_large_string(values.type) else column.type
    return Column(column.name, values, kind, column.native)


def _plain(column: Column) -> Column:
    if not is_text(column):
        return column
    texts = plain(column.values)
    if column.type == "other":
        interval = r"^Interval\((.*), (.*), closed='"
        texts = pc.replace_substring_regex(texts, interval + r"right'\)$", r"(\1,\2]")
        texts = pc.replace_substring_regex(texts, interval + r"left'\)$", r"[\1,\2)")
        texts = pc.replace_substring_regex(texts, r"^(?:\w+\()?'([^']*)'(?:, '.*')?\)?$", r"\1")
    if column.type != "text" and _all_match(texts, _INTERVAL):
        texts = pc.utf8_lower(pc.replace_substring_regex(texts, r" |\.0\b", ""))
    return Column(column.name, texts, "text", column.native)


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return all(
        pc.all(pc.match_substring_regex(part, pattern)).as_py() is not False
        for part in (texts[:100], texts)
    )


def _is_long_id(texts: pa.Array) -> bool:
    """Too long for a double."""
    return bool(pc.any(pc.match_substring_regex(texts, r"^-?\d{16,}$")).as_py())


def _toward(column: Column, other: Column) -> Column:
    """The column in the other's type, where that loses nothing."""
    values, name = column.values, column.name
    if column.type == "text":
        if is_numeric(other) and _all_match(values, _NUMBER) and not _is_long_id(values):
            return Column(name, values.cast(pa.float64()), "number")
        if other.type == "boolean" and _all_match(values, "(?i)^(true|false)$"):
            return Column(name, pc.equal(pc.utf8_lower(values), "true"), "boolean")
        if other.type in ("date", "datetime") and "period" in column.native.lower():
            values = pc.replace_substring_regex(values, r"^(\d{4}-\d\d)$", r"\1-01")
        if other.type in ("date", "datetime") and _all_match(values, _MOMENT):
            try:
                return Column(name, values.cast(pa.timestamp("us")), "datetime")
            except pa.ArrowInvalid:  # such as the 30th of February
                return column
    if column.type == "duration" and is_numeric(other) and values.null_count < len(values):
        seconds = as_numbers(column) / 1e6
        size, wanted = np.nansum(np.abs(seconds)), np.nansum(np.abs(as_numbers(other)))
        unit = min(_SECONDS_IN, key=lambda unit: abs(np.log((size / unit + 1) / (wanted + 1))))
        return Column(name, pa.array(seconds / unit, from_pandas=True), "number")
    return column


def codes(first: Column, second: Column) -> tuple[Rows, Rows]:
    """Small numbers for the values of two `alike` columns, equal where the values are."""
    values = pa.concat_arrays([first.values, second.values])
    if pa.types.is_floating(values.type):
        fraction, exponent = np.frexp(values.to_numpy(zero_copy_only=False))
        rounded = np.ldexp(fraction.round(_DIGITS), exponent) + 0.0
        values = pa.array(rounded, from_pandas=True)
    found = values.dictionary_encode(null_encoding="encode").indices.to_numpy().astype(np.int64)
    return found[: len(first.values)], found[len(first.values) :]
