"""Whether two steps differ by themselves: replay each on the other script's input."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.comparing.flow import family, needs
from unwrangle.comparing.gaps import SIDES, Fork, Runs, gap_in, placed
from unwrangle.core.table import Table
from unwrangle.inference.check.replay import replay
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Fixed, Given, Term, rewrite, terms
from unwrangle.plan.scope import Unreadable
from unwrangle.tables.matching import Match


def differ_by_themselves(runs: Runs, fork: Fork) -> bool:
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
    variables = {t.variable: t for t in terms(other.operations) if isinstance(t, Fixed)}

    def borrowed(term: Term) -> Term | None:
        if isinstance(term, Fixed) and term.variable:
            return variables.get(term.variable)
        if isinstance(term, Given) and isinstance(term.value, Table) and term.value.id in inputs:
            return replace(term, value=store.table(inputs[term.value.id]))
        return None

    if not (made.operations and other.operations):
        return False
    try:
        plan = op.Plan(Given(".", store.table(other.inputs[0])), rewrite(made.operations, borrowed))
        table = replay(plan).drafts[0].table()
    except Unreadable:
        return False
    if facts[side].column and facts[side].column not in table:
        return False
    known = [(facts[0].column, facts[1].column)] if facts[0].column else []
    tables = placed(side, table, store.table(facts[1 - side].table))
    return bool(gap_in(Match(*tables, known=known, tolerance=runs[0].tolerance), facts))
