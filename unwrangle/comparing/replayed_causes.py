"""Proving a cause by replaying one script's step with the other's setting, or on its input."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from unwrangle.comparing.gaps import SIDES, Fork, Runs, gap_in, match_for, placed, replayed
from unwrangle.comparing.known_settings import PHRASES, SETTINGS, SWAPS, Setting
from unwrangle.comparing.provenance import family, needs, relevant
from unwrangle.comparing.result import Cause
from unwrangle.comparing.run import with_tables
from unwrangle.core.table import Table
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Apply, Fixed, Given, Term, rewrite, terms
from unwrangle.plan.scope import Unreadable
from unwrangle.tables.matching import TableMatch

_UNSET: dict[str, object] = {"ties": False, "align": "position", "when_missing": "drop"}
"""What a script means that has no such part at all."""


class _Swap(NamedTuple):
    setting: Setting
    own: dict[str, Any]
    wanted: dict[str, Any]


def setting_causes(runs: Runs, fork: Fork) -> list[Cause]:
    if not all(fork.passes):
        return []
    trials = [_Experiment(runs, fork, side) for side in (1, 0)]
    for find in (_one_change, _several_changes):
        for trial in trials:
            if needed := find(trial):
                labels = runs[trial.side].label, runs[1 - trial.side].label
                return list(dict.fromkeys(_cause(change, *labels) for change in needed))
    return [cause] if (cause := _variable_cause(trials[0])) else []


def _one_change(trial: _Experiment) -> list[_Swap]:
    return next(([change] for change in trial.changes if trial.closes([change])), [])


def _several_changes(trial: _Experiment) -> list[_Swap]:
    needed = trial.changes
    if len(needed) < 2 or not trial.closes(needed):
        return []
    for change in trial.changes:
        rest = [other for other in needed if other is not change]
        needed = rest if len(rest) > 1 and trial.closes(rest) else needed
    return needed


def _holds(setting: Setting, term: Term) -> bool:
    if isinstance(setting.holder, str):
        return isinstance(term, Apply) and term.function in setting.holder.split()
    return isinstance(term, setting.holder)


def _read(setting: Setting, term: Any) -> dict[str, Any]:
    if not setting.names:
        return {"": term.function}
    values = term.options if isinstance(term, Apply) else vars(term)
    return {name: values.get(name) for name in setting.names.split()}


def _changes(fork: Fork, side: int) -> Iterator[_Swap]:
    """The settings that the other script's step has otherwise."""
    made, other = fork.passes[side], fork.passes[1 - side]
    assert made is not None and other is not None
    own_terms = list(terms(relevant(made, fork.facts[side])))
    merged = tuple(each.operations for each in fork.merged[1 - side])
    their_terms = list(terms((relevant(other, fork.facts[1 - side]), merged)))
    for setting in (*SETTINGS, *SWAPS):
        if setting.kind == "pivot_averaged" and not made.has(op.Unfold):
            continue
        if setting.kind == "pivot_dropped" and fork.gap.aspect != "rows":
            continue
        own = [_read(setting, term) for term in own_terms if _holds(setting, term)]
        theirs = [_read(setting, term) for term in their_terms if _holds(setting, term)]
        if not theirs and setting.names in _UNSET and not isinstance(setting.holder, str):
            theirs = [{setting.names: _UNSET[setting.names]}]
        for mine, wanted in product(own, theirs):
            if mine != wanted and _fits(setting, mine, wanted):
                yield _Swap(setting, mine, wanted)
                break


def _first(values: dict[str, Any]) -> Any:
    return next(iter(values.values()))


def _fits(setting: Setting, own: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether the setting's message is true of these values."""
    marks = [_first(values) in setting.marked for values in (own, wanted)]
    return not setting.marked or (any(marks) and _first(own) != _first(wanted))


def _variable_cause(trial: _Experiment) -> Cause | None:
    """The steps are alike, but a number that was worked out before them is not."""
    side, fork = trial.side, trial.fork
    own, theirs = (
        [constant for constant in made.find(Fixed) if constant.variable] if made else []
        for made in placed(side, *fork.passes)
    )
    for mine, wanted in zip(own, theirs, strict=False):
        setting = Setting("variable", Fixed, "value variable", (), "", "")
        values = [{"value": each.value, "variable": mine.variable} for each in (mine, wanted)]
        if mine != wanted and trial.closes([_Swap(setting, *values)]):
            message = f"The steps are alike, but the variable {mine.variable} holds another value"
            return Cause("variable", message, "Compare the lines that set it.")
    return None


def _changed(part: Any, change: _Swap) -> Any:
    setting, own, wanted = change

    def one(term: Any) -> Any:
        if not _holds(setting, term):
            return None
        if setting.kind != "missing_in_test" and _read(setting, term) != own:
            return None
        term = replace(term, **_changed(vars(term), change))
        if not setting.names:
            arguments = () if wanted[""] == "count_rows" else term.arguments
            return Apply(wanted[""], arguments, term.options if arguments else {})
        if not isinstance(term, Apply):
            return replace(term, **wanted)
        options = {**term.options, **wanted}
        kept = {k: value for k, value in options.items() if value is not None or k not in wanted}
        return replace(term, options=kept)

    return rewrite(part, one)


class _Experiment:
    def __init__(self, runs: Runs, fork: Fork, side: int) -> None:
        self.runs, self.fork, self.side = runs, fork, side
        self.changes = list(_changes(fork, side))

    def closes(self, changes: Sequence[_Swap]) -> bool:
        side, facts = self.side, self.fork.facts
        run, made = self.runs[side], self.fork.passes[side]
        assert made is not None
        operations = with_tables(made.operations, run.stored)
        try:
            for change in changes:
                operations = _changed(operations, change)
        except Unreadable:  # the other script's function does not take these arguments
            return False
        if not (table := replayed(run.store.table(made.inputs[0]), operations, facts[side].column)):
            return False
        match, lone = self._match(table), self._lone_before
        if facts[0].aspect != "rows":
            return bool(len(match.rows[0])) and match.lone_rows <= lone and not gap_in(match, facts)
        if family(made) in ("slice", "distinct") and not match.edited and not match.lone_rows:
            return True
        if not match.lone_rows or family(made) == "regroup":
            return match.lone_rows < lone
        # Other filters may come before this one in one script, and after it in the other.
        moved = TableMatch(table, run.store.table(facts[side].table)).lone_rows
        return 0 < moved == lone - match.lone_rows

    @cached_property
    def _lone_before(self) -> int:
        own = self.runs[self.side].store.table(self.fork.facts[self.side].table)
        return self._match(own).lone_rows

    @cached_property
    def _other(self) -> Table:
        return self.runs[1 - self.side].store.table(self.fork.facts[1 - self.side].table)

    def _match(self, own: Table) -> TableMatch:
        return match_for(self.runs, self.fork.facts, placed(self.side, own, self._other))


def _cause(change: _Swap, own: str, other: str) -> Cause:
    setting, values = change.setting, [_first(change.own), _first(change.wanted)]
    labels = [own, other]
    if values[0] not in setting.marked and (setting.marked or own > other):
        labels.reverse()
        values.reverse()
    phrases = PHRASES.get(setting.kind, {})
    its, theirs = (phrases.get(value, value) if isinstance(value, str) else "" for value in values)
    message = setting.message.format(who=labels[0], other=labels[1], its=its, theirs=theirs)
    return Cause(setting.kind, message, setting.remedy)


def differ_by_themselves(runs: Runs, fork: Fork) -> bool:
    """Whether the steps differ even when each is given the other script's input."""
    first, second = fork.passes
    if not (first and second and first.inputs) or any(fork.merged):
        return False
    if family(first) != family(second) or len(first.inputs) != len(second.inputs):
        return False
    # Filters on other columns may be the same ones in another order.
    used = [{fact.column for fact in needs(runs[s], fork.passes[s], fork.facts[s])} for s in SIDES]
    if fork.facts[0].aspect == "rows" and used[0] != used[1]:
        return False
    return all(_differs_on_other_input(runs, fork, side) for side in SIDES)


def _differs_on_other_input(runs: Runs, fork: Fork, side: int) -> bool:
    made, other = fork.passes[side], fork.passes[1 - side]
    assert made is not None and other is not None
    store, facts = runs[1 - side].store, fork.facts
    inputs = dict(zip(made.inputs, other.inputs, strict=True))
    variables = {constant.variable: constant for constant in other.find(Fixed)}

    def borrowed(term: Term) -> Term | None:
        if isinstance(term, Fixed) and term.variable:
            return variables.get(term.variable)
        if isinstance(term, Given) and isinstance(term.value, Table) and term.value.id in inputs:
            return replace(term, value=store.table(inputs[term.value.id]))
        return None

    if not (made.operations and other.operations):
        return False
    operations = rewrite(made.operations, borrowed)
    if not (table := replayed(store.table(other.inputs[0]), operations, facts[side].column)):
        return False
    tables = placed(side, table, store.table(facts[1 - side].table))
    return bool(gap_in(match_for(runs, facts, tables), facts))
