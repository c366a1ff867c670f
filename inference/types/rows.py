"""Steps that keep some of the rows, or put them in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from unwrangle.inference import slots
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Guess
from unwrangle.inference.types.joins import membership
from unwrangle.inference.types.step_type import NO_NEW_ROWS, Account, StepType, Weight
from unwrangle.inference.types.tallies import skipped_missing
from unwrangle.plan.expression import Apply, Expression, Field, Fixed, Named, Term, terms
from unwrangle.plan.operation import (
    ROW_LABELS,
    Distinct,
    DropMissing,
    Filter,
    Grouping,
    Reindex,
    Sort,
    SortKey,
    TakeRows,
    TopRows,
)
from unwrangle.plan.parts import (
    UNSEEN,
    calls,
    columns_in,
    conjuncts,
    constant,
    constants,
    group_keys,
    is_captured,
    names_in,
    table_in,
    without_not,
)
from unwrangle.wording.counts import count, listed, listing


def _within(by: Grouping | None, case: Case, word: str = "within") -> str:
    keys = group_keys(by)
    return f" {word} each {case.words.names(keys, 32)}" if keys else ""


def _present(condition: Expression, case: Case) -> list[str]:
    """The columns that must have a value, if the condition asks no more than that."""
    test, negated = without_not(condition)
    parts = conjuncts(test, "or") if negated else conjuncts(test)
    columns: list[str] = []
    for part in parts:
        inner, also_negated = without_not(part)
        tested = calls(inner, "is_missing") if negated != also_negated else _complete(inner)
        if tested and table_in(tested[0]) is case.before:
            columns += case.before.names
        elif tested and isinstance(tested[0], Field | Named) and columns_in(tested):
            columns += columns_in(tested)
        else:
            return []
    return columns


def _complete(test: Expression) -> tuple[Expression, ...]:
    """The columns that a test wants to be all there."""
    match test:
        case Apply("equal", (Apply("row_aggregate") as row, Fixed(0))):
            wanted = ("sum", False)
        case Apply("row_aggregate") as row:
            wanted = ("all", True)
        case _:
            return calls(test, "is_complete")
    given = row.by_parameter()
    each, negated = without_not(given["each"])
    fits = (constant(given["how"]), negated) == wanted and calls(each, "is_missing")
    return (given["columns"],) if fits else ()


def _by_place(condition: Expression) -> bool:
    """Whether a condition looks only at where a row stands."""
    numbered = any(map(_is_row_number, terms(condition)))
    return columns_in(condition) == [ROW_LABELS] or (numbered and not columns_in(condition))


def _is_row_number(term: Term) -> bool:
    return isinstance(term, Apply) and term.function == "row_number"


def _unrepeated(condition: Expression) -> Apply | None:
    test, negated = without_not(condition)
    is_test = isinstance(test, Apply) and test.function in ("is_duplicate", "is_repeated_row")
    return test if isinstance(test, Apply) and is_test and negated and columns_in(test) else None


class FilterRows(StepType[Filter]):
    name = "delete_rows_filter"
    weight = Weight.ROWS
    operations = (Filter,)
    impossible = NO_NEW_ROWS

    def serves(self, operation: Filter, case: Case) -> bool:
        condition = operation.condition
        return not (
            _present(condition, case) or _unrepeated(condition) or membership(condition, case)
        )

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.rows.filters(case)

    def tell(self, operation: Filter, case: Case) -> Account:
        words, condition = case.words, operation.condition
        parameters = {
            "condition": None if condition == UNSEEN else words.parameter(condition),
            "columns": words.keys(columns_in(condition)),
            "by": words.keys(group_keys(operation.by)),
        }
        if condition == UNSEEN:
            link = case.change.link
            lost = len(link.lost) if link else case.before.rows - case.after.rows
            return Account(f"Remove {count(lost, 'row')}", parameters)
        test, negated = without_not(condition)
        text = words.phrase(condition, 88)
        if is_captured(test):
            text = f"{words.phrase(test)} is {'false' if negated else 'true'}"
        within = _within(operation.by, case)
        sentence = f"Keep rows where {text}{within and ','}{within}"
        return Account(sentence, parameters, skipped_missing(condition, case))


class DropMissingRows(StepType[DropMissing | Filter]):
    name = "delete_rows_dropna"
    weight = Weight.ROWS
    operations = (DropMissing, Filter)
    impossible = NO_NEW_ROWS

    def serves(self, operation: DropMissing | Filter, case: Case) -> bool:
        return isinstance(operation, DropMissing) or bool(_present(operation.condition, case))

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.rows.drops_of_missing(case)

    def tell(self, operation: DropMissing | Filter, case: Case) -> Account:
        words, before = case.words, case.before
        if isinstance(operation, Filter):
            columns, how, least = _present(operation.condition, case), "any", None
        else:
            columns, how, least = names_in(operation.columns), operation.how, operation.at_least
        every = len(columns) > 1 and set(columns) >= set(before.names[before.index :])
        if least is not None:
            among = "" if every else f" in {words.names(columns)}"
            which = f"with fewer than {words.phrase(least)} values{among}"
        elif how == "all" and len(columns) > 1:
            which = f"where {words.names(columns)} are all missing"
            which = "where every value is missing" if every else which
        else:
            which = f"where {words.names(columns, last='or')} is missing"
            which = "with any missing value" if every else which
        parameters = {
            "columns": words.keys(columns),
            "how": how,
            "at_least": words.parameter(least),
        }
        return Account(f"Drop rows {which}", parameters, self._gaps(columns, case))

    def _gaps(self, columns: list[str], case: Case) -> tuple[str, ...]:
        before = case.before
        gaps = {name: before[name].values.null_count for name in columns if name in before}
        worst = sorted(filter(gaps.__getitem__, gaps), key=lambda name: -gaps[name])
        if len(columns) < 2 or not worst:
            return ()
        said = (f"{gaps[name]:,} in {case.words.name(name)}" for name in worst)
        return (f"Missing values: {listing(said, len(worst), 56)}",)


class Deduplicate(StepType[Distinct | Filter]):
    name = "delete_rows_deduplicate"
    weight = Weight.ROWS
    operations = (Distinct, Filter)
    impossible = NO_NEW_ROWS

    def serves(self, operation: Distinct | Filter, case: Case) -> bool:
        return isinstance(operation, Distinct) or _unrepeated(operation.condition) is not None

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.rows.deduplications(case)

    def tell(self, operation: Distinct | Filter, case: Case) -> Account:
        words, before = case.words, case.before
        if isinstance(operation, Distinct):
            columns, keep = names_in(operation.columns), str(operation.keep)
        else:
            test = _unrepeated(operation.condition)
            columns = [*group_keys(operation.by), *columns_in(test)]
            keep = str(constant(test.by_parameter()["keep"])) if test else "first"
        every = not columns or set(columns) >= set(before.names[before.index :])
        if keep not in ("first", "last"):
            same = "is repeated" if every else f"shares its {words.names(columns)} with another"
            sentence = f"Drop every row that {same}"
        elif not every and set(columns) == set(case.after.names):
            what = "values" if len(columns) == 1 else "combinations"
            sentence = f"Keep the distinct {what} of {words.names(columns)}"
        elif every:
            sentence = "Drop duplicate rows" + (", keeping the last" if keep == "last" else "")
        else:
            sentence = f"Keep the {keep} row of each {words.names(columns)}"
        return Account(sentence, {"columns": words.keys(columns), "keep": keep})


def _order(keys: Sequence[SortKey], case: Case) -> list[dict[str, Any]]:
    return [
        {"key": case.words.parameter(key.value), "descending": key.descending}
        for key in keys
        if key.value != UNSEEN
    ]


def _key_words(key: SortKey, case: Case) -> str:
    return case.words.phrase(key.value, 40)


Slice = TakeRows | TopRows | Reindex | Filter


class SliceRows(StepType[Slice]):
    name = "delete_rows_slice_keep"
    weight = Weight.ROWS
    operations = (TakeRows, TopRows, Reindex, Filter)

    def serves(self, operation: Slice, case: Case) -> bool:
        if isinstance(operation, Filter):
            return _by_place(operation.condition)
        if isinstance(operation, Reindex):
            return case.after.rows < case.before.rows
        return not (isinstance(operation, TakeRows) and _reorders(operation, case))

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.rows.slices(case)

    def tell(self, operation: Slice, case: Case) -> Account:
        if isinstance(operation, Filter):
            return FilterRows().tell(operation, case)
        words = case.words
        if isinstance(operation, Reindex):
            operation = TakeRows("labels", operation.labels)
        parameters = {
            "rows": None if operation.rows == UNSEEN else words.parameter(operation.rows),
            "by": words.keys(group_keys(operation.by)),
        }
        each = _within(operation.by, case, "of")
        if isinstance(operation, TopRows):
            keys = [
                f"the {'highest' if key.descending else 'lowest'} {_key_words(key, case)}"
                for key in operation.keys
            ]
            rows = self._amount(operation.rows, operation.share, case)
            sentence = f"Keep the {rows}{each} with {', then '.join(keys[:3])}"
            parameters |= {"kind": "top", "keys": _order(operation.keys, case)}
            asked = constant(operation.rows)
            tied = not each and not operation.share and isinstance(asked, int | float)
            extra = case.after.rows - int(asked) if tied and asked > 0 else 0
            details = (f"Ties added {count(extra, 'row')}",) if extra > 0 else ()
            return Account(sentence, parameters, details)
        parameters |= {"kind": operation.kind, "drop": operation.drop}
        verb = "Drop" if operation.drop else "Keep"
        return Account(f"{verb} {self._which(operation, case)}{each}", parameters)

    def _amount(self, rows: Expression, share: bool, case: Case) -> str:
        number = constant(rows)
        if not isinstance(number, int | float) or not case.words.shows(rows):
            return f"{case.words.phrase(rows, 32)} rows"
        if share:
            return f"{abs(number) * 100:g}% of the rows"
        return "row" if abs(number) == 1 else f"{int(abs(number)):,} rows"

    def _which(self, take: TakeRows, case: Case) -> str:
        words = case.words
        if take.rows == UNSEEN:
            size = count(case.after.rows, "row")
            return f"a random sample of {size}" if take.kind == "sample" else f"{size} by position"
        if take.kind == "labels":
            return f"the rows labelled {words.phrase(take.rows, 48)}"
        if take.kind == "positions":
            return self._positions(take, case)
        rows = self._amount(take.rows, take.share, case)
        if take.kind == "sample":
            return "one random row" if rows == "row" else f"a random sample of {rows}"
        number, first = constant(take.rows), take.kind == "head"
        if isinstance(number, int | float) and number < 0:
            return f"all but the {'last' if first else 'first'} {rows}"
        return f"the {'first' if first else 'last'} {rows}"

    def _positions(self, take: TakeRows, case: Case) -> str:
        places = constants(take.rows) if case.words.shows(take.rows) else None
        link = case.lineage.of(case.before)
        if places is None and link is not None and not group_keys(take.by):
            places = (link.lost if take.drop else link.origins).tolist()
        if places is None or not all(isinstance(place, int | float) for place in places):
            return f"the rows at {case.words.phrase(take.rows, 48)}"
        if not places:
            return "no row"
        places = [int(place) for place in places]
        first, last = places[0], places[-1]
        if places == list(range(first, last + 1)) and (first >= 0 or last == -1):
            rows = "row" if first == last else f"{len(places):,} rows"
            if first <= 0:
                return f"the {'first' if first == 0 else 'last'} {rows}"
            return f"row {first + 1:,}" if first == last else f"rows {first + 1:,} to {last + 1:,}"
        if len(places) > 8:
            return f"{len(places):,} rows by position"
        said = [str(place + 1) if place >= 0 else f"{-place} from the end" for place in places]
        return f"row{'s' * (len(said) > 1)} {listed(said)}"


def _reorders(take: TakeRows, case: Case) -> bool:
    """Whether picking rows kept each of them once, in another order."""
    link = case.lineage.of(case.before)
    if take.kind in ("head", "tail") or take.drop or link is None:
        return False
    if link.in_place or case.after.rows != case.before.rows or len(link.lost):
        return False
    return bool((link.origins[1:] < link.origins[:-1]).any())


class SortRows(StepType[Sort | TakeRows | Reindex]):
    name = "transform_tables_sort"
    weight = Weight.SORT
    operations = (Sort, TakeRows, Reindex)
    impossible = NO_NEW_ROWS

    def serves(self, operation: Sort | TakeRows | Reindex, case: Case) -> bool:
        if isinstance(operation, Reindex):
            return case.after.rows == case.before.rows
        return isinstance(operation, Sort) or _reorders(operation, case)

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.rows.sorts(case)

    def tell(self, operation: Sort | TakeRows | Reindex, case: Case) -> Account:
        keys = (
            operation.keys
            if isinstance(operation, Sort)
            else slots.order.keys_behind(operation, case)
        )
        parameters = {"keys": _order(keys, case)}
        if isinstance(operation, TakeRows) and operation.kind == "sample":
            return Account(f"Shuffle the rows{_within(operation.by, case)}", parameters)
        if not parameters["keys"]:
            origins = case.change.origins
            if origins is not None and len(origins) > 1 and (origins[1:] < origins[:-1]).all():
                return Account("Reverse the order of the rows", parameters)
            return Account("Put the rows in another order", parameters)
        said = [_key_words(key, case) + (" (descending)" if key.descending else "") for key in keys]
        more = f" and {len(said) - 4:,} more" if len(said) > 4 else ""
        return Account(f"Sort by {', then '.join(said[:4])}{more}", parameters)
