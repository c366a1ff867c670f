"""Tables that come into a script, leave it, or pass through a step unchanged."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from unwrangle.core.table import Column, Table
from unwrangle.inference import slots
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Ground, Guess
from unwrangle.inference.types.assignment import assignment, assignments
from unwrangle.inference.types.step_type import Account, StepType, Weight
from unwrangle.plan.expression import Field, Named
from unwrangle.plan.operation import (
    Compute,
    Create,
    Load,
    ResetIndex,
    Same,
    Save,
    SetIndex,
)
from unwrangle.plan.parts import constant, named, names_in
from unwrangle.wording.counts import count, listed, shape, shortened
from unwrangle.wording.words import TYPE_WORDS


def _paths(operation: Load | Save, case: Case, use: str) -> list[str]:
    """As the code has it, or else the files that the step opened."""
    path = constant(operation.path)
    if isinstance(path, str) and "\n" not in path and operation.path:
        is_variable = not case.words.data and getattr(operation.path, "variable", None)
        return [case.words.phrase(operation.path) if is_variable else case.words.path(path)]
    return [case.words.path(path) for path in case.files(use)]


def _file_names(paths: list[str]) -> str:
    short = [path if len(path) <= 40 else shortened(PurePath(path).name, 60) for path in paths]
    return listed(short)


def _size(table: Table) -> dict[str, Any]:
    return {"rows": table.rows, "columns": len(table.columns)}


class LoadTable(StepType[Load]):
    name = "create_tables_load"
    weight = Weight.LOAD
    operations = (Load,)
    impossible = ("C2",)

    def guess(self, case: Case) -> Iterator[Guess]:
        if not case.inputs:
            yield Guess((Load("", None),), Ground.FIRM)

    def tell(self, operation: Load, case: Case) -> Account:
        paths = _paths(operation, case, "read")
        parameters = {"paths": paths, "format": operation.format or None, **_size(case.after)}
        what = _file_names(paths)
        if len(case.outputs) > 1:
            source = f" from {what}" if what else ""
            return Account(f"Load {len(case.outputs):,} tables{source}", parameters)
        if not what:
            what = f"a table with {case.function}" if case.function else "a table"
        return Account(f"Load {what} ({shape(case.after.rows, len(case.after.names))})", parameters)


class CreateTable(StepType[Create]):
    name = "create_tables_create"
    weight = Weight.LOAD
    operations = (Create,)
    impossible = ("C2",)

    def guess(self, case: Case) -> Iterator[Guess]:
        if not case.inputs and not case.files("read"):
            yield Guess((Create(()),), Ground.FIRM)

    def tell(self, operation: Create, case: Case) -> Account:
        table, words = case.after, case.words
        parameters = {**_size(table), "names": words.keys(table.names)}
        if len(case.outputs) > 1:
            return Account(f"Create {len(case.outputs):,} tables", parameters)
        if not table.columns and not table.rows:
            return Account("Create an empty table", parameters)
        sentence = f"Create a table of {count(table.rows, 'row')}"
        names = [name for name in table.names if not words.is_unnamed(name)]
        return Account(f"{sentence} with {words.names(names)}" if names else sentence, parameters)


class SaveTable(StepType[Save]):
    name = "save_table"
    weight = Weight.SAVE
    operations = (Save,)
    impossible = ("C1",)

    def guess(self, case: Case) -> Iterator[Guess]:
        if not case.outputs:
            yield Guess((Save("", None),), Ground.FIRM)

    def tell(self, operation: Save, case: Case) -> Account:
        table, paths = case.before, _paths(operation, case, "write")
        parameters = {"paths": paths, "format": operation.format or None, **_size(table)}
        where = f"to {_file_names(paths)}" if paths else "the table"
        if len(case.inputs) > 1:
            where = f" {where}" if paths else ""
            return Account(f"Save {len(case.inputs):,} tables{where}", parameters)
        return Account(f"Save {where} ({shape(table.rows, len(table.names))})", parameters)


class Identical(StepType[Same | SetIndex | ResetIndex | Compute]):
    """Every value stays where it is: an alias, a grouping, an index, a cast."""

    name = "identical_operation"
    weight = Weight.IDENTICAL
    operations = (Same, SetIndex, ResetIndex, Compute)

    def serves(self, operation: Same | SetIndex | ResetIndex | Compute, case: Case) -> bool:
        if isinstance(operation, Compute):
            return assignment(operation, case).keeps_values
        if isinstance(operation, SetIndex):
            return operation.keep_columns or not case.change.is_rearranged
        if isinstance(operation, ResetIndex):
            return len(case.before.names) == len(case.after.names)
        return True

    def guess(self, case: Case) -> Iterator[Guess]:
        before, after = case.before, case.after
        if len(case.outputs) == 1 and case.change.is_none:
            if after.groups != before.groups:
                same = Same("group", named(after.groups)) if after.groups else Same("ungroup")
            else:
                same = Same("convert" if after.form != before.form else "copy")
            yield Guess((same,), Ground.FIRM)
        yield from slots.columns.column_guesses(case)

    def tell(self, operation: Same | SetIndex | ResetIndex | Compute, case: Case) -> Account:
        words = case.words
        if isinstance(operation, Compute):
            return self._tell_casts(operation, case)
        if isinstance(operation, SetIndex):
            keys = names_in(operation.keys)
            parameters = {"kind": "set_index", "keys": words.keys(keys)}
            return Account(f"Use {words.names(keys)} as the row labels", parameters)
        if isinstance(operation, ResetIndex):
            labels = case.before.names[: case.before.index]
            sentence = "Number the rows afresh"
            if labels:
                made = case.after.names[: len(labels)] if not case.after.index else labels
                sentence = f"Turn the row labels into the column{'s' * (len(labels) > 1)} "
                sentence += listed([shortened(words.key(name)) for name in made])
            return Account(sentence, {"kind": "reset_index", "keys": words.keys(labels)})
        chosen = operation.keys.names if isinstance(operation.keys, Named) else case.after.groups
        keys = [
            words.name(key) if isinstance(key, str) else words.phrase(key)
            for key in (chosen if operation.kind == "group" else ())
        ]
        return Account(self._same(operation, keys, case), {"kind": operation.kind, "keys": keys})

    def _same(self, operation: Same, keys: list[str], case: Case) -> str:
        match operation.kind:
            case "group" if keys:
                return f"Group by {listed(keys)}"
            case "group" | "ungroup":
                return "Remove the grouping"
            case "rowwise":
                return "Treat each row as a group of its own"
            case "alias":
                return f"Give {case.name_of(case.before) or 'the table'} another name"
            case "convert" if case.after.form != case.before.form:
                form = {"frame": "data frame", "series": "single column (a Series)"}
                return f"Convert to a {form.get(case.after.form, case.after.form)}"
        return "Keep the table as it is"

    def _tell_casts(self, operation: Compute, case: Case) -> Account:
        words, after = case.words, case.after
        parts = assignments(operation, case)
        columns = [after[part.name] for part in parts if part.name in after]
        by_type: dict[str, list[str]] = {}
        for column, part in zip(columns, parts, strict=False):
            if part.value != Field(part.name):
                by_type.setdefault(self._type_words(column, case), []).append(column.name)
        parameters = {"kind": "cast", "types": {words.key(c.name): c.type for c in columns}}
        if not by_type:
            return Account("Keep the table as it is", parameters)
        names = [column.name for column in columns]
        if all(table[name].type == "category" for name in names for table in (case.before, after)):
            return Account(f"Set the order of the categories of {words.names(names)}", parameters)
        spelt = sum(part.filled_cells for part in parts)
        details = (f"{count(spelt, 'missing value')} became text",) if spelt else ()
        casts = [f"{words.names(some, 30)} as {kind}" for kind, some in by_type.items()]
        if len(casts) > 2:
            return Account(
                f"Change the types of {count(len(columns), 'column')}", parameters, details
            )
        return Account(f"Store {', and '.join(casts)}", parameters, details)

    def _type_words(self, column: Column, case: Case) -> str:
        old = case.before[column.name]
        if old.type == column.type and old.native != column.native and column.type != "category":
            return f"{TYPE_WORDS[column.type]} ({column.native})"
        return TYPE_WORDS[column.type]
