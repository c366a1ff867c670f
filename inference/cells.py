"""How the cells of two columns stand to each other, across types and within text."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.table import Column
from unwrangle.inference.comparison import missing, plain, same_values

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
    if old.type in ("date", "datetime", "boolean", "other") and is_text(new):
        written = (pc.utf8_lower(pc.utf8_trim(as_text(column), "'")) for column in (old, new))
        return bool(pc.all(_starts_alike(*written)).as_py())
    if old.type in ("date", "datetime", "duration"):
        return False
    if is_text(new) and pc.any(pc.match_substring_regex(as_text(new), r"^(0\d|\s)")).as_py():
        return False  # padded
    first, second = as_numbers(old), as_numbers(new)
    close = np.isclose(first, second, rtol=1e-6, atol=0)
    return bool((close | missing(new.values)).all())


def _starts_alike(first: pa.Array, second: pa.Array) -> pa.Array:
    # A time is written with or without its zeros.
    return pc.equal(*(pc.utf8_rtrim(values, "0:. ") for values in (first, second)))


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
