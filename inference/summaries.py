"""What is kept of each table once its rows are released."""

from __future__ import annotations

import re
import string
from dataclasses import replace
from functools import cache

from unwrangle.core.event import StepRan
from unwrangle.core.explanation import ColumnSummary, TableSummary
from unwrangle.core.source import Source
from unwrangle.core.table import Table
from unwrangle.inference.display import shown_cells
from unwrangle.inference.examine import Inferred
from unwrangle.inference.step_view import is_variable
from unwrangle.privacy import Privacy
from unwrangle.privacy.vocabulary import LIBRARY_WORDS, words_of
from unwrangle.tables.change import letters
from unwrangle.wording.words import Wording

TINY_ROWS, TINY_COLUMNS, TINY_CELLS = 8, 6, 24
_NAMES_FROM_VALUES = ("transform_tables_unfold", "transform_tables_transpose")


class Summaries:
    def __init__(self, privacy: Privacy) -> None:
        self.names: dict[str, str] = {}
        """By a table's id, the first variable that was seen to hold it."""
        self.from_data: set[str] = set()
        """The column names that were values in the data."""
        self.words = Wording(privacy, self.from_data)
        self._spelt: dict[Source, set[str]] = {}
        self._tables: dict[str, TableSummary] = {}
        self._column = cache(ColumnSummary)
        """Most steps leave most columns alone, so their tables share these."""

    def name_inputs(self, ran: StepRan) -> None:
        for code, value in ran.values.items():
            if isinstance(value, Table) and is_variable(code):
                self.name(value.id, code)

    def note_new_names(self, ran: StepRan, inferred: Inferred) -> None:
        """Note the new columns that may be named after values.

        A name is taken to be data unless it is made of words that the code or other names have.
        """
        known = {name for table in ran.inputs for name in table.names}
        new = {name for table in ran.outputs for name in table.names} - known - self.from_data
        new -= {name for table in ran.outputs for name in table.unnamed}
        if not ran.inputs or not new:
            return
        if inferred.type in _NAMES_FROM_VALUES:
            written = words_of(ran.site.span.text)
            new = {name for name in new if name.isdigit() or name.lower() not in written}
        else:
            plain = known - self.from_data
            tidied = set(map(letters, plain))
            spelt = self._code_words(ran.site.span.source) | words_of(" ".join(plain))
            new = {n for n in new if letters(n) not in tidied and not _is_made_of(n, spelt)}
        self.from_data |= new

    def _code_words(self, source: Source) -> set[str]:
        if source not in self._spelt:
            self._spelt[source] = words_of(source.text) | LIBRARY_WORDS
        return self._spelt[source]

    def add(self, ran: StepRan) -> None:
        for table in (*ran.inputs, *ran.outputs):
            if table.id not in self._tables:
                self._tables[table.id] = self.summary(table)
        target = ran.site.target
        if target and len(ran.outputs) == 1 and is_variable(target):
            self.name(ran.outputs[0].id, target)

    def summary(self, table: Table) -> TableSummary:
        columns = tuple(
            self._column(
                self.words.key(column.name),
                column.type,
                column.values.null_count,
                column.name in self.from_data,
            )
            for column in table.columns
        )
        groups = tuple(columns[table.names.index(key)].name for key in table.groups if key in table)
        tiny = (
            0 < table.rows <= TINY_ROWS
            and 0 < len(columns) <= TINY_COLUMNS
            and table.rows * len(columns) <= TINY_CELLS
        )
        values = (
            tuple(zip(*map(shown_cells, table.columns), strict=True))
            if tiny and self.words.data
            else None
        )
        return TableSummary(
            None, table.rows, columns, table.form, groups, values, table.picked_from
        )

    def name(self, key: str, variable: str) -> None:
        """`assign()` and `globals()` name variables after values."""
        privacy = self.words.privacy
        self.names.setdefault(key, variable if privacy.data else privacy.allowed.name(variable))

    def tables(self) -> dict[str, TableSummary]:
        return {
            key: replace(summary, name=self.names.get(key)) for key, summary in self._tables.items()
        }


def _is_made_of(name: str, words: set[str]) -> bool:
    """Libraries number what they name (`V1`, `level_0`), so a digit may be among them."""
    unknown = words_of(name) - words
    return all(re.sub(r"(?<=\D)\d$", "", word) in words for word in unknown - set(string.digits))
