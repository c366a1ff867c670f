"""Reading a table from a file as people save them."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from unwrangle.core.errors import Refusal
from unwrangle.core.table import Table
from unwrangle.emit.frames import to_table

_SEPARATORS = ",;\t|"
_MISSING = ["", "NA", "NaN", "nan", "#N/A", "NULL", "N/A", "n/a"]
_OPENING_ROWS, _OPENING_CHARACTERS = 200, 2_000_000
_DATE_FORMS = ("ISO8601", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
_NUMBER = r"[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|[-+]?[iI]nf"


def read_table(path: Path) -> Table:
    if not path.is_file():
        raise Refusal(f"{path} is not a file. Check the name and the folder.")
    readers = {".parquet": pd.read_parquet, ".arrow": _arrow, ".feather": _arrow, ".xlsx": _excel}
    readers |= dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), _delimited)
    if (read := readers.get(path.suffix.lower())) is None:
        raise Refusal(f"Cannot tell the format of {path}. Give one of {', '.join(readers)}.")
    try:
        frame = read(path)
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not in UTF-8. Save it as UTF-8 (in Excel: CSV UTF-8).") from None
    except Refusal:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise Refusal(f"{path} cannot be read as {path.suffix}: {error}. Save it again.") from None
    return table_of(frame)


def table_of(frame: pd.DataFrame) -> Table:
    """An index other than row numbers becomes leading columns."""
    numbered = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    flat = frame.reset_index(drop=numbered, allow_duplicates=True)
    return to_table(flat.set_axis(_names([str(label) for label in flat.columns]), axis="columns"))


def _arrow(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        is_stream = file.read(6) != b"ARROW1"
    return (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(path).read_pandas()


def _excel(path: Path) -> pd.DataFrame:
    sheets = pd.read_excel(
        path, None, header=None, dtype=object, keep_default_na=False, na_values=[""]
    )
    filled = {name: cells for name, cells in sheets.items() if cells.notna().any(axis=None)}
    if len(filled) > 1:
        raise Refusal(
            f"{path} has several sheets ({', '.join(filled)}). Save the one that you mean."
        )
    cells = next(iter(filled.values()), pd.DataFrame())
    return _below_header(cells.astype("string"), path)


def _delimited(path: Path) -> pd.DataFrame:
    text = re.sub(r"\Asep=.\n", "", unicodedata.normalize("NFC", path.read_text("utf-8-sig")))
    separator, width = _separator(text[:_OPENING_CHARACTERS])
    cells = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        header=None,
        names=range(width),
        index_col=False,
        dtype="string",
        na_filter=False,
        skipinitialspace=separator != "\t",
    )
    return _below_header(cells, path)


def _separator(text: str) -> tuple[str, int]:
    """The one that cuts the most rows into one number of cells, and its widest row."""

    def merit(separator: str) -> tuple[int, int]:
        width, rows = max(widths[separator].items(), key=lambda item: (item[0] > 1, item[1]))
        return (rows, width) if width > 1 and 2 * rows > widths[separator].total() else (0, 0)

    widths = {}
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        opening = (row for _, row in zip(range(_OPENING_ROWS), rows, strict=False) if row)
        widths[separator] = Counter(map(len, opening)) or Counter([1])
    best = max(_SEPARATORS, key=merit)
    return best, max(widths[best])


def _below_header(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The table in a grid of text, without its title and its empty rows and columns."""
    cells = cells.apply(lambda column: (text := column.str.strip()).mask(text == ""))
    cells = cells.dropna(how="all").dropna(how="all", axis="columns")
    if cells.empty:
        raise Refusal(f"{path} holds no table. Check that it is the file that you mean.")
    filled = cells.head(_OPENING_ROWS).notna().sum(axis="columns").to_numpy()
    # A title fills one or two cells. A header may leave one empty, above row names.
    top = int(
        (filled >= max(min(2, filled.max()), filled.max() - 1, filled.max() // 2 + 1)).argmax()
    )
    rows = cells.iloc[top + 1 :].reset_index(drop=True)
    rows.columns = _names(cells.iloc[top].tolist())
    return pd.DataFrame({name: _typed(column) for name, column in rows.items()})


def _names(header: Sequence[Any]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = f"column {place}" if pd.isna(cell) else cell
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _typed(column: pd.Series) -> pd.Series:
    """Numbers, flags or dates where every value is one. Codes such as 007 stay text."""
    codes, distinct = pd.factorize(column)
    values = pd.Series(distinct)
    values = values[~values.isin(_MISSING)]
    readings = (read(values) for read in (_numbers, _flags, _times) if not values.empty)
    typed = next((reading for reading in readings if reading is not None), values)
    return typed.reindex(codes).reset_index(drop=True)


def _flags(values: pd.Series) -> pd.Series | None:
    lower = values.str.lower()
    return lower == "true" if lower.isin(["true", "false"]).all() else None


def _numbers(values: pd.Series) -> pd.Series | None:
    if not all(re.search(r"\d|[iI]nf", value) for value in values.head(_OPENING_ROWS)):
        return None
    if not values.str.fullmatch(_NUMBER).all():
        values = values.str.normalize("NFKC").str.replace("−", "-")
        values = values.str.replace(r"^\(([\d.,]+)\)$", r"-\1", regex=True)
        values = values.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
        # 1,234 could be a thousand or not, so it stays text unless another value settles that.
        styles = [
            group
            for group, point in (",.", ".,")
            if values.str.fullmatch(
                rf"[-+]?(\d{{1,3}}([{group} ']\d{{3}})+|\d+)([{point}]\d+)?"
            ).all()
        ]
        if len(styles) == 2 and not values.str.contains("[.,]").any():
            styles.pop()
        if len(styles) == 1:
            values = values.str.replace(f"[{styles[0]} ']", "", regex=True).str.replace(",", ".")
    exact = values.str.fullmatch(_NUMBER).all() and not values.str.fullmatch(r"-?\d{19,}").any()
    return pd.to_numeric(values) if exact else None


def _times(values: pd.Series) -> pd.Series | None:
    """None too where the day could be the month, as in 01/02/2024."""
    opening = values.head(_OPENING_ROWS)
    if not opening.str.fullmatch(r"\w+[-/. ]\w+,?[-/. ]\d+([ T]\d\d:\d\d(:[\d.]+)?)?").all():
        return None
    readings = (pd.to_datetime(values, format=form, errors="coerce") for form in _DATE_FORMS)
    whole = [times for times in readings if times.notna().all()]
    return whole[0] if whole and all(times.equals(whole[0]) for times in whole) else None
