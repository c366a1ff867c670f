"""What a reader makes of a step's code, and whether the tables bear it out."""

from __future__ import annotations

from typing import Literal, NamedTuple

from unwrangle.core.event import StepRan, Vector
from unwrangle.core.expression import Expression, Variable, terms
from unwrangle.core.operation import AddRows, Compute, Create, Filter, Load, Output, Plan, Save
from unwrangle.core.scope import Reader, Scope, Unreadable
from unwrangle.core.table import Table
from unwrangle.emit.binding import bind
from unwrangle.inference.case import Case
from unwrangle.inference.check import check
from unwrangle.inference.lineage import Lineage
from unwrangle.inference.parts import quotes_in, without_not
from unwrangle.inference.stand_ins import Misfit, NoStandIn, is_sample, with_stand_ins
from unwrangle.inference.wording import shortened


class Proposal(NamedTuple):
    plan: Plan | None = None
    bound: Plan | None = None
    obstacle: str | None = None
    """What kept the code from being read or bound."""


class Trial(NamedTuple):
    outcome: Literal["agrees", "partly", "untried", "differs"]
    """`partly`: all that could be replayed agrees."""
    reason: str | None = None
    lineage: Lineage | None = None


def propose(ran: StepRan | None, read: Reader | None) -> Proposal:
    if ran is None or read is None:
        return Proposal()
    scope, plan = Scope(ran.values), None
    try:
        plan = read(ran.site, scope)
        return Proposal(plan, bind(plan, scope))
    except Unreadable as obstacle:
        return Proposal(plan, None, str(obstacle))


def try_plan(bound: Plan, case: Case) -> Trial:
    """Replay a bound plan, or as much of it as can be, and compare with the step's output."""
    operations = bound.operations
    # Of a load, a literal or a save only the shape is stated, and that is read off the table.
    if any(isinstance(operation, Save) for operation in operations):
        return Trial("agrees") if case.inputs else Trial("differs", "no table was saved")
    if not case.outputs:
        return Trial("differs", "the step gave no table")
    if operations and isinstance(operations[0], Load | Create):
        return Trial("agrees")
    outputs, gap = case.outputs, _gap(bound)
    try:
        if gap:
            bound, expected = with_stand_ins(bound, case)
            outputs = (expected,)
        verdict = check(bound, outputs)
    except NoStandIn:
        return Trial("untried", gap)
    except Misfit as misfit:
        return Trial("differs", str(misfit))
    except Unreadable as obstacle:
        return Trial("untried", gap or f"It cannot be replayed: {obstacle}")
    if not verdict.agrees:
        return Trial("differs", verdict.difference and verdict.difference.message)
    return Trial("partly" if gap else "agrees", gap, verdict.lineage)


def _gap(bound: Plan) -> str | None:
    """Why a plan cannot be replayed whole."""
    if quotes := quotes_in(bound):
        code = shortened(" ".join(quotes[0].code.split()), 48)
        more = f" and {len(quotes) - 1:,} more parts were" if len(quotes) > 1 else " was"
        return f"`{code}`{more} not understood; the rest was checked"
    if any(map(is_sample, bound.operations)):
        return "A random choice cannot be replayed; the rows were found in the input"
    return None


def captured(plan: Plan, ran: StepRan) -> str | None:
    """The variable whose values a step just copies in, so that its replay cannot fail."""
    for term in terms(plan.operations):
        given: list[Expression | None] = []
        if isinstance(term, Compute | AddRows):
            given = [output.value for output in term.outputs if isinstance(output, Output)]
        elif isinstance(term, Filter):
            given = [without_not(term.condition)[0]]
        for part in given:
            if isinstance(part, Variable) and isinstance(
                ran.values.get(part.name), Table | Vector | list
            ):
                return shortened(" ".join(part.name.split()), 48)
    return None
