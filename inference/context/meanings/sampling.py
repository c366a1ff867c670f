"""Read a fixed sample of a table as text, spelt the way the training tables spell it."""

import datetime
import math
import random
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from unwrangle.core.errors import Refusal

SAMPLE_ROWS = 20


def sample_columns(frame: pd.DataFrame | pa.Table) -> list[list[str]]:
    if isinstance(frame, pd.DataFrame):
        sample = frame.iloc[_rows(len(frame))]
        columns = [column.tolist() for _, column in sample.items()]
    elif isinstance(frame, pa.Table):
        # `take` would join the chunks of a column first, at a cost that grows with the table.
        rows = _rows(frame.num_rows)
        columns = [[_python_value(column[row]) for row in rows] for column in frame.columns]
    else:
        raise Refusal(
            f"ColumnFeatures meanings are read from a table, not from {type(frame).__name__}. "
            "Pass a pandas DataFrame or a pyarrow Table."
        )
    return [[_text(value) for value in column] for column in columns]


def _rows(count: int) -> list[int]:
    """Scattered rather than evenly spaced, since a stride can fall in step with a panel's years."""
    return sorted(random.Random(0).sample(range(count), min(count, SAMPLE_ROWS)))


def _python_value(scalar: pa.Scalar) -> Any:
    try:
        return scalar.as_py()
    except (OverflowError, ValueError):
        # Arrow holds dates that Python cannot, such as those after the year 9999.
        return None


def _text(value: Any) -> str:
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        # Seven digits are what single precision keeps; whole numbers are written in full.
        whole = math.isfinite(value) and value == int(value)
        return str(int(value)) if whole else f"{value:.7g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
