"""A delimited file as cells of text, and those as typed columns. Each of R's readers uses these."""

from __future__ import annotations

import bz2
import csv
import gzip
import io
import itertools
import lzma
import os
import re
import urllib.request
import zipfile
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from unwrangle.emit.runtime.values import vector

DECIMAL_NUMBER = r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|Inf|inf|NaN)"
ISO_DATE = r"\d{4}-\d\d-\d\d"
ISO_MOMENT = ISO_DATE + r"([T ]\d\d(:?\d\d(:?\d\d(\.\d+)?)?)?(Z|[-+]\d\d(:?\d\d)?)?)?"


def read_text(file: Any, encoding: str = "utf-8") -> str:
    """The text of a file or an address. Text with a line break in it stands for itself."""
    if "\n" in (file := str(file)):
        return file
    is_address = re.match("https?://", file)
    with urllib.request.urlopen(file) if is_address else open(os.path.expanduser(file), "rb") as it:
        content = it.read()
    if file.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = archive.read(archive.namelist()[0])
    elif packing := {"gz": gzip, "bz2": bz2, "xz": lzma}.get(file.rpartition(".")[2]):
        content = packing.decompress(content)
    return str(content.decode(encoding, "replace").removeprefix("\ufeff"))


def split_cells(
    text: str, sep: str, quote: str = '"', comment: str = "", skip: int = 0, **options: Any
) -> pd.DataFrame:
    """Each line's fields as text, the header's too. An empty `sep` means any white space."""
    text = text.split("\n", skip)[-1]
    if "'" in quote[1:]:
        edge = re.escape(sep) or r" \t"
        single = rf"(?<![^\n{edge}])'([^'\"]*)'(?![^\r\n{edge}])"
        text, quote = re.sub(f'("[^"]*")|{single}', lambda m: m[1] or f'"{m[2]}"', text), '"'
    if comment:
        quoted = f"{quote}[^{quote}]*{quote}" if quote else "(?!)"
        text = re.sub(f"({quoted})|{re.escape(comment)}.*", lambda found: found[1] or "", text)
    if not text.strip():
        return pd.DataFrame()
    quoting: Any = {"quotechar": quote} if quote else {"quoting": csv.QUOTE_NONE}
    start = text[:100_000] if sep else re.sub(r"(?m)[ \t]+\r?$|^[ \t]+", "", text[:100_000])
    lines = io.StringIO(start if sep else start.replace("\t", " "), newline="")
    rows = csv.reader(lines, delimiter=sep or " ", skipinitialspace=not sep, **quoting)
    width = max(map(len, itertools.islice(filter(None, rows), 100)))
    return pd.read_csv(
        io.StringIO(text),
        sep=sep or r"\s+",
        names=range(width),
        dtype="category",
        na_filter=False,
        low_memory=False,
        **quoting,
        **options,
    )


def from_cells(cells: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Converts each distinct text once."""
    codes, texts = pd.factorize(cells)
    return pd.Series(convert(pd.Series(list(texts), dtype="string")).array.take(codes))


def first_kind(texts: pd.Series, patterns: dict[str, str]) -> str:
    """The first kind whose pattern fits every text."""
    texts = texts.dropna()
    fitting = (
        kind
        for kind, pattern in patterns.items()
        if texts.head(5).str.fullmatch(pattern).all() and texts.str.fullmatch(pattern).all()
    )
    return next(fitting, "character")


def parse_cells(texts: pd.Series, kind: str, decimal: str = ".") -> pd.Series:
    """Text as one of R's types. What does not fit is missing. A date's format follows its kind."""
    kind, _, format = kind.partition(" ")
    if kind == "logical":
        truths = dict.fromkeys(("t", "true", "1"), True) | dict.fromkeys(("f", "false", "0"), False)
        return texts.str.strip().str.lower().map(truths).astype("boolean")
    if kind == "integer":
        whole = texts.str.strip().str.removeprefix("+")
        return whole.where(whole.str.fullmatch(r"-?\d{1,19}")).astype("Int64")
    if kind in ("double", "number"):
        if kind == "number":
            texts = texts.str.replace("." if decimal == "," else ",", "")
        texts = texts.str.strip().str.replace(decimal, ".")
        if kind == "number":
            texts = texts.str.extract(r"(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", expand=False)
        numbers = texts.where(texts.str.fullmatch(DECIMAL_NUMBER))
        return vector(numbers.to_numpy(object, na_value="nan").astype("float64"), "Float64")
    if kind in ("date", "datetime"):
        moments = pd.to_datetime(texts, format=format or "ISO8601", errors="coerce", utc=True)
        moments = moments.dt.as_unit("us")
        return moments.dt.tz_localize(None).dt.normalize() if kind == "date" else moments
    if kind == "time":
        parts = texts.str.lower().str.extract(r"^(\d+):(\d\d)(?::([\d.]+))? ?([ap]m)?$")
        hours, minutes, seconds = (parts[place].astype("Float64") for place in range(3))
        hours = hours.where(parts[3].isna(), hours % 12 + parts[3].isin(["pm"]) * 12)
        seconds = hours * 3600 + minutes * 60 + seconds.fillna(0)
        return pd.to_timedelta(seconds.astype("float64"), "s").dt.as_unit("us")
    return texts


def kinds_by_name(names: Iterable[str], kinds: Any, default: str = "guess") -> list[str]:
    """A kind for each column, from one kind, a list of them or a dict by name."""
    if isinstance(kinds, dict):
        return [kinds.get(name, default) for name in names]
    listed = itertools.cycle([kinds or default] if isinstance(kinds, str | None) else kinds)
    return [next(listed) for _ in names]


def unique_names(names: Iterable[str]) -> list[str]:
    """As the tidyverse repairs them: an empty or repeated name takes its position, as in a...2."""
    names = [re.sub(r"(\.\.\.\d+)+$", "", name) for name in names]
    return [
        f"{name}...{place}" if not name or names.count(name) > 1 else name
        for place, name in enumerate(names, 1)
    ]
