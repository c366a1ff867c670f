"""A caller's data frame as a table."""

from __future__ import annotations

import pandas as pd

from unwrangle.core.table import Table
from unwrangle.emit.frames import to_table
from unwrangle.tables.reading import flattened


def table_of(frame: pd.DataFrame) -> Table:
    return to_table(flattened(frame))
