"""Casting columns to text, to numbers or to each other's type, and comparing across types."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.table import Column
from unwrangle.tables.equality import in_one_type, missing, plain, same_values
from unwrangle.tables.spelling import all_match

_SECONDS_IN = (86_400, 1, 3_600, 60, 604_800)
_NUMBER = r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?"
_MOMENT = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?"
_INTERVAL = r"[(\[]-?(\d|[iI]nf).*,.*[)\]]"
_MISSING_AS_TEXT = ("nan", "None", "<NA>", "NaT", "NA")
SAMPLE = 300
"""How many rows a search looks at. What it finds is then tried on all of them."""


def is_text(column: Column) -> bool:
    return column.type in ("text", "category", "other") and _is_string(plain(column.values[:0]))


def is_numeric(column: Column) -> bool:
    return column.type in ("integer", "number")


def _is_string(values: pa.Array) -> bool:
    return bool(pa.types.is_large_string(values.type))


def as_text(column: Column) -> pa.Array:
    values = column.values if column.type == "date" else plain(column.values)
    return values.cast(pa.large_string())


def as_numbers(column: Column) -> np.ndarray:
    """The values as floats, with NaN for what is missing or no number."""
    values = plain(column.values)
    if _is_string(values):
        encoded = values.dictionary_encode()
        levels = encoded.dictionary.to_pandas()
        if column.type == "other":
            levels = levels.str.strip("'")
        numbers = pd.to_numeric(levels, errors="coerce").to_numpy(float, na_value=np.nan)
        values = pa.array(numbers).take(encoded.indices)
    elif pa.types.is_temporal(values.type):
        values = values.view(pa.int64())
    found: np.ndarray = values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return found


def sample_rows(rows: int, most: int = SAMPLE) -> np.ndarray:
    """Rows spread over the table, since its first ones are often alike."""
    return np.arange(rows) if rows <= most else np.linspace(0, rows - 1, most).astype(np.int64)


def with_missing_restored(new: Column, old: Column) -> Column:
    """A cast to text may spell out a missing value, which makes no value of it."""
    if new.type != "text" or new.values.null_count >= old.values.null_count:
        return new
    is_spelt = pc.is_in(new.values, value_set=pa.array(_MISSING_AS_TEXT, new.values.type))
    nulls = pc.and_(is_spelt, old.values.is_null())
    return replace(new, values=pc.if_else(nulls, pa.scalar(None, new.values.type), new.values))


def holds_same_values(old: Column, new: Column) -> bool:
    """Whether only the type differs: `"12"` is 12, but a date that was parsed is not its text."""
    if same_values(old, new):
        return True
    if len(old.values) != len(new.values) or new.type in ("date", "datetime", "list"):
        return False
    if not np.array_equal(missing(old.values), missing(new.values)):
        return False
    if old.type == new.type == "text" or old.type == "list":
        return False
    if old.type in ("date", "datetime", "boolean") and is_text(new):
        # A time is written with or without its zeros.
        texts = (pc.utf8_lower(as_text(column)) for column in (old, new))
        written = (pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "") for text in texts)
        return bool(pc.all(pc.equal(*written)).as_py())
    if old.type in ("date", "datetime", "duration"):
        return False
    if is_text(new) and pc.any(pc.match_substring_regex(as_text(new), r"^(0\d|\s)")).as_py():
        return False  # padded
    first, second = as_numbers(old), as_numbers(new)
    close = np.isclose(first, second, rtol=1e-6, atol=0)
    return bool((close | missing(new.values)).all())


def text_pairs(first: Column, second: Column) -> list[tuple[str, str]]:
    """A sample of the rows in which both have a value, as text."""
    present = np.flatnonzero(~(missing(first.values) | missing(second.values)))
    rows = pa.array(present[sample_rows(len(present))])
    sides = (as_text(Column("", c.values.take(rows), c.type)).to_pylist() for c in (first, second))
    return list(zip(*sides, strict=True))


def is_cut_from(piece: Column, whole: Column) -> bool:
    if not is_text(whole) or piece.type in ("list", "duration", "time"):
        return False
    pairs = text_pairs(piece, whole)
    return all(part in text for part, text in pairs) and any(
        part and part != text for part, text in pairs
    )


def alike(first: Column, second: Column) -> tuple[Column, Column]:
    """Both in one type. 7 is "7" and a date is its ISO text, but "007" is not 7."""
    first, second = _as_plain_text(first), _as_plain_text(second)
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


def _as_plain_text(column: Column) -> Column:
    if not is_text(column):
        return column
    texts = plain(column.values)
    if column.type == "other":
        interval = r"^Interval\((.*), (.*), closed='"
        texts = pc.replace_substring_regex(texts, interval + r"right'\)$", r"(\1,\2]")
        texts = pc.replace_substring_regex(texts, interval + r"left'\)$", r"[\1,\2)")
        texts = pc.replace_substring_regex(texts, r"^(?:\w+\()?'([^']*)'(?:, '.*')?\)?$", r"\1")
    if column.type != "text" and all_match(texts, _INTERVAL):
        texts = pc.utf8_lower(pc.replace_substring_regex(texts, r" |\.0\b", ""))
    return Column(column.name, texts, "text", column.native)


def _is_long_id(texts: pa.Array) -> bool:
    """Too long for a double."""
    return bool(pc.any(pc.match_substring_regex(texts, r"^-?\d{16,}$")).as_py())


def _toward(column: Column, other: Column) -> Column:
    """The column in the other's type, where that loses nothing."""
    values, name = column.values, column.name
    if column.type == "text":
        if is_numeric(other) and all_match(values, _NUMBER) and not _is_long_id(values):
            return Column(name, values.cast(pa.float64()), "number")
        if other.type == "boolean" and all_match(values, "(?i)true|false"):
            return Column(name, pc.equal(pc.utf8_lower(values), "true"), "boolean")
        if other.type in ("date", "datetime") and column.is_period:
            values = pc.replace_substring_regex(values, r"^(\d{4}-\d\d)$", r"\1-01")
        if other.type in ("date", "datetime") and all_match(values, _MOMENT):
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
