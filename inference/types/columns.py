"""Steps that compute columns: new ones, and ones that the table has."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unwrangle.core.expression import Apply, Field
from unwrangle.core.operation import Compute, ResetIndex, Unite
from unwrangle.inference.case import Case
from unwrangle.inference.definitions import definitions, form_in_words, shared_form
from unwrangle.inference.parts import (
    UNSEEN,
    arguments,
    calls,
    columns_in,
    group_keys,
    names_in,
)
from unwrangle.inference.slots.columns import column_guesses
from unwrangle.inference.slots.guess import Guess
from unwrangle.inference.tallies import skipped_missing
from unwrangle.inference.types.assignment import Assignment, assignment, assignments
from unwrangle.inference.types.step_type import (
    NO_NEW_ROWS,
    Account,
    Served,
    StepType,
    Weight,
)
from unwrangle.inference.wording import count

MOST_DETAILS = 3


class ColumnType(StepType[Served]):
    """One search finds all of a step's effects on columns, whichever is the main one."""

    def guess(self, case: Case) -> Iterable[Guess]:
        return column_guesses(case)


def _scope(compute: Compute, case: Case) -> str:
    words, text = case.words, ""
    if compute.where is not None:
        text += f" where {words.phrase(compute.where, 56)}"
    if keys := group_keys(compute.by):
        text += f", within each {words.names(keys, 32)}"
    return text


def _parameters(compute: Compute, case: Case) -> dict[str, Any]:
    words = case.words
    return {
        "columns": [
            {
                "name": words.key(part.name),
                "value": None if part.value == UNSEEN else words.parameter(part.value),
                "from": words.keys(columns_in(part.value)),
            }
            for part in assignments(compute, case)
        ],
        "where": words.parameter(compute.where),
        "by": words.keys(group_keys(compute.by)),
    }


def _tell_new(compute: Compute, case: Case) -> Account:
    parts = assignments(compute, case)
    outputs = list({part.name: part.value for part in parts}.items())
    what = definitions(outputs, case.words)
    if all(value == UNSEEN for _, value in outputs):
        what = f"the column{'s' * (len(outputs) > 1)} {what}"
        what += f" with {case.function}" if case.function else ""
    sentence = f"Add {what}{_scope(compute, case)}"
    return Account(sentence, _parameters(compute, case), skipped_missing(compute.outputs, case))


class CreateColumn(ColumnType[Compute | ResetIndex]):
    name = "create_columns_create"
    weight = Weight.CONSTANT_COLUMN
    operations = (Compute, ResetIndex)

    def serves(self, operation: Compute | ResetIndex, case: Case) -> bool:
        if isinstance(operation, ResetIndex):
            return len(case.after.names) > len(case.before.names)
        part = assignment(operation, case)
        if part.creates and part.is_opaque and not columns_in(part.value):
            return part.looks_constant or part.looks_numbered or part.value != UNSEEN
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
        return part.creates and not (part.is_written_out or part.cuts_text or part.joins_columns)

    def tell(self, operation: Compute, case: Case) -> Account:
        return _tell_new(operation, case)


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
            pieces = calls(part.core, "join_text")
            plain = pieces and all(isinstance(piece, Field) for piece in pieces)
            if others or operation.where or not plain or not isinstance(part.core, Apply):
                return (_tell_new if part.creates else _tell_edit)(operation, case)
            name, sources = part.name, columns_in(pieces)
            separator = arguments(part.core)["separator"]
        between = words.parameter(separator)
        sentence = f"Join {words.names(sources)} into {words.name(name)}"
        if between != "":
            sentence += f", with {words.phrase(separator)} between them"
        parameters = {"name": words.key(name), "from": words.keys(sources), "separator": between}
        return Account(sentence, parameters)


def _cell_details(parts: list[Assignment], case: Case) -> tuple[str, ...]:
    parts = list({part.name: part for part in parts if part.is_traceable}.values())
    touched = [part for part in parts if part.changed_cells]
    if parts and not touched:
        return ("No value changed",)
    if len(touched) > MOST_DETAILS:
        return (f"{_cells(touched)} in {len(touched):,} columns",)
    return tuple(f"{case.words.name(part.name)}: {_cells([part])}" for part in touched)


def _cells(parts: list[Assignment]) -> str:
    filled = sum(part.filled_cells for part in parts)
    emptied = sum(part.emptied_cells for part in parts)
    changed = sum(part.changed_cells for part in parts) - filled - emptied
    said = (
        (changed, f"{count(changed, 'value')} changed"),
        (filled, f"{count(filled, 'missing value')} filled"),
        (emptied, f"{count(emptied, 'value')} became missing"),
    )
    return ", ".join(text for number, text in said if number)


def _edit_account(sentence: str, compute: Compute, case: Case) -> Account:
    details = _cell_details(assignments(compute, case), case)
    details += skipped_missing(compute.outputs, case)
    return Account(sentence, _parameters(compute, case), details)


def _tell_edit(compute: Compute, case: Case, unseen: str = "Change the values of") -> Account:
    parts, words = assignments(compute, case), case.words
    names, values = [part.name for part in parts], [part.value for part in parts]
    if all(value == UNSEEN for value in values):
        sentence = f"{unseen} {words.names(names)}"
        sentence += f" with {case.function}" if case.function else ""
    elif len(parts) == 1 or all(value == values[0] for value in values):
        sentence = f"Set {words.names(names)} to {words.phrase(values[0])}"
    elif (shared := shared_form(values)) and shared[1] == names:
        sentence = (
            f"Set each of {words.names(names)} to {form_in_words(shared[0], 'itself', words)}"
        )
    else:
        sentence = f"Set {definitions(list(zip(names, values, strict=True)), words)}"
    return _edit_account(sentence + _scope(compute, case), compute, case)


def _is_open(part: Assignment) -> bool:
    """An edit of which only the code could say more, and that is not understood."""
    return part.edits and part.is_opaque and not (part.keeps_values or part.fills_missing)


class FillMissing(ColumnType[Compute]):
    name = "transform_columns_replace_na"
    weight = Weight.EDIT
    operations = (Compute,)

    def serves(self, operation: Compute, case: Case) -> bool:
        part = assignment(operation, case)
        return part.fills_missing or (_is_open(part) and not part.changed_cells)

    def tell(self, operation: Compute, case: Case) -> Account:
        parts, words = assignments(operation, case), case.words
        names, fillers = [part.name for part in parts], [part.filler for part in parts]
        every = len(names) == len(case.before.names) - case.before.index > 2
        sentence = "Fill missing values" + ("" if every else f" of {words.names(names)}")
        known = [filler for filler in fillers if filler is not None]
        values = [part.value for part in parts]
        if len(known) < len(fillers):
            if shared := shared_form(values):
                sentence += f": {form_in_words(shared[0], 'each', words)}"
            elif len(parts) == 1 and values[0] != UNSEEN:
                sentence = f"Fill missing values: {words.phrase(values[0])}"
                sentence = sentence if columns_in(values[0]) == names else _with(parts[0], case)
        elif all(filler == known[0] for filler in known):
            sentence += f" with {words.phrase(known[0])}"
        elif shared := shared_form(known):
            sentence += f" with {form_in_words(shared[0], 'the column', words)}"
        else:
            sentence = (
                f"Fill missing values: {definitions([*zip(names, known, strict=True)], words)}"
            )
        if keys := group_keys(operation.by):
            sentence += f", within each {words.names(keys, 32)}"
        if operation.where is not None and known != values:
            sentence += f" where {words.phrase(operation.where, 48)}"
        return _edit_account(sentence, operation, case)


def _with(part: Assignment, case: Case) -> str:
    return f"Fill missing values of {case.words.name(part.name)}: {case.words.phrase(part.value)}"


class ReplaceValues(ColumnType[Compute]):
    name = "transform_columns_replace"
    weight = Weight.EDIT
    operations = (Compute,)

    def serves(self, operation: Compute, case: Case) -> bool:
        part = assignment(operation, case)
        if _is_open(part):
            computed = part.is_traceable and case.after[part.name].type in ("date", "datetime")
            return not computed
        return part.edits and part.substitutes and not part.fills_missing

    def tell(self, operation: Compute, case: Case) -> Account:
        return _tell_edit(operation, case, "Replace values in")


class ExtractInPlace(ColumnType[Compute]):
    name = "transform_columns_extract"
    weight = Weight.EDIT
    operations = (Compute,)

    def serves(self, operation: Compute, case: Case) -> bool:
        part = assignment(operation, case)
        return part.looks_cut if _is_open(part) else part.edits and part.cuts_text

    def tell(self, operation: Compute, case: Case) -> Account:
        return _tell_edit(operation, case, "Keep a part of the text of")


class ChangeColumn(ColumnType[Compute]):
    name = "transform_columns_mutate"
    weight = Weight.EDIT
    operations = (Compute,)

    def serves(self, operation: Compute, case: Case) -> bool:
        part = assignment(operation, case)
        return part.edits and not (
            part.fills_missing
            or part.substitutes
            or part.cuts_text
            or part.joins_columns
            or part.keeps_values
        )

    def tell(self, operation: Compute, case: Case) -> Account:
        return _tell_edit(operation, case)
