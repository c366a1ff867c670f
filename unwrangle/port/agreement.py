"""Whether the port's table or file is R's."""

from __future__ import annotations

import gzip
import io
import math
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import pandas as pd

from unwrangle.core.operation import ROW_NAMES
from unwrangle.core.table import Column, Table
from unwrangle.emit.frames import to_table
from unwrangle.inference.comparison import NEAR_ZERO, TOLERANCE, layout_difference, value_difference

_FAMILIES = {"integer": "number", "date": "datetime", "time": "duration", "other": "list"}
"""Types that count as one. pandas has no dates apart from times, and 2 equals 2.0."""
_NUMBER = re.compile(r"((?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?(?![\w.]))")


def _type_difference(expected: Column, actual: Column) -> str | None:
    if expected.values.null_count == len(expected.values):
        return None
    if expected.type in ("list", "other") and actual.type == "text":
        return None  # R's own cells, which stand as text where its table took the port's place
    if _FAMILIES.get(expected.type, expected.type) != _FAMILIES.get(actual.type, actual.type):
        return f"{actual.name} is {actual.type}, not {expected.type}"
    if expected.type == "category":
        levels = (column.values.dictionary.drop_null().to_pylist() for column in (expected, actual))
        return None if next(levels) == next(levels) else f"{actual.name} has other levels"
    return None


def _shown(column: Column, row: int) -> str:
    value = column.values[row].as_py()
    return "NA" if value is None else repr(value) if isinstance(value, str) else str(value)


def frame_difference(
    expected: Table, frame: Any, *, values: bool = True, row_names: bool = True
) -> str | None:
    """Without `values`, only the names of the columns are compared."""
    if not isinstance(frame, pd.DataFrame):
        return f"the result is a {type(frame).__name__}, not a table"
    if frame.columns.has_duplicates:
        return "a column's name stands twice, which is not supported"
    actual = to_table(frame)
    both = row_names and ROW_NAMES in expected and ROW_NAMES in actual
    wanted, found = (
        [n for n in table.names if both or n != ROW_NAMES] for table in (expected, actual)
    )
    rows = actual.rows if values and wanted else expected.rows
    if layout := layout_difference(wanted, expected.rows, found, rows):
        return layout.message
    if not values:
        return None
    pairs = [(expected[name], actual[name]) for name in wanted]
    if kind := next(filter(None, (_type_difference(*pair) for pair in pairs)), None):
        return kind
    if difference := value_difference(pairs):
        sides = (
            _shown(table[difference.column or ""], difference.rows[0])
            for table in (expected, actual)
        )
        return "{}: R has {}, pandas {}".format(difference.message, *sides)
    return None


def result_difference(expected: Sequence[Table], result: Any, **how: bool) -> str | None:
    """The result may be a list or a dict of tables."""
    frames = (
        list(result.values())
        if isinstance(result, dict)
        else result
        if isinstance(result, list)
        else [result]
    )
    if len(frames) != len(expected):
        return f"the result has {len(frames)} tables, not {len(expected)}"
    found = (
        frame_difference(table, frame, **how) for table, frame in zip(expected, frames, strict=True)
    )
    return next(filter(None, found), None)


def _same_line(expected: str, actual: str) -> bool:
    """R tells NaN from NA, and writes 15 digits of a sum that pandas takes in another order."""
    first, second = (_NUMBER.split(re.sub(r"\bNaN\b", "NA", line)) for line in (expected, actual))
    if first[::2] != second[::2]:
        return False
    return all(
        a == b
        or (
            not re.match(r"0\d", a)
            and math.isclose(float(a), float(b), rel_tol=TOLERANCE, abs_tol=NEAR_ZERO)
        )
        for a, b in zip(first[1::2], second[1::2], strict=True)
    )


def file_difference(name: str, expected: bytes, actual: bytes) -> str | None:
    if expected == actual:
        return None
    if name.lower().endswith(".xlsx"):
        books = [
            pd.read_excel(io.BytesIO(content), None, header=None) for content in (expected, actual)
        ]
        texts = [
            "".join(f"{sheet}\n{cells.to_csv()}" for sheet, cells in book.items()) for book in books
        ]
    else:
        contents = (
            gzip.decompress(c) if c.startswith(b"\x1f\x8b") else c for c in (expected, actual)
        )
        texts = [content.decode(errors="replace") for content in contents]
    lines = zip_longest(*(text.split("\n") for text in texts), fillvalue="(no line)")
    for number, (left, right) in enumerate(lines, 1):
        if left != right and not _same_line(left, right):
            return f"line {number:,} of {name} is {right[:80]!r}, and R's is {left[:80]!r}"
    return None
