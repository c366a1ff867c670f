"""An explanation in reading order: steps under their statements, with the idle ones folded."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from unwrangle.core.explanation import Explanation, Statement, Step, TableSummary
from unwrangle.wording.counts import count


@dataclass(frozen=True)
class ShownStatement:
    statement: Statement
    steps: tuple[Step, ...]
    result: TableSummary | None
    """The statement's table, if it is tiny and no later step makes anything of it."""


@dataclass(frozen=True)
class IdleSteps:
    """Statements in a row that change nothing."""

    steps: tuple[Step, ...]

    def __str__(self) -> str:
        places = [step.place for step in self.steps]
        unit = "line" if places[0].cell is None else "cell"
        numbers = [*dict.fromkeys(str(place.cell or place.line) for place in places)]
        where = f"{unit}{'s' * (len(numbers) > 1)} {', '.join(numbers[:8])}"
        verb = "changes" if len(self.steps) == 1 else "change"
        more = ", …" * (len(numbers) > 8)
        return f"{count(len(self.steps), 'step')} that {verb} no value ({where}{more})"


def is_idle(step: Step, explanation: Explanation) -> bool:
    """An alias, a copy or a grouping, with nothing to remark on."""
    if step.type != "identical_operation" or step.findings or step.evidence != "verified":
        return False
    tables = (explanation.tables[table] for table in (*step.inputs[:1], *step.outputs))
    return len({tuple((c.name, c.type) for c in table.columns) for table in tables}) == 1


def blocks(explanation: Explanation, *, fold: bool = True) -> list[ShownStatement | IdleSteps]:
    used = {
        table
        for step in explanation.steps
        if step.outputs and step.outputs != step.inputs
        for table in step.inputs
    }
    arranged: list[ShownStatement | IdleSteps] = []
    for (number, _), run in groupby(explanation.steps, lambda s: (s.statement, s.called_from)):
        steps = tuple(run)
        shown = tuple(step for step in steps if not (fold and is_idle(step, explanation)))
        if shown:
            result = _result(steps[-1], explanation, used)
            arranged.append(ShownStatement(explanation.statements[number], shown, result))
        elif arranged and isinstance(last := arranged[-1], IdleSteps):
            arranged[-1] = IdleSteps(last.steps + steps)
        else:
            arranged.append(IdleSteps(steps))
    return arranged


def _result(step: Step, explanation: Explanation, used: set[str]) -> TableSummary | None:
    if not step.inputs or len(step.outputs) != 1 or step.outputs[0] in used or step.runs > 1:
        return None
    table = explanation.tables[step.outputs[0]]
    return table if table.values else None
