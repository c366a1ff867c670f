"""The rows that have the values that a user typed."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.table import Column, Table
from unwrangle.tables.cells import as_text
from unwrangle.tables.equality import is_true, missing
from unwrangle.tables.keys import Rows

_MISSING = ("NA", "NaN", "None", "")


def rows_with(table: Table, where: Mapping[str, str]) -> Rows:
    if table.form == "lazy" or not all(name in table for name in where):
        return np.zeros(0, np.int64)
    found = np.ones(table.rows, bool)
    for name, text in where.items():
        has = is_true(_has(table[name], text))
        found &= has | missing(table[name].values) if text in _MISSING else has
    return np.flatnonzero(found)


def _has(column: Column, text: str) -> pa.Array:
    values = column.values
    try:
        match column.type:
            case "integer":
                # A float cannot tell long ids apart.
                number = int(text) if text.lstrip("-").isdigit() else float(text)
                return pc.equal(values, number)
            case "number":
                # Seven digits are shown, so seven must do to name a fraction.
                wanted = float(text)
                slack = 0.0 if wanted.is_integer() else abs(wanted) * 5e-7
                return pc.less_equal(pc.abs(pc.subtract(values, wanted)), slack)
            case "boolean":
                return pc.equal(values, {"true": True, "false": False}[text.lower()])
            case "date" | "datetime":
                moment, zone = pd.Timestamp(text), getattr(values.type, "tz", None)
                moment = moment.tz_localize(zone) if moment.tz is None else moment
                return pc.equal(
                    values.cast(kind := pa.timestamp("us", zone), safe=False),
                    pa.scalar(moment, kind),
                )
            case "other":
                return pc.is_in(values, value_set=pa.array([text, repr(text)], values.type))
        return pc.equal(as_text(column), text)
    except (ValueError, KeyError, OverflowError, TypeError, pa.ArrowException):
        return pa.nulls(len(values), pa.bool_())
