"""Steps that match the rows of two tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from unwrangle.inference import slots
from unwrangle.inference.case import Case
from unwrangle.inference.slots.guess import Guess
from unwrangle.inference.types.step_type import NO_NEW_ROWS, Account, StepType, Weight
from unwrangle.inference.types.tallies import Side, join_tally
from unwrangle.plan.expression import Expression, Field, Given
from unwrangle.plan.operation import Filter, Join, JoinKey, Output, UpdateJoin
from unwrangle.plan.parts import calls, table_in, without_not
from unwrangle.wording.counts import count, listed

_TESTS = {"==": "=", "<=": "≤", ">=": "≥", "<": "<", ">": ">", "nearest": "≈"}


def membership(condition: Expression, case: Case) -> Join | None:
    """The semi or anti join that a filter is, if it only looks up a column in another table's."""
    test, negated = without_not(condition)
    sides = calls(test, "is_in")
    if unmatched := calls(test, "is_missing"):
        sides, negated = calls(unmatched[0], "place_in"), not negated
    if len(sides) != 2:
        return None
    own, values = sides
    while inner := calls(values, "unique") or calls(values, "drop_missing"):
        values = inner[0]
    match own, values:
        case Field(str(left), None), Field(str(right), Given() as other):
            if (table := table_in(other)) is not None and table is not case.before:
                return Join(other, "anti" if negated else "semi", (JoinKey(left, right),))
    return None


def _on(keys: Sequence[JoinKey], case: Case) -> str:
    name, said = case.words.name, []
    for key in keys:
        same = name(key.left) == name(key.right) and key.test == "=="
        text = name(key.left) if same else f"{name(key.left)} {_TESTS[key.test]} {name(key.right)}"
        said.append(f"{text} (the closest)" if key.closest else text)
    return f" on {listed(said, 56)}" if said else ""


def _side(name: str, side: Side, unmatched: str) -> str:
    if not side.unmatched:
        text = f"all {side.rows:,} rows matched" if side.rows != 1 else "its one row matched"
    else:
        text = f"{side.matched:,} of {count(side.rows, 'row')} matched, "
        text += f"{side.unmatched:,} {unmatched}"
    if side.multiplied:
        text += f"; {side.multiplied:,} matched more than once"
    return f"{name}: {text if side.rows else 'no rows'}"


def _pairs_all(join: Join, case: Case) -> bool:
    other = table_in(join.other)
    return other is not None and case.after.rows == case.before.rows * other.rows > case.before.rows


class JoinType(StepType[Join | UpdateJoin | Filter]):
    how: ClassVar[str]
    weight = Weight.COMBINE
    operations = (Join, UpdateJoin, Filter)

    def serves(self, operation: Join | UpdateJoin | Filter, case: Case) -> bool:
        return self._how(operation, case) == self.how

    def _how(self, operation: Join | UpdateJoin | Filter, case: Case) -> str | None:
        if isinstance(operation, UpdateJoin):
            return "full" if operation.insert else "left"
        join = membership(operation.condition, case) if isinstance(operation, Filter) else operation
        if join is not None and join.keys == () and _pairs_all(join, case):
            return "cross"
        return join.how if join else None

    def guess(self, case: Case) -> Iterator[Guess]:
        return slots.joins.joins(case, self.how)

    def tell(self, operation: Join | UpdateJoin | Filter, case: Case) -> Account:
        join = membership(operation.condition, case) if isinstance(operation, Filter) else operation
        assert join is not None
        words, keys = case.words, join.keys or ()
        other = case.table_name(join.other) or "another table"
        added = self._added(join, case)
        parameters: dict[str, Any] = {
            "how": self.how,
            "other": case.table_name(join.other),
            "keys": [
                {"left": words.key(key.left), "right": words.key(key.right), "test": key.test}
                for key in keys
            ],
            "added": words.keys(added),
        }
        details: tuple[str, ...] = ()
        if (
            self.how != "cross"
            and len(case.others) < 2
            and (tally := join_tally(self.how, case.lineage))
        ):
            parameters["tally"] = {
                key: side._asdict() for key, side in tally._asdict().items() if side
            }
            details = self._details(tally.main, tally.other, other, case)
        return Account(self._sentence(join, other, added, case), parameters, details)

    def _added(self, join: Join | UpdateJoin, case: Case) -> list[str]:
        if isinstance(join, UpdateJoin):
            return [str(output.name) for output in join.outputs if isinstance(output, Output)]
        if len(case.others) > 1 and (other := table_in(join.other)):
            return [name for name in case.change.new_names if name in other]
        prefix, suffix = join.prefixes[0], join.suffixes[0]
        own = {f"{prefix}{name}{suffix}" for name in case.change.lost_names}
        own |= {str(key.right) for key in join.keys or () if key.left not in case.after}
        return [name for name in case.change.new_names if name not in own]

    def _sentence(self, join: Join | UpdateJoin, other: str, added: list[str], case: Case) -> str:
        on = _on(join.keys or (), case)
        if self.how in ("semi", "anti"):
            return f"Keep rows that have {'a' if self.how == 'semi' else 'no'} match in {other}{on}"
        sentence = f"{self.how.capitalize()} join with {other}{on}"
        if self.how == "cross":
            sentence = f"Pair every row with every row of {other}"
        updates = isinstance(join, UpdateJoin) and any(name in case.before for name in added)
        verb = "updating" if updates else "adding"
        return f"{sentence}, {verb} {case.words.names(added, 36)}" if added else sentence

    def _details(self, main: Side, other: Side | None, name: str, case: Case) -> tuple[str, ...]:
        kept = "kept with missing values"
        own = case.name_of(case.before) or "This table"
        fate = {"left": kept, "full": kept, "anti": "kept"}.get(self.how, "dropped")
        details = (_side(own, main, fate),)
        if other is None:
            return details
        name = "The other table" if name in ("another table", own) else name
        return (*details, _side(name, other, kept if self.how in ("right", "full") else "unused"))


class LeftJoin(JoinType):
    name = "combine_tables_left_join"
    how = "left"


class InnerJoin(JoinType):
    name = "combine_tables_inner_join"
    how = "inner"


class RightJoin(JoinType):
    name = "combine_tables_right_join"
    how = "right"


class FullJoin(JoinType):
    name = "combine_tables_full_join"
    how = "full"


class CrossJoin(JoinType):
    name = "combine_tables_cross_join"
    how = "cross"


class SemiJoin(JoinType):
    name = "delete_rows_semi_join"
    how = "semi"
    weight = Weight.ROWS
    impossible = NO_NEW_ROWS


class AntiJoin(JoinType):
    name = "delete_rows_anti_join"
    how = "anti"
    weight = Weight.ROWS
    impossible = NO_NEW_ROWS
