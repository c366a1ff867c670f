"""What may be shown without the data: the script's own words and numbers, ours, and counts."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress

from unwrangle.core.event import StepRan
from unwrangle.core.source import Source
from unwrangle.core.table import Table
from unwrangle.privacy.vocabulary import LIBRARY_WORDS, WORD, own_words, words_of

_OUR_COMMENT = re.compile(r"(?m)^[ \t]*# \[unwrangle\] .*")
_NUMBER = re.compile(r"(?<![^\W_])(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# A stand-in is also a secret's name, or a table's id. We write a count from 1,000 on with commas,
# which tells it from a value, and a row's or a line's number after the word.
_TOKEN = re.compile(
    rf"""
    (?P<stand_in> <[a-z]+\ [\d,]+> | <[A-Z][A-Z\d_]*> | ^t\d+$ )
    | (?P<date> \d{{4}}-\d\d-\d\d (?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)? )
    | (?P<places> (?:\b(?:lines?|rows?|input:)\ |(?<=[A-Za-z\]]):)
                 \d+ (?:(?:,\ |–)\d+)* (?![\w-]|[.,]\d) )
    | (?P<count> \d{{1,3}} (?:,\d{{3}})* (?![^\W_]|\.\d) | \d\d?\.\d+% )
    | (?P<number> \d+ (?:\.\d+)? (?:e[-+]?\d+)? (?![^\W_]) )
    | (?P<error> \b[A-Z][A-Za-z]*(?:Error|Exception)\b )
    | {WORD.pattern}
    """,
    re.VERBOSE,
)
_CODE_WORD = re.compile(rf"\d+(?:[-.:]\d+)+|{WORD.pattern}")
_IN_PLACEHOLDERS = words_of("the value values row label labels key index")
_BY_POSITION = re.compile(r"(?:V|X|Var|level_|column_|Unnamed: |(?P<stem>.*)\.\.\.)?(?P<place>\d+)")


class AllowList:
    """Whatever it does not allow gets a numbered stand-in, the same one throughout a report."""

    def __init__(self) -> None:
        self._written: set[str] = set()
        self._numbers: set[float] = {0, 1}
        self._allowed: set[str] = set()
        self._in_paths: set[str] = set()
        self._in_hidden_columns: set[str] = set()
        self._columns: dict[str, str] = {}
        self._stand_ins: dict[str, dict[str, int]] = {}
        self._cells = 0
        self.generated: set[str] = set()
        """The paths of the code that a document computed, which may hold values."""

    def read(self, source: Source) -> None:
        self.allow(source.path)
        if source.generated:
            self.generated.add(source.path)
            return
        # A comment that an older `annotate` wrote may hold what is now left out.
        code = _OUR_COMMENT.sub("", source.text)
        self._written |= words_of(code) | words_of(re.sub(r"\\\w", " ", code))
        for number in _NUMBER.findall(code):
            with suppress(ValueError):
                self._numbers.add(float(number))
        self._in_paths |= words_of(source.path)

    def allow(self, text: str) -> None:
        """For words that are no data, and are in neither the script nor our source."""
        self._allowed |= words_of(text)

    def learn(self, ran: StepRan) -> None:
        """Decide on the names of a step's new columns."""
        for tables, sources in ((ran.inputs, ()), (ran.outputs, ran.inputs)):
            for table in tables:
                self._cells += table.rows * len(table.columns) + len(table.columns) + 1
                for place, column in enumerate(table.columns):
                    if column.name not in self._columns:
                        self._columns[column.name] = self._new_column(table, place, sources)
                self.allow(" ".join({column.native for column in table.columns}))

    def _new_column(self, table: Table, place: int, sources: Sequence[Table]) -> str:
        name = table.columns[place].name
        unknown = words_of(name) - self._written
        numbered = _BY_POSITION.fullmatch(name)
        if (
            not unknown
            or name in table.unnamed
            or (
                numbered
                and int(numbered["place"]) - place + table.index in (0, 1)
                and self.is_written(numbered["stem"] or "")
            )
            or (
                sources
                and unknown <= LIBRARY_WORDS - self._in_hidden_columns
                and not _holds(sources, unknown)
            )
        ):
            self.allow(name)
            return name
        self._in_hidden_columns |= unknown
        return self._stand_in("column", name)

    def _stand_in(self, kind: str, text: str) -> str:
        numbers = self._stand_ins.setdefault(kind, {})
        return f"<{kind} {numbers.setdefault(text, len(numbers) + 1):,}>"

    def is_written(self, value: object) -> bool:
        """Whether the script spells out this value."""
        match value:
            case None | bool():
                return True
            case str():
                return words_of(value) <= self._written
            case int() | float():
                return abs(value) in self._numbers or value != value or abs(value) == float("inf")
            case datetime.timedelta():
                seconds = value.total_seconds()
                return any(self.is_written(seconds / unit) for unit in (1, 60, 3600, 86_400))
        return all(float(part) in self._numbers for part in re.findall(r"\d+", str(value)))

    def is_count(self, number: int) -> bool:
        return abs(number) <= self._cells

    def column(self, name: str) -> str:
        if name in self._columns:
            return self._columns[name]
        # Not a column of any table: one that a step made and dropped, or a placeholder of ours.
        is_known = words_of(name) - self._written <= _IN_PLACEHOLDERS
        return name if is_known else self._stand_in("column", name)

    def columns_in(self, text: str) -> str:
        for name in sorted(self._stand_ins.get("column", ()), key=len, reverse=True):
            if name in text:
                text = re.sub(rf"(?<![\w<]){re.escape(name)}(?![\w>])", self.column(name), text)
        return text

    def code(self, code: str) -> str:
        """Code that may have been put together as the script ran, as in `query(f"x > {top}")`."""
        return _CODE_WORD.sub(
            lambda word: word[0] if self.is_written(word[0]) else self._stand_in("value", word[0]),
            code,
        )

    def name(self, name: str) -> str:
        """A table's name, or other text of which no word is ours."""
        return name if self.is_written(name) else self._stand_in("name", name)

    def path(self, path: str) -> str:
        def part(text: str) -> str:
            stem, suffix = re.fullmatch(r"(.*?)((?:\.[A-Za-z]\w{0,6})*)", text, re.DOTALL).groups()  # type: ignore[union-attr]
            words = list(WORD.finditer(stem))
            unknown = [
                w for w in words if not (self.is_written(w[0]) or w[0].lower() in self._in_paths)
            ]
            if unknown:
                start, end = unknown[0].start(), unknown[-1].end()
                stem = stem[:start] + self._stand_in("name", stem[start:end]) + stem[end:]
            return stem + self.message(suffix)

        return "/".join(map(part, path.split("/")))

    def message(self, text: str) -> str:
        """Text that we wrote, with a stand-in for each word that neither we nor the script have."""
        if text.isdigit() and not self.is_written(text) and text not in self._allowed:
            return self._stand_in("value", text)  # a cell, since no message is a bare number
        return _TOKEN.sub(self._token, text)

    def _token(self, found: re.Match[str]) -> str:
        token = found[0]
        if found.lastgroup in ("stand_in", "places", "count", "error"):
            return token
        if found.lastgroup == "date":
            known = all(float(part) in self._numbers for part in re.findall(r"\d+", token))
        else:
            word = token.lower()
            known = word in self._written or word in self._allowed or word in own_words()
            known = known or (found.lastgroup == "number" and float(token) in self._numbers)
        return token if known else self._columns.get(token) or self._stand_in("value", token)


def _holds(tables: Sequence[Table], words: set[str]) -> bool:
    """Whether one of the words is in a cell, as `left` may be before a pivot."""
    import pyarrow as pa
    import pyarrow.compute as pc

    pattern = rf"(^|[^a-z0-9])({'|'.join(words)})($|[^a-z0-9])"
    texts = (
        (column.values.dictionary if column.type == "category" else column.values.unique())
        for table in tables
        for column in table.columns
        if column.type in ("text", "category")
        or (column.type == "integer" and min(words).isdigit())
    )
    return any(
        pc.match_substring_regex(
            values.cast(pa.large_string()), pattern, ignore_case=True
        ).true_count
        for values in texts
    )
