"""What a saved file holds, read without a guess at what its writer meant."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.comparing.randomness import TIMESTAMP
from unwrangle.comparing.saved import Saved
from unwrangle.core.arrow import column_type
from unwrangle.core.table import Column, Table
from unwrangle.tables.delimited import SEPARATORS, cells_of, separator_of
from unwrangle.tables.members import Member, content, damage_errors, is_text, members
from unwrangle.tables.reading import distinct_names
from unwrangle.tables.spelling import INFINITY, NUMBER, all_match, canonical, each, respelt
from unwrangle.tables.stored import as_text, is_grid, stored_tables

MISSING = ("", "NA", "NaN", "nan", "NaT", "<NA>")
JSON_NUMBER = re.compile(rb"(?<=: )(-?[\d.]+(?:e[-+]?\d{1,3})?)$")
"""In the lines of `text_view`, where the digits in a string are no number."""
_DELIMITED = (".csv", ".tsv", ".tab")
_MOMENT = r"\d{4}-\d\d-\d\d(?: [\d:.]+)?"
_INDEX = "__index_level_0__"


@dataclass(frozen=True)
class Sheet:
    """One table of a file. A grid's columns are still text."""

    header: tuple[str, ...]
    columns: tuple[pa.Array, ...]
    is_grid: bool = False
    separator: str = ""

    @property
    def has_row_numbers(self) -> bool:
        is_unnamed = len(self.header) > 1 and self.header[0] in ("", _INDEX)
        return is_unnamed and all_match(as_text(self.columns[0]), r"\d+(?:\.\d+)?")

    def without_first(self) -> Sheet:
        return replace(self, header=self.header[1:], columns=self.columns[1:])

    def table(self, texts: Mapping[int, pa.Array] | None = None) -> Table:
        """`texts` marks, by column, the cells in which NA is a word and not a missing value."""
        names = distinct_names(self.header)
        columns = (
            _from_text(name, values, (texts or {}).get(at)) if self.is_grid else _held(name, values)
            for at, (name, values) in enumerate(zip(names, self.columns, strict=True))
        )
        return Table(tuple(columns), len(self.columns[0]))


def sheets_of(saved: Saved) -> dict[str, Sheet]:
    """None for a file that holds no table, or is damaged."""
    try:
        if saved.is_folder:
            return {"": _sheet(_partitioned(saved))}
        if stored := stored_tables(saved.file):
            return {name: _sheet(table) for name, table in stored.items() if table.num_columns}
        if saved.suffix in _DELIMITED or (saved.passes and saved.suffix in (".txt", ".dat", "")):
            return {"": _delimited(saved.file, saved.suffix)}
    except damage_errors():
        pass  # the bytes can still be compared
    return {}


def _sheet(table: pa.Table) -> Sheet:
    columns = [column.combine_chunks() for column in table.columns]
    if is_grid(table):
        header = tuple(column[0].as_py() for column in columns)
        return Sheet(header, tuple(column[1:] for column in columns), is_grid=True)
    named = sorted(zip(table.column_names, columns, strict=True), key=lambda c: c[0] != _INDEX)
    return Sheet(tuple(name for name, _ in named), tuple(values for _, values in named))


def _delimited(file: Path, suffix: str) -> Sheet:
    (member,) = members(file).values()
    if not is_text(member):
        raise ValueError("it is no text")
    text = content(member).decode("utf-8-sig", "backslashreplace")
    if not text.strip():
        raise ValueError("it is empty")
    separator, width = separator_of(text, SEPARATORS + " " * (suffix not in _DELIMITED[1:]))
    if suffix == ".csv" and separator == " " and '" "' not in text.partition("\n")[0]:
        separator, width = separator_of(text)
    sheet = _sheet(cells_of(text, separator, width))
    if len(next(csv.reader(io.StringIO(text), delimiter=separator))) == width - 1:
        sheet = replace(sheet, header=("", *sheet.header[:-1]))  # as R writes row names
    return replace(sheet, separator=separator * (width > 1))


def _partitioned(saved: Saved) -> pa.Table:
    pieces = []
    for path, file in sorted(saved.files.items()):
        if path.endswith(".csv"):
            read = _delimited(file, ".csv").table()
            piece = pa.table([column.values for column in read.columns], read.names)
        elif (piece := stored_tables(file).get("")) is None:
            raise ValueError("a piece holds no table")
        for folder in PurePath(path).parts[:-1]:
            name, _, value = unquote(folder).partition("=")
            if name not in piece.column_names:
                piece = piece.append_column(name, pa.repeat(value, piece.num_rows))
        pieces.append(piece)
    return pa.concat_tables(pieces, promote_options="permissive")


def _held(name: str, values: pa.Array) -> Column:
    native = str(values.type)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind, held = column_type(values.type)
    if kind in ("list", "other"):
        return Column(name, as_text(values), "text", native)
    if pa.types.is_floating(values.type):
        values = pc.if_else(values.is_nan(), pa.scalar(None, values.type), values)
        native = f"float{values.type.bit_width}"
    return Column(name, values.cast(held, safe=False) if held else values, kind, native)


def _from_text(name: str, texts: pa.Array, are_words: pa.Array | None) -> Column:
    nulls = pc.is_in(texts, pa.array(MISSING, texts.type))
    nulls = nulls if are_words is None else pc.and_not(nulls, are_words)
    texts = pc.if_else(nulls, pa.scalar(None, texts.type), texts)
    if all_match(texts, r"-?(?:0|[1-9]\d{0,17})"):
        return Column(name, texts.cast(pa.int64()), "integer")
    if all_match(texts, f"{NUMBER}|{INFINITY}") and not all_match(texts, r"-?\d{19,}"):
        return Column(name, texts.cast(pa.float64()), "number")
    texts = spelt_alike(texts)
    for pattern, zone in ((_MOMENT, None), (_MOMENT + r"(?:Z|[-+]\d\d:\d\d)", "UTC")):
        if all_match(texts, pattern):
            try:
                return Column(name, texts.cast(pa.timestamp("us", zone)), "datetime")
            except pa.ArrowInvalid:  # such as the 30th of February
                break
    return Column(name, texts, "text")


def spelt_alike(texts: pa.Array) -> pa.Array:
    """Among words, a number can only be compared as text, so its rounding errors are cut off."""
    texts = respelt(texts, r"-?\d+\.\d{13,}", each(lambda text: f"{float(text):.12g}"))
    return canonical(texts)


def text_view(member: Member, *, suffix: str, one_language: bool, timeless: bool) -> Member:
    """The lines of a text that count: JSON's values by their paths, or else its words."""
    text = content(member).decode("utf-8-sig", "backslashreplace")
    text = TIMESTAMP.sub("", text) if timeless else text
    try:
        documents = text.splitlines() if suffix in (".jsonl", ".ndjson") else [text]
        data = [json.loads(each, parse_float=_Digits) for each in documents if "json" in suffix]
    except ValueError:
        data = []
    if data:
        leaves = _leaves(data if len(data) > 1 else data[0], "")
        # jsonlite leaves out the fields that are missing.
        lines = [line for line in leaves if one_language or not re.search(r"[^\]]: null$", line)]
    else:
        lines = [line if one_language else _plain(line) for line in text.rstrip().splitlines()]
    return partial(io.BytesIO, "\n".join(lines).encode(errors="backslashreplace"))


class _Digits(str):
    """A JSON number as it is written."""


def _leaves(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from _leaves(value[key], f"{path}.{key}")
    elif isinstance(value, list) and value:
        for at, item in enumerate(value):
            yield from _leaves(item, f"{path}[{at}]")
    else:
        text = (
            value.lower() if isinstance(value, _Digits) else json.dumps(value, ensure_ascii=False)
        )
        yield f"{path}: {text}"


def _plain(line: str) -> str:
    line = re.sub(r'^ *\[\d+\] |"', "", line)
    line = re.sub(r"\b(?:nan|None)\b", "NA", line)
    line = re.sub(r"\b(?:True|False|inf)\b", lambda word: word[0].upper(), line)
    return " ".join(re.sub(r"\bInf\b", "INF", line).split())
