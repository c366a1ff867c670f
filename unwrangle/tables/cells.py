"""How the cells of two columns stand to each other, across types and within text."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.table import Column
from unwrangle.tables.equality import missing, plain, same_values

_SPELT_GAPS = ("nan", "None", "<NA>", "NaT", "NA")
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


def without_spelt_gaps(new: Column, old: Column) -> Column:
    """A cast to text may spell out a missing value, which makes no value of it."""
    if new.type != "text" or new.values.null_count >= old.values.null_count:
        return new
    is_spelt = pc.is_in(new.values, value_set=pa.array(_SPELT_GAPS, new.values.type))
    gaps = pc.and_(is_spelt, old.values.is_null())
    return replace(new, values=pc.if_else(gaps, pa.scalar(None, new.values.type), new.values))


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
