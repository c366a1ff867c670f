"""Steps that add rows, put tables together without matching them, or take a table apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from unwrangle.inference import slots
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Guess
from unwrangle.inference.types.definitions import definitions
from unwrangle.inference.types.step_type import NO_LOST_ROWS, Account, StepType, Weight
from unwrangle.plan.expression import Expression
from unwrangle.plan.operation import (
    AddRows,
    Beside,
    Complete,
    Reindex,
    RepeatRows,
    SplitTable,
    Stack,
)
from unwrangle.plan.parts import (
    UNSEEN,
    aggregates_in,
    columns_in,
    group_keys,
    is_captured,
    named_values,
    tables_in,
)
from unwrangle.wording.counts import count, listed

NewRows = AddRows | Complete | RepeatRows | Reindex


def _others(others: Sequence[Expression], case: Case) -> tuple[list[str | None], str]:
    """The names of the tables that join the main one, and how a sentence calls them."""
    tables = [table for other in others for table in tables_in(other)]
    names = [case.table_name(table) for table in tables or map(case.given, case.others)]
    known = [name for name in names if name]
    if len(known) == len(names) > 0:
        return names, listed(known)
    return names, "another table" if len(names) == 1 else f"{len(names):,} other tables"


class StackTables(StepType[Stack]):
    name = "combine_tables_extend"
    weight = Weight.COMBINE
    operations = (Stack,)
    impossible = ("C2",)

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.extensions.stacks(case)

    def tell(self, operation: Stack, case: Case) -> Account:
        words, inputs = case.words, case.inputs
        names, others = _others(operation.others, case)
        sentence = f"Append the rows of {others}"
        if not names:
            sentence = "Append rows" if case.after.rows > case.before.rows else "Stack one table"
        elif (
            not operation.others
            or (len(names) > 1 and not any(names))
            or any("[" in name for name in names if name)
        ):
            sentence = f"Stack {len(names) + 1:,} tables, one below another"
        if operation.source_column is not None:
            sentence += f", noting in {words.name(operation.source_column)} where each came from"
        partial = [
            name
            for name in case.after.names
            if any(name in table for table in inputs)
            and any(name not in table for table in inputs if table.rows and table.form != "series")
        ]
        details = (f"Not in every table, so partly missing: {words.names(partial)}",)
        parameters = {
            "others": names,
            "by_name": operation.by_name,
            "source_column": operation.source_column and words.key(operation.source_column),
        }
        return Account(sentence, parameters, details if partial and operation.by_name else ())


class TablesBeside(StepType[Beside]):
    name = "combine_tables_extend_cols"
    weight = Weight.COMBINE
    operations = (Beside,)
    impossible = ("C2",)

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.extensions.besides(case)

    def tell(self, operation: Beside, case: Case) -> Account:
        names, others = _others(operation.others, case)
        added = case.change.new_names
        sentence = f"Put the columns of {others} alongside" if names else "Put columns alongside"
        sentence += f", adding {case.words.names(added, 36)}" if added else ""
        parameters = {"others": names, "align": operation.align, "added": case.words.keys(added)}
        return Account(sentence, parameters)


def _is_summary(operation: NewRows, case: Case) -> bool:
    if not isinstance(operation, AddRows):
        return False
    values = [value for _, value in named_values(operation.outputs)]
    captured = any(map(is_captured, values))
    if aggregates_in(tuple(values)) or (values and not captured and UNSEEN not in values):
        return bool(aggregates_in(tuple(values)))
    return slots.extensions.summary_row(case) is not None


class CreateRows(StepType[NewRows]):
    name = "create_rows_create"
    weight = Weight.ROWS
    operations = (AddRows, Complete, RepeatRows, Reindex)

    def serves(self, operation: NewRows, case: Case) -> bool:
        if isinstance(operation, Reindex):
            return case.after.rows > case.before.rows
        return not _is_summary(operation, case)

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.extensions.new_rows(case)

    def tell(self, operation: NewRows, case: Case) -> Account:
        words, added = case.words, case.after.rows - case.before.rows
        if isinstance(operation, RepeatRows):
            if operation.times == UNSEEN:
                return Account("Repeat rows", {"times": None})
            times = words.phrase(operation.times)
            how = (
                f"as many times as {times} says"
                if columns_in(operation.times)
                else f"{times} times"
            )
            return Account(f"Repeat each row {how}", {"times": words.parameter(operation.times)})
        if isinstance(operation, Reindex):
            sentence = f"Make a row for each label in {words.phrase(operation.labels, 48)}"
            return Account(sentence, {"rows": added})
        if isinstance(operation, Complete):
            return self._tell_complete(operation, case)
        added = max(added, len(case.change.new_rows))
        values = [pair for pair in named_values(operation.outputs) if pair[1] != UNSEEN]
        parameters = {
            "rows": added,
            "values": {words.key(n): words.parameter(v) for n, v in values},
        }
        if added == 1 and values:
            return Account(f"Add a row: {definitions(values, words)}", parameters)
        return Account(f"Add {'a row' if added == 1 else count(added, 'row')}", parameters)

    def _tell_complete(self, complete: Complete, case: Case) -> Account:
        words = case.words
        keys = [name for name, _ in named_values(complete.keys)]
        keys += [name for nest in complete.nested for name in nest if name not in keys]
        what = f"{'combination of' if len(keys) > 1 else 'value of'} {words.names(keys)}"
        sentence = (
            f"List every {what}" if complete.keys_only else f"Add a row for each absent {what}"
        )
        if by := group_keys(complete.by):
            sentence += f", within each {words.names(by, 32)}"
        if fill := named_values(complete.fill):
            sentence += f", with {definitions(fill, words, 40)}"
        return Account(sentence, {"keys": words.keys(keys), "by": words.keys(by)})


class SummaryRow(StepType[AddRows]):
    name = "create_rows_summarize"
    weight = Weight.ROWS
    operations = (AddRows,)
    impossible = NO_LOST_ROWS

    def serves(self, operation: AddRows, case: Case) -> bool:
        return _is_summary(operation, case)

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.extensions.summary_rows(case)

    def tell(self, operation: AddRows, case: Case) -> Account:
        words = case.words
        if not aggregates_in(operation.outputs):
            operation = slots.extensions.summary_row(case) or operation
        values = [pair for pair in named_values(operation.outputs) if aggregates_in(pair[1])]
        parameters = {"values": {words.key(name): words.parameter(v) for name, v in values}}
        return Account(f"Add a summary row: {definitions(values, words)}", parameters)


class SeparateTables(StepType[SplitTable]):
    name = "separate_tables"
    weight = Weight.RESHAPE
    operations = (SplitTable,)

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.extensions.splits(case)

    def tell(self, operation: SplitTable, case: Case) -> Account:
        keys, tables = group_keys(operation.by), len(case.outputs)
        parameters = {"by": case.words.keys(keys), "tables": tables}
        if not keys:
            return Account(f"Split into {count(tables, 'table')}", parameters)
        sentence = f"Split into a table for each {case.words.names(keys)}"
        return Account(sentence, parameters, (count(tables, "table"),))
