"""Each line of the files in cases/ runs in R on two months of data, and then in pandas."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from support.porting import difference_when_ported
from support.running import trace_code
from support.schemas import schema_errors
from unwrangle.core.event import Finished, StepRan
from unwrangle.emit.evaluator import PandasEvaluator
from unwrangle.inference.check.verdict import check
from unwrangle.plan.binding import bind
from unwrangle.plan.scope import Scope
from unwrangle.r_support.read.reader import read_step

HERE = Path(__file__).parent
CASES = [
    line for path in sorted(HERE.glob("cases/*.R")) for line in path.read_text("utf-8").splitlines()
]
MONTH = "list2env(month, environment()); dt <- as.data.table(d); et <- as.data.table(e)"


@cache
def steps():
    """For each case, the two passes through each of its steps."""
    head = f"{(HERE / 'tables.R').read_text('utf-8')}for (month in months) {{ {MONTH}\n"
    passes = defaultdict(lambda: defaultdict(list))
    for event in trace_code(head + "\n".join(CASES) + "\n}\n", ".R"):
        if isinstance(event, Finished):
            assert event.failure is None
        elif isinstance(event, StepRan):
            place = (*event.callers, event.site)[0].span.place.line - head.count("\n") - 1
            passes[CASES[place] if place >= 0 else None][event.site].append(event)
    return passes


@pytest.mark.parametrize("case", CASES)
def test_the_check_agrees_with_r(case):
    assert steps()[case]
    for *_, ran in steps()[case].values():
        scope = Scope(ran.values)
        plan = bind(read_step(ran.site, scope), scope, PandasEvaluator())
        assert check(plan, ran.outputs).difference is None, ran.site.span.text
        assert not any(schema_errors(plan.result, table) for table in ran.outputs)


@pytest.mark.parametrize("case", CASES)
def test_code_written_for_one_month_is_right_for_both(case):
    for passes in steps()[case].values():
        plan = read_step(passes[0].site, Scope(passes[0].values))
        for ran in passes:
            assert difference_when_ported(plan, passes[0], ran) is None
