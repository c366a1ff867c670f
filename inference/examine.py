"""One pass through one step: candidates, ranking, slots and check."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from unwrangle.core.bounds import Exceeded, bounded, cells_in
from unwrangle.core.event import StepRan, Value
from unwrangle.core.explanation import Basis, Evidence, Step
from unwrangle.core.syntax import Node
from unwrangle.core.table import Table
from unwrangle.inference.case import Case
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.check.proposal import Proposal, Trial, captured, propose, try_plan
from unwrangle.inference.ranking import rank
from unwrangle.inference.slots.guess import Ground, Guess
from unwrangle.inference.slots.hints import texts_in
from unwrangle.inference.types.catalogue import TYPES, UNKNOWN
from unwrangle.inference.types.effects import Effect, account, effects, main_effect
from unwrangle.inference.types.step_type import Account
from unwrangle.plan.operation import Operation, Plan
from unwrangle.plan.parts import table_in
from unwrangle.plan.scope import Reader
from unwrangle.plan.typed_plan import TypedPlan
from unwrangle.tables.lineage import Lineage
from unwrangle.wording.counts import shape
from unwrangle.wording.words import Wording

Ranking = Callable[[Characteristics, Node | None, Mapping[str, Value]], list[str]]
CANDIDATES = 3


class Reading(NamedTuple):
    """What one pass through a step did."""

    type: str
    candidates: tuple[str, ...]
    sentence: str
    parameters: Mapping[str, Any]
    evidence: Evidence
    details: tuple[str, ...] = ()
    caveat: str | None = None
    basis: Basis = "code"
    changed: bool = True
    proposal: Proposal = Proposal()
    described: TypedPlan = TypedPlan.of(None)
    table: Table | None = None
    lineage: Lineage = Lineage()
    exceeded: str | None = None
    """How its check passed the bound, if it was given up."""


class Examined(NamedTuple):
    """What a watcher gets for each examined pass through a step, while its tables are alive."""

    ran: StepRan
    plan: Plan | None
    """As the reader gave it, with its variables unresolved."""
    bound: TypedPlan | None
    """The same, bound. It may be one that the tables did not bear out: see `described`."""
    step: Step
    """For this pass alone."""
    lineage: Lineage
    described: TypedPlan
    """The plan that the sentence describes, whether read or found from the tables."""
    table: Table | None
    """Its main table."""
    number: int
    """The step's place in `Explanation.steps`."""
    names: Mapping[str, str]
    """What the script calls each table so far, by its id."""
    words: Wording
    """Writes names and values so that they stay out where the data must."""

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.described.operations


class _Fit(NamedTuple):
    case: Case
    plan: TypedPlan
    effects: list[Effect]
    evidence: Evidence
    basis: Basis
    caveat: str | None = None


def allowed_types(characteristics: Characteristics) -> list[str]:
    return [name for name, kind in TYPES.items() if kind.is_candidate(characteristics)]


def examine(
    inputs: Sequence[Table],
    outputs: Sequence[Table],
    ran: StepRan | None = None,
    read: Reader | None = None,
    *,
    words: Wording | None = None,
    names: Mapping[str, str] | None = None,
    rank: Ranking = rank,
) -> Reading:
    """Without `read` the code only gives hints, and without `ran` there are just the tables."""
    case = Case(inputs, outputs, ran, words, names)
    cells, patterns = cells_in((*inputs, *outputs)), texts_in(ran) if ran else ()
    try:
        return bounded(lambda: _examine(case, read, rank), cells, patterns=patterns)
    except Exceeded as exceeded:
        reason = str(exceeded)
    sentence = "This step was not checked"
    with suppress(Exceeded):
        sentence = bounded(lambda: _unchecked(case, read), cells)
    caveat = f"Its check {reason}"
    return Reading(UNKNOWN, (UNKNOWN,), sentence, {}, "unknown", (), caveat, exceeded=reason)


def _unchecked(case: Case, read: Reader | None) -> str:
    """What can be said with neither a replay nor a search."""
    if (bound := propose(case.ran, read).bound) is None:
        return _differences(case)
    case = case.seen_from(table_in(bound.table))
    asked = account(effects(bound, case, list(TYPES)), case)
    return f"Not checked; the code reads as “{asked.sentence}”"


def _examine(case: Case, read: Reader | None, rank: Ranking) -> Reading:
    inputs, outputs, ran = case.inputs, case.outputs, case.ran
    characteristics = Characteristics(inputs, outputs)
    ranked = rank(characteristics, ran.site.node if ran else None, ran.values if ran else {})
    allowed = set(allowed_types(characteristics))
    order = sorted(ranked, key=lambda name: name not in allowed)
    if any(table.form == "lazy" for table in (*inputs, *outputs)):
        return _lazy(case, order)
    proposal = propose(case.ran, read)
    fit, doubt = _fit(proposal, case, [name for name in order if name in allowed], order)
    if fit is None:
        told = Account(_differences(case), {})
        caveat = doubt or "No known operation fits the tables"
        candidates = tuple(order[:CANDIDATES])
        return Reading(
            UNKNOWN, candidates, *told[:2], "unknown", (), caveat, "tables", True, proposal
        )
    case, main = fit.case, main_effect(fit.effects)
    served = [kind.name for effect in (main, *fit.effects) for kind in effect.types]
    told = account(fit.effects, case)
    return Reading(
        served[0],
        tuple(dict.fromkeys([*served[:2], *order]))[:CANDIDATES],
        told.sentence,
        told.parameters,
        fit.evidence,
        told.details,
        fit.caveat,
        fit.basis,
        not (case.inputs and len(case.outputs) == 1 and case.change.is_none),
        proposal,
        fit.plan,
        case.before if case.inputs else None,
        case.lineage,
    )


def _fit(
    proposal: Proposal, case: Case, candidates: list[str], order: list[str]
) -> tuple[_Fit | None, str | None]:
    """The reader's operation if it holds, else the best that the tables suggest, and any doubt."""
    plan, bound, obstacle = proposal
    obstacle = obstacle and case.words.without_hidden(obstacle)
    ran = case.ran
    if plan is None or bound is None or ran is None:
        return _best_guess(case, candidates, order, (), obstacle), _sentence(obstacle)
    case = case.seen_from(table_in(bound.table))
    trial = try_plan(bound, case)
    if trial.outcome in ("agrees", "partly"):
        case = case.seen_from(None, trial.lineage)
        found, caveat = effects(bound, case, order), trial.reason
        if caveat is None and (source := captured(plan, ran)):
            caveat = f"The values of `{source}` were taken as given; the rest was checked"
        return _Fit(case, bound, found, _evidence(not caveat), "code", caveat), None
    asked = effects(bound, case, order)
    wanted = [kind.name for kind in main_effect(asked).types]
    guessed = _best_guess(case, candidates, order, wanted, None)
    doubt = _doubt(trial, asked, guessed, case)
    if guessed is None:
        return None, doubt
    if trial.outcome == "untried" and _is_as_asked(guessed, asked):
        # The tables have the form that the code asks for, which is all that can be known.
        return _Fit(guessed.case, bound, asked, "consistent", "code", doubt), doubt
    return guessed._replace(evidence="consistent", caveat=doubt), doubt


def _is_as_asked(guessed: _Fit, asked: list[Effect]) -> bool:
    return main_effect(guessed.effects).types[0] in main_effect(asked).types


def _evidence(is_proven: bool) -> Evidence:
    return "verified" if is_proven else "consistent"


def _sentence(text: str | None) -> str | None:
    return text and f"The code was not understood ({text})"


def _doubt(trial: Trial, asked: list[Effect], guessed: _Fit | None, case: Case) -> str:
    reading = account(asked, case).sentence
    if trial.outcome == "untried":
        reason = case.words.without_hidden((trial.reason or "").partition("; ")[0])
        if guessed and _is_as_asked(guessed, asked):
            return f"{reason}; only the form of the tables was checked"
        return f"The code reads as “{reading}”, but was not replayed. {reason}"
    how = f" ({case.words.without_hidden(trial.reason)})" if trial.reason else ""
    if guessed and account(guessed.effects, guessed.case).sentence == reading:
        return f"The tables have this form, but replaying the code did not give just them{how}"
    return f"The code reads as “{reading}”, but replaying that did not give this table{how}"


def _best_guess(
    case: Case, candidates: list[str], order: list[str], wanted: Sequence[str], obstacle: str | None
) -> _Fit | None:
    """The first candidate that the tables bear out; a firmer ground beats a better rank."""
    best: tuple[Ground, _Fit] | None = None
    trials: dict[int, tuple[Guess, Case | None]] = {}
    for name in dict.fromkeys([*wanted, *candidates]):
        if best and name not in wanted and main_effect(best[1].effects).types[0].name in wanted:
            break
        for guess in _guesses(name, case, best[0] if best else None):
            if id(guess) not in trials:
                trials[id(guess)] = (guess, _borne_out(guess, case))
            if (seen := trials[id(guess)][1]) is None:
                continue
            plan = TypedPlan.of(seen.given(seen.before) if seen.inputs else None, guess.operations)
            found = effects(plan, seen, [name, *order])
            if main_effect(found).types[0].name == name:
                firm = guess.ground == Ground.FIRM
                caveat = None if firm else _guess_caveat(guess.ground, case, obstacle)
                fit = _Fit(seen, plan, found, _evidence(firm), "tables", caveat)
                if firm:
                    return fit
                best = (guess.ground, fit)
                break
    return best and best[1]


def _guesses(name: str, case: Case, to_beat: Ground | None) -> Iterator[Guess]:
    for guess in TYPES[name].guess(case):
        if to_beat is None or guess.ground > to_beat:
            yield guess


def _borne_out(guess: Guess, case: Case) -> Case | None:
    """The case with the way of its rows, if the guess holds."""
    case = case.seen_from(guess.table)
    if guess.ground == Ground.FORM:
        link = None if guess.lineage else case.change.link
        return case.seen_from(None, guess.lineage or Lineage((link,) if link else ()))
    # A guess names the columns of an index like any others.
    before = case.before
    table = replace(before, index=0) if before.index else before
    trial = try_plan(
        TypedPlan.of(case.given(table) if case.inputs else None, guess.operations), case
    )
    if trial.outcome != "agrees":
        return None
    links = trial.lineage.links if trial.lineage else ()
    links = tuple(replace(link, table=before) if link.table is table else link for link in links)
    return case.seen_from(None, Lineage(links))


def _guess_caveat(ground: Ground, case: Case, obstacle: str | None) -> str:
    what = "This was worked out from the tables, and other rules may fit them too"
    if ground == Ground.FORM:
        what = "Only the form of the change was found from the tables"
    return f"{what} ({obstacle})" if obstacle else what


def _differences(case: Case) -> str:
    doer = case.function or "The step"
    if len(case.outputs) != 1 or not case.inputs:
        return f"{doer} made {len(case.outputs):,} tables from {len(case.inputs):,}"
    size = shape(case.after.rows, len(case.after.names))
    if len(case.inputs) > 2:
        return f"{doer} made one table ({size}) from {len(case.inputs):,}"
    found = case.change.differences(case.words)
    return f"{doer} changed the table: {'; '.join(found)}" if found else f"{doer} gave {size}"


def _lazy(case: Case, order: list[str]) -> Reading:
    """A lazy table is never forced, so there is nothing to check a step on it against."""
    after = case.after
    if case.outputs and after.form != "lazy":
        size = {"rows": after.rows, "columns": len(after.names)}
        sentence = f"Compute the lazy table and fetch it ({shape(*size.values())})"
        candidates = tuple(dict.fromkeys(["create_tables_load", *order]))[:CANDIDATES]
        return Reading(candidates[0], candidates, sentence, size, "verified")
    sentence = (
        f"Lazy step: {case.function or 'this'} is recorded, and runs when the table is fetched"
    )
    if all(table.form != "lazy" for table in case.inputs):
        sentence = "Make a lazy table, on which steps run only when it is fetched"
    caveat = "A lazy table has no rows yet to check against"
    return Reading(
        UNKNOWN, tuple(order[:CANDIDATES]), sentence, {"lazy": True}, "unknown", (), caveat
    )
