"""Reading tables as readr, base R, data.table and readxl do."""

from __future__ import annotations

import csv
import datetime
import re
from typing import Any

import pandas as pd

from unwrangle.emit.runtime.categories import factor
from unwrangle.emit.runtime.files_cells import (
    DECIMAL_NUMBER,
    ISO_DATE,
    ISO_MOMENT,
    first_kind,
    from_cells,
    kinds_by_name,
    parse_cells,
    read_text,
    split_cells,
    unique_names,
)
from unwrangle.emit.runtime.text import make_names
from unwrangle.emit.runtime.values import is_scalar, value_text, vector

_FLAG = "T|F|TRUE|FALSE|true|false|True|False"


def guess_separator(text: str, candidates: str = ",\t|;: ") -> str:
    """The one that splits most of the first lines into the same number of fields."""
    lines = [line.strip(" \r") for line in text[:50_000].split("\n")[:100] if line.strip()]

    def fit(sep: str) -> tuple[int, int]:
        rows = csv.reader(lines, delimiter=sep, skipinitialspace=True)
        widths = [width for width in map(len, rows) if width > 1]
        lines_alike, width = max(((widths.count(w), w) for w in widths), default=(0, 0))
        return lines_alike, 0 if sep in ": " else width

    return max(candidates, key=fit).strip(" ")


def _with_quotes_marked(text: str, sep: str) -> str:
    """Form feeds around what must survive because it is in quotes: outer spaces, and NA."""
    edge = re.escape(sep or " ")
    pattern = rf'"(?<![^\n{edge}]")( [^"]*|[^"]* |NA)"(?![^\r\n{edge}])'
    return re.sub(pattern, '"\f\\1\f"', text) if re.search('" | "|"NA"', text) else text


def read_delimited(
    file: Any,
    sep: str | None = ",",
    *,
    col_names: Any = True,
    col_types: Any = None,
    other_types: str = "guess",
    na: Any = ("", "NA"),
    trim_ws: bool = True,
    n_max: float | None = None,
    guess_max: float = 1000,
    decimal: str = ".",
    encoding: str = "utf-8",
    **splitting: Any,
) -> pd.DataFrame:
    """As readr: only "" and NA are missing, 007 stays text, and ISO dates become dates."""
    text = read_text(file, encoding)
    sep = guess_separator(text) if sep is None else sep
    cells = split_cells(text, sep, skipinitialspace=trim_ws and sep != " ", **splitting)
    missing, blanks = list(vector(na)), " \t" * trim_ws
    names = [f"X{place + 1}" for place in cells]
    if col_names is True and len(cells):
        names, cells = unique_names(name.strip(blanks) for name in cells.iloc[0]), cells[1:]
    elif not isinstance(col_names, bool):
        names[: len(vector(col_names))] = vector(col_names)
    cells = cells if n_max is None else cells[: int(min(n_max, len(cells)))]
    # readr guesses from some evenly spaced rows and the last. Other values may then not fit.
    count = int(min(guess_max, len(cells)))
    sample = [*range(0, len(cells), len(cells) // count)[: count - 1], -1] if count else []
    point, mark = re.escape(decimal), r"\." if decimal == "," else ","
    patterns = {
        "logical": _FLAG,
        "double": rf"(?!0[^{point}]){DECIMAL_NUMBER.replace(re.escape('.'), point)}",
        "number": rf"(?!0[^{point}])-?(\d[\d{mark}]*({point}\d*)?|{point}\d+)([eE][-+]?\d+)?",
        "time": r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm])?",
        "date": r"\d{4}[-/](0[1-9]|1[0-2])[-/](0[1-9]|[12]\d|3[01])",
        "datetime": ISO_MOMENT,
    }

    def cleaned(texts: pd.Series) -> pd.Series:
        texts = texts.astype("string").str.strip(blanks)
        return texts.mask(texts.isin(missing))

    def typed(column: pd.Series, kind: str) -> pd.Series:
        if kind == "guess":
            texts = cleaned(column.iloc[sample].astype(object))
            kind = first_kind(texts.mask(texts == ""), patterns) if count else "character"
        values = from_cells(column, lambda texts: parse_cells(cleaned(texts), kind, decimal))
        if kind == "factor":
            return values.astype(pd.CategoricalDtype(values.dropna().unique()))
        return values

    kinds = kinds_by_name(names, col_types, other_types)
    columns = zip(names, cells.items(), kinds, strict=False)
    return pd.DataFrame({n: typed(c, kind) for n, (_, c), kind in columns if kind != "skip"})


def read_table(
    file: Any,
    sep: str = ",",
    *,
    header: bool | None = True,
    col_names: Any = None,
    col_types: Any = None,
    row_names: Any = None,
    na: Any = "NA",
    trim_ws: bool = False,
    check_names: bool = True,
    factors: bool = False,
    n_max: float = -1,
    decimal: str = ".",
    encoding: str = "utf-8",
    **splitting: Any,
) -> pd.DataFrame:
    """As R's `read.csv`: blank text is not missing, and "unit price" becomes unit.price."""
    text = read_text(file, encoding)
    text = _with_quotes_marked(text, sep) if trim_ws else text
    cells = split_cells(text if sep else text.replace('\\"', '""'), sep, **splitting)
    names = [f"V{place + 1}" for place in cells]
    first = [name.strip(" \t\f") for name in cells.iloc[0]]
    # A header that is one name short leaves the first column for the rows' names.
    is_short = header is not False and not first[-1] and (cells.iloc[1:5, -1] != "").any()
    if is_short:
        first, row_names = ["row name", *first[:-1]], 1
    if header or is_short:
        names, cells = first, cells[1:]
    names = names if col_names is None else list(vector(col_names))
    names = list(make_names(names, unique=True)) if check_names else names
    cells = cells if n_max < 0 else cells[: int(min(n_max, len(cells)))]
    missing = list(vector(na))
    number = DECIMAL_NUMBER.replace(re.escape("."), re.escape(decimal))
    patterns = {"logical": "T|F|TRUE|FALSE", "integer": r"[-+]?0*\d{1,9}", "double": number}

    def convert(texts: pd.Series, kind: str) -> pd.Series:
        texts = texts.str.strip(" \t").str.strip("\f") if trim_ws else texts
        texts = texts.mask(texts.isin(missing))
        if kind == "guess":
            filled = texts.str.strip()
            kind = first_kind(filled[filled != ""], patterns)
        return parse_cells(texts, kind, decimal)

    def typed(column: pd.Series, kind: str) -> pd.Series:
        values = from_cells(column, lambda texts: convert(texts, kind))
        is_factor = kind == "factor" or (factors and kind == "guess" and values.dtype == "string")
        return factor(values) if is_factor else values

    columns = zip(names, cells.items(), kinds_by_name(names, col_types), strict=True)
    table = pd.DataFrame({n: typed(c, kind) for n, (_, c), kind in columns if kind != "skip"})
    if row_names is not None:
        name = row_names if isinstance(row_names, str) else table.columns[int(row_names) - 1]
        table.insert(0, "row name", table.pop(name).astype("string"))
    return table


def fread(
    file: Any,
    sep: str | None = None,
    *,
    header: bool | None = None,
    col_names: Any = None,
    col_types: Any = None,
    select: Any = None,
    drop: Any = (),
    na: Any = "NA",
    trim_ws: bool = True,
    check_names: bool = False,
    factors: bool = False,
    keep_zeros: bool = False,
    n_max: float = -1,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip: int | str = 0,
    **splitting: Any,
) -> pd.DataFrame:
    """As data.table: it finds the separator and the header, and blank text is not missing."""
    text = read_text(file, encoding)
    skip = text[: text.index(skip)].count("\n") if isinstance(skip, str) else skip
    text = text.split("\n", skip)[-1]
    sep = guess_separator(text) if sep is None else sep.strip(" ")
    decimal = decimal or ("," if sep == ";" and re.search(r"(?m)(^|;)-?\d+,\d", text) else ".")
    # fread leaves a doubled quote as it stands.
    doubled = rf'"(?<![^\n{re.escape(sep or " ")}]")([^"]*""(?:[^"]|"")*)"'
    text = re.sub(doubled, lambda found: '"' + found[1].replace('"', '""') + '"', text)
    cells = split_cells(_with_quotes_marked(text, sep), sep, skipinitialspace=trim_ws, **splitting)
    missing, zeros = list(vector(na)), r"(?![-+]?0\d)" * keep_zeros
    patterns = {
        "logical": "TRUE|FALSE|True|False|true|false",
        "integer": zeros + r"[-+]?0*\d{1,18}",
        "double": zeros + DECIMAL_NUMBER.replace(re.escape("."), re.escape(decimal)),
        "date": ISO_DATE,
        "datetime": ISO_DATE + r"([T ]\d\d:\d\d:\d\d(\.\d+)?(Z| ?[-+]\d\d(:?\d\d)?)?)?",
    }

    def convert(texts: pd.Series, kind: str = "guess") -> pd.Series:
        texts = texts.str.strip(" ") if trim_ws else texts
        texts = texts.mask(texts.isin(missing)).str.strip("\f")
        kind = first_kind(texts[~texts.isin(["", "NA"])], patterns) if kind == "guess" else kind
        return parse_cells(texts, kind, decimal)

    names = [f"V{place + 1}" for place in cells]
    first = [name.strip() for name in cells.iloc[0]]
    if header is None:
        is_text = [from_cells(cells[p][:1], convert).dtype == "string" for p in cells]
        header = all(text or not name for text, name in zip(is_text, first, strict=True)) or any(
            is_text[p] and from_cells(cells[p][1:100], convert).dtype != "string" for p in cells
        )
    if header:
        names, cells = [a or b for a, b in zip(first, names, strict=True)], cells[1:]
    cells = cells if n_max < 0 else cells[: int(min(n_max, len(cells)))]

    def typed(column: pd.Series, kind: str) -> pd.Series:
        values = from_cells(column, lambda texts: convert(texts, kind))
        return (
            factor(values) if kind == "factor" or (factors and values.dtype == "string") else values
        )

    def places(chosen: Any) -> list[int]:
        chosen = [chosen] if is_scalar(chosen) else chosen
        return [names.index(each) if isinstance(each, str) else int(each) - 1 for each in chosen]

    kinds = kinds_by_name(names, col_types)
    kept = [p for p in (cells if select is None else places(select)) if p not in places(drop)]
    kept = [place for place in kept if kinds[place] != "skip"]
    table = pd.DataFrame({place: typed(cells[place], kinds[place]) for place in kept})
    names = [names[place] for place in kept] if col_names is None else list(vector(col_names))
    return table.set_axis(list(make_names(names, unique=True)) if check_names else names, axis=1)


def _sheet_part(cells: pd.DataFrame, range: str) -> pd.DataFrame:
    """The cells of a range such as B2:D9, 2:9 or B:D."""
    (left, top), (right, bottom) = (
        re.findall(r"([A-Z]*)(\d*)", corner)[0] for corner in range.replace("$", "").split(":")
    )

    def number(letters: str) -> int:
        return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters)))

    rows = pd.RangeIndex(int(top) - 1, int(bottom)) if top else cells.index
    columns = pd.RangeIndex(number(left) - 1, number(right)) if left else cells.columns
    return cells.reindex(index=rows, columns=columns)


def read_excel(
    file: Any,
    sheet: Any = 1,
    *,
    range: str | None = None,
    col_names: Any = True,
    col_types: Any = None,
    na: Any = "",
    trim_ws: bool = True,
    skip: int = 0,
    n_max: float | None = None,
    guess_max: float = 1000,
) -> pd.DataFrame:
    """As readxl: numbers are doubles, dates are in UTC, and a column with any text is text."""
    if range and "!" in range:
        sheet, range = (part.strip("'") for part in range.rsplit("!", 1))
    sheet = sheet if isinstance(sheet, str) else int(sheet) - 1
    cells = pd.read_excel(
        file, sheet, header=None, dtype=object, na_values="", keep_default_na=False
    )
    cells = _sheet_part(cells, range.upper()) if range else cells[int(skip) :]
    if not (range and re.search(r"\d", range)):
        cells = cells[cells.notna().any(axis=1).cummax()]
        cells = (
            cells if n_max is None else cells[: int(min(n_max, len(cells))) + (col_names is True)]
        )
    if not (range and re.search("[A-Za-z]", range)):
        used = cells.notna().any()
        cells = cells.loc[:, used.cummax() & used[::-1].cummax()]
    missing = list(vector(na))

    def cleaned(cell: Any) -> Any:
        cell = cell.strip(" \t") if trim_ws and isinstance(cell, str) else cell
        return None if pd.isna(cell) or cell == "" or value_text(cell) in missing else cell

    def as_number(cell: Any) -> float | None:
        if isinstance(cell, datetime.datetime):
            return (cell - datetime.datetime(1899, 12, 30)) / datetime.timedelta(days=1)
        is_word = isinstance(cell, str) and not re.fullmatch(DECIMAL_NUMBER, cell)
        return None if is_word else float(cell)

    def as_text(cell: Any) -> str:
        if isinstance(cell, str | bool):
            return str(value_text(cell))
        return f"{as_number(cell):.17g}" if isinstance(cell, datetime.datetime) else str(cell)

    def typed(column: pd.Series, kind: str) -> pd.Series:
        values = [cleaned(cell) for cell in column]
        if kind == "guess":
            seen = {type(cell) for cell in values[: int(min(guess_max, len(values)))]}
            ranks = {str: "text", float: "numeric", int: "numeric", datetime.datetime: "date"}
            kind = next((name for held, name in ranks.items() if held in seen), "logical")
        if kind == "date":
            moments = [cell if isinstance(cell, datetime.datetime) else None for cell in values]
            return pd.Series(moments, dtype="datetime64[us]").dt.round("ms").dt.tz_localize("UTC")
        convert, dtype = {
            "text": (as_text, "string"),
            "numeric": (as_number, "Float64"),
            "logical": (lambda cell: None if isinstance(cell, str) else bool(cell), "boolean"),
        }[kind]
        return pd.Series([None if cell is None else convert(cell) for cell in values], dtype=dtype)

    names = [""] * cells.shape[1] if isinstance(col_names, bool) else list(vector(col_names))
    if col_names is True and len(cells):
        names = ["" if c is None else as_text(c) for c in map(cleaned, cells.iloc[0])]
        cells = cells[1:]
    columns = zip(unique_names(names), cells.items(), kinds_by_name(names, col_types), strict=True)
    return pd.DataFrame({n: typed(c, kind) for n, (_, c), kind in columns if kind != "skip"})


def read_parquet(file: Any) -> pd.DataFrame:
    """With types that can hold a missing value."""
    table = pd.read_parquet(file, dtype_backend="numpy_nullable")
    return table.reset_index(drop=True)
