"""Lines of pandas code, run through the tracer on awkward tables and replayed from their plans."""

import os
import textwrap
from functools import cache

import pytest

from support.running import trace_code
from unwrangle.core.event import StepMissed, StepRan
from unwrangle.emit.evaluator import PandasEvaluator
from unwrangle.inference.check.proposal import scope_of
from unwrangle.inference.check.verdict import check
from unwrangle.plan.binding import bind
from unwrangle.plan.expression import Apply, Quoted, terms
from unwrangle.plan.operation import Create, Load, Save
from unwrangle.tracer.read.pandas import read_step
from unwrangle.wording.phrases import phrase

PRELUDE = '''
import datetime, math, re, warnings
import numpy as np
import pandas as pd
warnings.simplefilter("ignore")
nan = np.nan
limit, column, wanted, sizes = 3, "x", ["a", "c"], {"a": "small", "b": "large"}
exec("""
def fresh():
    df = pd.DataFrame({
        "g": ["b", "a", "b", nan, "a", "c", "b"],
        "h": ["u", "v", "v", "u", "u", "v", "u"],
        "n": [4, 1, 7, 2, 1, 9, 4],
        "x": [1.5, nan, -2.25, 8.0, 3.5, nan, 1.5],
        "y": [10.0, 20.0, nan, 40.0, 0.0, 60.0, 70.0],
        "s": [" Ann Lee", "bob-ray 12", nan, "Cy Poe 7 ", "dee", "Eve Li", "Ann Lee"],
        "d": pd.to_datetime(["2021-03-05", "2021-01-31", "2021-03-20", None,
                             "2020-12-25", "2021-05-01", "2021-03-05"]),
        "k": [True, False, True, True, False, False, True],
    })
    other = pd.DataFrame({"g": ["a", "b", "b", "z", nan], "w": [1, 2, 3, 4, 5],
                          "x": [0.5, nan, 2.0, 3.0, 4.0]})
    days = pd.to_datetime(["2021-01-30 09:00", "2021-01-31 12:30", "2021-02-01 09:00",
                           "2021-02-04 18:00", "2021-04-02 09:00"])
    ts = pd.DataFrame({"v": [1.0, nan, 3.0, 8.0, 5.0], "n": [5, 4, 3, 2, 1], "g": list("ababa")},
                      days.rename("at"))
    by_g = pd.DataFrame({"p": [1.0, nan, 3.0], "q": [4, 5, 6]}, pd.Index(["c", "a", "b"], name="g"))
    both = df.dropna(subset=["g"]).groupby(["g", "h"])[["n", "x"]].sum()
    return df, other, ts, by_g, both, df[["n", "x", "y"]].copy(), df.iloc[[5, 0, 3, 2]].copy()
""")
'''
_FRESH = "df, other, ts, by_g, both, nums, part = fresh()"
_OLD, _NEW = "# 1.5", "# 3"


class Cases:
    """One case a line. A line that ends in `# 1.5` or `# 3` is only for that pandas."""

    def __init__(self, lines, definitions=""):
        self.lines = [line.strip() for line in lines.strip().splitlines() if line.strip()]
        self.start = PRELUDE.lstrip("\n") + textwrap.dedent(definitions) + "\n"
        self.events = cache(self._events)

    def each(self, test):
        pairs = [(line, "3") for line in self.lines if not line.endswith(_OLD)]
        pairs += [(line, "1.5") for line in self.lines if not line.endswith(_NEW)]
        return pytest.mark.parametrize(("line", "version"), pairs)(test)

    def _events(self, version):
        python = os.environ.get("LEGACY_PYTHON") if version == "1.5" else None
        if version == "1.5" and not python:
            pytest.skip("LEGACY_PYTHON names no Python with pandas 1.5")
        lines = [line for line in self.lines if not line.endswith(_NEW if python else _OLD)]
        blocks = (
            f"{_FRESH}\ntry:\n    {line}\nexcept Exception as e: print(repr(e))\n" for line in lines
        )
        first = self.start.count("\n") + 3
        found = {line: [] for line in lines}
        for event in trace_code(self.start + "".join(blocks), ".py", python=python):
            if isinstance(event, StepRan | StepMissed):
                place, offset = divmod((*event.callers, event.site)[0].span.place.line - first, 4)
                if place >= 0 and not offset:
                    found[lines[place]].append(event)
        return found

    def steps(self, line, version):
        steps = self.events(version)[line]
        assert steps, "the line failed or has no step"
        assert not [step.fault for step in steps if isinstance(step, StepMissed)]
        return steps

    def assert_replays(self, line, version):
        for step in self.steps(line, version):
            plan = plan_of(step)
            assert not [term for term in terms(plan) if isinstance(term, Quoted)]
            assert all(phrase(term) for term in terms(plan) if isinstance(term, Apply))
            if not isinstance(plan.operations[-1], Load | Save | Create):
                verdict = check(plan, step.outputs)
                assert verdict.agrees, f"{step.site.span.text}: {verdict.difference.message}"


def plan_of(step):
    scope = scope_of(step)
    return bind(read_step(step.site, scope), scope, PandasEvaluator())
