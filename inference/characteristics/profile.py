"""A table's cells as numbers that are equal where the cells are, so that numpy can compare them."""

from __future__ import annotations

import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from unwrangle.core.event import Scalar
from unwrangle.core.table import Column

Codes = NDArray[np.uint64]
Mask = NDArray[np.bool_]

MISSING = np.uint64(0x7FF8_0000_0000_0001)
"""The code of a missing value. It is a NaN's bits, which no number in a table has."""
_EXACT_IN_A_FLOAT = 2**53
_SHORT = 2000


class CodedColumn:
    """The cells of one column, or its first `limit`. 1, 1.0 and true have one code."""

    def __init__(self, column: Column, limit: int | None) -> None:
        self.column = column
        whole = column.values
        self.values = whole if limit is None or len(whole) <= limit else whole.slice(0, limit)

    @cached_property
    def missing(self) -> Mask:
        if not self.values.null_count:
            return np.zeros(len(self.values), bool)
        mask: Mask = self.values.is_null().to_numpy(zero_copy_only=False)
        return mask

    @cached_property
    def _known(self) -> pa.Array:
        return self.values.drop_null() if self.values.null_count else self.values

    @cached_property
    def ordinals(self) -> NDArray[Any]:
        """The values that are not missing, in a form that sorts as the column does."""
        known = self._known.indices if self.column.type == "category" else self._known
        ordinals: NDArray[Any] = known.to_numpy(zero_copy_only=False)
        return ordinals

    @cached_property
    def codes(self) -> Codes:
        found: Codes
        known = self._known
        if self.column.type == "text" and len(known) > _SHORT:
            known = known.dictionary_encode()
        if pa.types.is_dictionary(known.type) and len(known.dictionary) <= len(known):
            found = _codes(known.dictionary.to_numpy(zero_copy_only=False))[known.indices]
        elif pa.types.is_dictionary(known.type):
            found = _codes(known.dictionary_decode().to_numpy(zero_copy_only=False))
        else:
            found = _codes(self.ordinals)
        if len(found) == len(self.values):
            return found
        codes = np.full(len(self.values), MISSING)
        codes[~self.missing] = found
        return codes

    @cached_property
    def texts(self) -> list[str | None]:
        """The first cells as they are written."""
        cells = self.values.slice(0, 20)
        if self.column.type == "datetime":
            cells = cells.view(pa.timestamp(cells.type.unit))
        if self.column.type != "text":
            cells = cells.cast(pa.large_string())
        texts: list[str | None] = cells.to_numpy(zero_copy_only=False).tolist()
        return texts


def _codes(values: NDArray[Any]) -> Codes:
    kind = values.dtype.kind
    if kind == "O":
        return np.fromiter(map(hash, values), np.int64, len(values)).view(np.uint64)
    if kind in "mM":
        return values.astype(f"{kind}8[us]").view(np.uint64)
    numbers = values + 0.0 if kind == "f" else values  # -0.0 becomes 0.0
    codes = numbers.astype(np.float64, copy=False).view(np.uint64)
    if kind in "iu" and values.itemsize == 8:
        huge = (values > _EXACT_IN_A_FLOAT) | (values < -_EXACT_IN_A_FLOAT)
        codes[huge] = values[huge].view(np.uint64)
    return codes


def code_of(value: Scalar) -> np.uint64:
    """The code that a cell holding this value has."""
    if value is None or value != value:
        return MISSING
    if isinstance(value, str):
        return np.uint64(hash(value) % 2**64)
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None) - (value.utcoffset() or datetime.timedelta())
    if isinstance(value, datetime.date):
        return np.uint64(_codes(np.array([value], "M8[us]"))[0])
    kind = "m8[us]" if isinstance(value, datetime.timedelta) else None
    return np.uint64(_codes(np.array([value], kind))[0])


def grid(columns: list[CodedColumn], rows: int) -> Codes:
    """The codes, one line for each column."""
    return np.array([cells.codes for cells in columns], np.uint64).reshape(len(columns), rows)


def salted(lines: Codes) -> Codes:
    """Scrambled, and differently in each line, so that equal codes only meet within a line."""
    salt = np.arange(1, len(lines) + 1, dtype=np.uint64) * np.uint64(0x9E37_79B9_7F4A_7C15)
    mixed: Codes = lines ^ salt[:, None]
    for factor in (0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB):
        mixed ^= mixed >> np.uint64(31)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def summed(lines: Codes) -> Codes:
    """One code for each position, from all the lines."""
    codes: Codes = salted(lines).sum(axis=0, dtype=np.uint64)
    return codes


def among(codes: Codes, others: Codes) -> Mask:
    """`np.isin`, without the set-up that makes it slow on a hundred values."""
    known = np.sort(others, axis=None)
    if not len(known):
        return np.zeros(codes.shape, bool)
    found: Mask = known.take(known.searchsorted(codes), mode="clip") == codes
    return found


def repeats(lines: Codes) -> Mask:
    """For each line, whether a code stands twice in it."""
    ordered = np.sort(lines, axis=-1)
    twice: Mask = np.asarray((ordered[..., 1:] == ordered[..., :-1]).any(axis=-1))
    return twice
