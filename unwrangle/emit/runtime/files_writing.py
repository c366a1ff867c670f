"""Writing tables as readr, base R and data.table do. Each gives the table back, as readr does."""

from __future__ import annotations

import gzip
import math
import os
import re
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.text import make_unique
from unwrangle.emit.runtime.values import number_text, type_of, value_text, vector


def column_text(
    column: pd.Series,
    *,
    na: str,
    text: Callable[[str], str],
    number: Callable[[float], str],
    moment: Callable[[pd.Timestamp], str],
    clock: Callable[[str], str] = str,
) -> list[str]:
    """Each cell as it stands in a file. `moment` is for times, and dates are ISO's."""
    codes, distinct = pd.factorize(column)
    writers: dict[str, Callable[[Any], Any]] = {"number": number, "datetime": moment}
    writers["duration"] = lambda span: clock(str(value_text(span)))
    kind = type_of(column)
    write = text if kind in ("text", "category") else writers.get(kind, value_text)
    return list(np.array([*map(write, distinct), na], dtype=object)[codes])


def holds_dates(column: pd.Series) -> bool:
    """pandas has one type for dates and times, so dates are known by having no clock or zone."""
    if type_of(column) != "datetime" or column.dt.tz is not None:
        return False
    return bool((column == column.dt.normalize())[column.notna()].all())


def write_lines(lines: Any, file: Any = None, eol: str = "\n", append: bool = False) -> None:
    """Without a file, the lines are printed."""
    text = "".join(f"{line}{eol}" for line in ([lines] if isinstance(lines, str) else lines))
    if not file:
        sys.stdout.write(text)
        return
    opener: Any = gzip.open if str(file).endswith(".gz") else open
    with opener(
        os.path.expanduser(file), "at" if append else "wt", encoding="utf-8", newline=""
    ) as it:
        it.write(text)


def _shortest(x: float) -> str:
    if math.isinf(x):
        return "Inf" if x > 0 else "-Inf"
    if x == 0 or 1e-3 <= abs(x) < 1e15 or (1e15 < abs(x) < 1e21 and len(repr(x)) > 18):
        return np.format_float_positional(x, trim="-")
    return np.format_float_scientific(x, trim="-", exp_digits=1).replace("+", "")


def write_delimited(
    table: pd.DataFrame,
    file: Any,
    sep: str = ",",
    *,
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
    quote: str = "needed",
    decimal: str = ".",
    eol: str = "\n",
    bom: bool = False,
    times: Collection[str] = (),
) -> pd.DataFrame:
    """As readr: NA, TRUE, 5 and not 5.0. `times` are columns of times that have no zone."""
    special = re.compile(f'["\r\n{re.escape(sep)}]')

    def text(cell: str) -> str:
        needs = quote == "all" or (quote == "needed" and special.search(cell))
        cell = cell.replace('"', '""')
        return f'"{cell}"' if needs else cell

    def cells(name: str, column: pd.Series) -> list[str]:
        clock = "%Y/%m/%d %H:%M:%S" if bom else "%Y-%m-%dT%H:%M:%SZ"
        format = "%Y-%m-%d" if holds_dates(column) and name not in times else clock
        return column_text(
            column,
            na=na,
            text=text,
            number=lambda x: _shortest(x).replace(".", decimal),
            clock=text,
            moment=lambda x: text((x.tz_convert("UTC") if x.tz else x).strftime(format)),
        )

    lines = list(map(sep.join, zip(*(cells(*item) for item in table.items()), strict=True)))
    if not append if col_names is None else col_names:
        lines.insert(0, "\ufeff" * bom + sep.join(map(text, table)))
    write_lines(lines, file, eol, append)
    return table


def write_table(
    table: pd.DataFrame,
    file: Any,
    sep: str = ",",
    *,
    row_names: bool = True,
    col_names: bool = True,
    corner: bool = True,
    quote: bool = True,
    escape: str = '"',
    na: str = "NA",
    decimal: str = ".",
    eol: str = "\n",
    append: bool = False,
) -> pd.DataFrame:
    """As R's `write.csv`: text in quotes, 15 digits. `corner` is an empty name above the rows'."""

    def text(cell: Any) -> str:
        return '"' + str(cell).replace('"', escape + '"') + '"' if quote else str(cell)

    def cells(column: pd.Series) -> list[str]:
        return column_text(
            column,
            na=na,
            text=text,
            number=lambda x: number_text(x).replace(".", decimal),
            moment=lambda x: str(value_text(x)),
        )

    plain = table.drop(columns="row name", errors="ignore")
    names, columns = list(map(text, plain)), [cells(column) for _, column in plain.items()]
    if row_names:
        names = [text("")] * corner + names
        labels = make_unique(table["row name"]) if "row name" in table else range(1, len(table) + 1)
        columns.insert(0, list(map(text, labels)))
    lines = [sep.join(names)] * col_names + list(map(sep.join, zip(*columns, strict=True)))
    write_lines(lines, file, eol, append)
    return table


def fwrite(
    table: pd.DataFrame,
    file: Any,
    sep: str = ",",
    *,
    na: str = "",
    append: bool = False,
    col_names: bool | None = None,
    quote: bool | None = None,
    decimal: str = ".",
    eol: str = "\n",
    times: Collection[str] = (),
) -> pd.DataFrame:
    """As data.table: a missing value is left blank, and blank text is a pair of quotes."""
    special = re.compile(f'^$|["\r\n{re.escape(sep)}]')

    def text(cell: str) -> str:
        needs = (na or special.search(cell)) if quote is None else quote
        return '"' + cell.replace('"', '""') + '"' if needs else cell

    def cells(name: str, column: pd.Series) -> list[str]:
        format = "%Y-%m-%d" if holds_dates(column) and name not in times else "%Y-%m-%dT%H:%M:%SZ"
        return column_text(
            column,
            na=na,
            text=text,
            number=lambda x: number_text(x).replace(".", decimal),
            moment=lambda x: str((x.tz_convert("UTC") if x.tz else x).strftime(format)),
        )

    lines = list(map(sep.join, zip(*(cells(*item) for item in table.items()), strict=True)))
    if not (append and os.path.exists(file)) if col_names is None else col_names:
        lines.insert(0, sep.join(map(text, table)))
    write_lines(lines, file, eol, append)
    return table


def write_excel(sheets: Any, file: Any, col_names: bool = True) -> Any:
    """A table, or a sheet for each table of a list or dict. Excel's times have no zone."""
    named = sheets
    if not isinstance(sheets, dict):
        tables = [sheets] if isinstance(sheets, pd.DataFrame) else sheets
        named = {f"Sheet{number}": table for number, table in enumerate(tables, 1)}
    with pd.ExcelWriter(file) as book:
        for name, table in named.items():
            zoned = table.select_dtypes("datetimetz")
            table = table.assign(**{each: zoned[each].dt.tz_convert(None) for each in zoned})
            table.to_excel(book, sheet_name=name, index=False, header=col_names, inf_rep="Inf")
    return sheets


def parquet_path(file: Any) -> str:
    """The Parquet file that stands for one of R's own."""
    return f"{os.path.splitext(file)[0]}.parquet"


def write_parquet(table: pd.DataFrame, file: Any) -> pd.DataFrame:
    table.to_parquet(file, index=False)
    return table


def cat(*values: Any, sep: str = " ", file: Any = None, append: bool = False) -> None:
    """R's `cat`: every value, with 7 digits, and no line break that it is not given."""
    cells = (cell for part in values if part is not None for cell in vector(part))
    texts = [
        "NA" if pd.isna(x) else number_text(x, 7) if isinstance(x, float) else str(value_text(x))
        for x in cells
    ]
    write_lines(sep.join(texts) + "\n" * (sep == "\n" and bool(texts)), file, "", append)
