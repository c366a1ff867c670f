"""Proving a cause: replay one script's step with the other's setting, and see the gap close."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from unwrangle.comparing.flow import family, relevant
from unwrangle.comparing.gaps import Fork, Runs, gap_in, placed
from unwrangle.comparing.known_settings import PHRASES, SETTINGS, SWAPS, Setting
from unwrangle.comparing.result import Cause
from unwrangle.core.table import Table
from unwrangle.inference.check.replay import replay
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Apply, Fixed, Given, Term, rewrite, terms
from unwrangle.plan.scope import Unreadable
from unwrangle.tables.matching import Match

_UNSET: dict[str, object] = {"ties": False, "align": "position", "when_missing": "drop"}
"""What a script means that has no such part at all."""


class _Change(NamedTuple):
    setting: Setting
    own: dict[str, Any]
    wanted: dict[str, Any]


def setting_causes(runs: Runs, fork: Fork) -> list[Cause]:
    if not all(fork.passes):
        return []
    trials = [_Trial(runs, fork, side) for side in (1, 0)]
    for find in (_one_change, _several_changes):
        for trial in trials:
            if needed := find(trial):
                labels = runs[trial.side].label, runs[1 - trial.side].label
                return list(dict.fromkeys(_cause(change, *labels) for change in needed))
    return [cause] if (cause := _variable_cause(trials[0])) else []


def _one_change(trial: _Trial) -> list[_Change]:
    return next(([change] for change in trial.changes if trial.closes([change])), [])


def _several_changes(trial: _Trial) -> list[_Change]:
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


def _changes(fork: Fork, side: int) -> Iterator[_Change]:
    """The settings that the other script's step has otherwise."""
    made, other = fork.passes[side], fork.passes[1 - side]
    assert made is not None and other is not None
    own_terms = list(terms(relevant(made, fork.facts[side])))
    merged = tuple(each.operations for each in fork.merged[1 - side])
    their_terms = list(terms((relevant(other, fork.facts[1 - side]), merged)))
    for setting in (*SETTINGS, *SWAPS):
        if setting.kind == "pivot_averaged" and not any(
            isinstance(t, op.Unfold) for t in own_terms
        ):
            continue
        if setting.kind == "pivot_dropped" and fork.gap.aspect != "rows":
            continue
        own = [_read(setting, term) for term in own_terms if _holds(setting, term)]
        theirs = [_read(setting, term) for term in their_terms if _holds(setting, term)]
        if not theirs and setting.names in _UNSET and not isinstance(setting.holder, str):
            theirs = [{setting.names: _UNSET[setting.names]}]
        found = (
            _Change(setting, mine, wanted)
            for mine in own
            for wanted in theirs
            if mine != wanted and _fits(setting, mine, wanted)
        )
        if change := next(found, None):
            yield change


def _first(values: dict[str, Any]) -> Any:
    return next(iter(values.values()))


def _fits(setting: Setting, own: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether the setting's message is true of these values."""
    marks = [_first(values) in setting.marked for values in (own, wanted)]
    return not setting.marked or (any(marks) and _first(own) != _first(wanted))


def _variable_cause(trial: _Trial) -> Cause | None:
    """The steps are alike, but a number that was worked out before them is not."""
    side, fork = trial.side, trial.fork
    own, theirs = (
        [
            term
            for term in terms(made.operations if made else ())
            if isinstance(term, Fixed) and term.variable
        ]
        for made in placed(side, *fork.passes)
    )
    for mine, wanted in zip(own, theirs, strict=False):
        setting = Setting("variable", Fixed, "value variable", (), "", "")
        values = [{"value": each.value, "variable": mine.variable} for each in (mine, wanted)]
        if mine != wanted and trial.closes([_Change(setting, *values)]):
            message = f"The steps are alike, but the variable {mine.variable} holds another value"
            return Cause("variable", message, "Compare the lines that set it.")
    return None


def _changed(part: Any, change: _Change) -> Any:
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


class _Trial:
    def __init__(self, runs: Runs, fork: Fork, side: int) -> None:
        self.runs, self.fork, self.side = runs, fork, side
        self.changes = list(_changes(fork, side))
        self._before: tuple[Table, int] | None = None

    def closes(self, changes: Sequence[_Change]) -> bool:
        side, facts = self.side, self.fork.facts
        run, made = self.runs[side], self.fork.passes[side]
        assert made is not None
        operations = run.filled(made.operations)
        for change in changes:
            operations = _changed(operations, change)
        try:
            plan = op.Plan(Given(".", run.store.table(made.inputs[0])), operations)
            table = replay(plan).drafts[0].table()
        except Unreadable:
            return False
        if facts[side].column and facts[side].column not in table:
            return False
        other, lone = self._other()
        match = self._match(table, other)
        if facts[0].aspect != "rows":
            return bool(len(match.rows[0])) and match.lone_rows <= lone and not gap_in(match, facts)
        if family(made) in ("slice", "distinct") and not match.edited and not match.lone_rows:
            return True
        if not match.lone_rows or family(made) == "regroup":
            return match.lone_rows < lone
        # Other filters may come before this one in one script, and after it in the other.
        moved = Match(table, run.store.table(facts[side].table)).lone_rows
        return 0 < moved == lone - match.lone_rows

    def _other(self) -> tuple[Table, int]:
        """The other script's table, and how many rows were lone before any change."""
        if self._before is None:
            side, facts = self.side, self.fork.facts
            other = self.runs[1 - side].store.table(facts[1 - side].table)
            own = self.runs[side].store.table(facts[side].table)
            self._before = other, self._match(own, other).lone_rows
        return self._before

    def _match(self, own: Table, other: Table) -> Match:
        first, second = self.fork.facts
        known = [(first.column, second.column)] if first.column else []
        return Match(*placed(self.side, own, other), known=known, tolerance=self.runs[0].tolerance)


def _cause(change: _Change, own: str, other: str) -> Cause:
    setting, values = change.setting, [_first(change.own), _first(change.wanted)]
    labels = [own, other]
    if values[0] not in setting.marked and (setting.marked or own > other):
        labels.reverse()
        values.reverse()
    phrases = PHRASES.get(setting.kind, {})
    its, theirs = (phrases.get(value, value) if isinstance(value, str) else "" for value in values)
    message = setting.message.format(who=labels[0], other=labels[1], its=its, theirs=theirs)
    return Cause(setting.kind, message, setting.remedy)
