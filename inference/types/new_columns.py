"""Steps that add a column."""

from __future__ import annotations

from unwrangle.core.table import Table
from unwrangle.inference.case import Case
from unwrangle.inference.types.assignment import assignment, assignments
from unwrangle.inference.types.columns import (
    ColumnType,
    gives_one_column,
    parameters_of,
    scope_in_words,
)
from unwrangle.inference.types.definitions import definitions, left_unsaid
from unwrangle.inference.types.edits import tell_edit
from unwrangle.inference.types.step_type import (
    NO_NEW_ROWS,
    Account,
    Weight,
)
from unwrangle.inference.types.tallies import skipped_missing
from unwrangle.plan.expression import Apply, Expression, Field, Fixed, Given
from unwrangle.plan.operation import Compute, ResetIndex, Unite
from unwrangle.plan.parts import (
    UNSEEN,
    calls,
    columns_in,
    names_in,
    under_casts,
)


def _tell_new(compute: Compute, case: Case) -> Account:
    parts = assignments(compute, case)
    outputs = list({part.name: part.value for part in parts}.items())
    what = definitions(outputs, case.words)
    if all(value == UNSEEN for _, value in outputs):
        what = f"the column{'s' * (len(outputs) > 1)} {what}"
    sentence = (
        f"{'Compute' if gives_one_column(case) else 'Add'} {what}{scope_in_words(compute, case)}"
    )
    details = left_unsaid(outputs, sentence, case.words) + skipped_missing(compute.outputs, case)
    return Account(sentence, parameters_of(compute, case), details)


def _is_a_list(value: Expression) -> bool:
    """Values from a list or vector, which may have been written out or worked out."""
    return isinstance(value, Given) and not isinstance(value.value, Table)


class CreateColumn(ColumnType[Compute | ResetIndex]):
    name = "create_columns_create"
    weight = Weight.CONSTANT_COLUMN
    operations = (Compute, ResetIndex)

    def serves(self, operation: Compute | ResetIndex, case: Case) -> bool:
        if isinstance(operation, ResetIndex):
            return len(case.after.names) > len(case.before.names)
        part = assignment(operation, case)
        if part.creates and part.is_opaque and not columns_in(part.value):
            return part.looks_constant or part.looks_numbered or _is_a_list(part.core)
        return part.creates and part.is_written_out

    def tell(self, operation: Compute | ResetIndex, case: Case) -> Account:
        if isinstance(operation, Compute):
            return _tell_new(operation, case)
        name = (case.change.new_names or case.after.names)[0]
        column = {"name": case.words.key(name), "value": "row number", "from": []}
        sentence = f"Add {case.words.name(name)} = row number"
        return Account(sentence, {"columns": [column], "where": None, "by": []})


class ExtractColumn(ColumnType[Compute]):
    name = "create_columns_extract"
    weight = Weight.NEW_COLUMN
    operations = (Compute,)

    def serves(self, operation: Compute, case: Case) -> bool:
        part = assignment(operation, case)
        return part.creates and (part.looks_cut if part.is_opaque else part.cuts_text)

    def tell(self, operation: Compute, case: Case) -> Account:
        return _tell_new(operation, case)


class DeriveColumn(ColumnType[Compute]):
    name = "create_columns_mutate"
    weight = Weight.NEW_COLUMN
    operations = (Compute,)

    def serves(self, operation: Compute, case: Case) -> bool:
        part = assignment(operation, case)
        if part.creates and part.is_opaque and not columns_in(part.value):
            return not (part.joins_columns or (part.looks_constant and case.after.rows > 1))
        return part.creates and not (part.is_written_out or part.cuts_text or part.joins_columns)

    def tell(self, operation: Compute, case: Case) -> Account:
        return _tell_new(operation, case)


def _joined_columns(value: Expression) -> tuple[list[str], Expression] | None:
    """The columns and their one separator, whether that is an option or stands between them."""
    pieces = [under_casts(piece) for piece in calls(value, "join_text")]
    if not pieces or not isinstance(value, Apply):
        return None
    separator, marks = value.by_parameter()["separator"], pieces[1::2]
    if separator == Fixed("") and len(pieces) % 2 and isinstance(marks[0], Fixed):
        if any(mark != marks[0] for mark in marks):
            return None
        pieces, separator = pieces[::2], marks[0]
    names = [str(piece.name) for piece in pieces if isinstance(piece, Field) and not piece.of]
    return (names, separator) if len(names) == len(pieces) else None


class MergeColumns(ColumnType[Compute | Unite]):
    name = "combine_columns_merge"
    weight = Weight.NEW_COLUMN
    operations = (Compute, Unite)
    impossible = NO_NEW_ROWS

    def serves(self, operation: Compute | Unite, case: Case) -> bool:
        return isinstance(operation, Unite) or assignment(operation, case).joins_columns

    def tell(self, operation: Compute | Unite, case: Case) -> Account:
        words = case.words
        if isinstance(operation, Unite):
            name, sources = operation.name, names_in(operation.columns)
            separator = operation.separator
        else:
            part, *others = assignments(operation, case)
            joined = None if others or operation.where else _joined_columns(part.core)
            if joined is None:
                return (_tell_new if part.creates else tell_edit)(operation, case)
            name, (sources, separator) = part.name, joined
        between = words.parameter(separator)
        sentence = f"Join {words.names(sources)} into {words.name(name)}"
        if between != "":
            sentence += f", with {words.phrase(separator)} between them"
        parameters = {"name": words.key(name), "from": words.keys(sources), "separator": between}
        return Account(sentence, parameters)
