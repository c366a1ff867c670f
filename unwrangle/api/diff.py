"""`diff`: explain the change between two tables, with no code at all."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from unwrangle.api.running import PathLike
from unwrangle.api.table_files import read_table, table_of
from unwrangle.core.explanation import Explanation
from unwrangle.core.table import Table
from unwrangle.inference.infer import infer_change


def diff(before: PathLike | pd.DataFrame, after: PathLike | pd.DataFrame) -> Explanation:
    """Say what made one table into the other. Each is a data frame, or a file to read."""
    with ThreadPoolExecutor(2) as pool:
        return infer_change(*pool.map(_named, (before, after), ("before", "after")))


def _named(table: PathLike | pd.DataFrame, name: str) -> dict[str, Table]:
    if isinstance(table, str | os.PathLike):
        return {os.fspath(table): read_table(Path(table))}
    return {name: table_of(table)}
