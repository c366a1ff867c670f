"""From two finished runs to the verdict."""

from __future__ import annotations

import filecmp
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from unwrangle.core import operation as op
from unwrangle.inference.wording import count, shape
from unwrangle.port.compare.chance import fork_chance, statement_chance
from unwrangle.port.compare.flow import Fact, settled
from unwrangle.port.compare.gaps import SIDES, Gap, Matcher, Runs, gap_in, placed
from unwrangle.port.compare.matching import Match, spelling
from unwrangle.port.compare.printed import Printed, printed_last, same_numbers
from unwrangle.port.compare.result import (
    Cause,
    ComparedResult,
    ComparedStep,
    Excerpt,
    Parting,
    Verdict,
)
from unwrangle.port.compare.results import Result, lined_up, paired_results, turned_alike
from unwrangle.port.compare.run import Pass
from unwrangle.port.compare.search import Search
from unwrangle.port.compare.telling import Teller, compared_step

_MOST_COLUMNS = 12
"""How many of a result's differing columns are followed back."""
_PRINTED = "what is printed last"
Passes = tuple[Pass | None, Pass | None]


class Judge:
    def __init__(self, runs: Runs, *, ignore_order: bool) -> None:
        self.runs, self.ignore_order = runs, ignore_order
        self.matcher, self.teller = Matcher(runs), Teller(runs)
        self.notes: list[str] = []
        self._partings: dict[object, tuple[Passes, Parting]] = {}
        first, second = (printed_last(run) for run in runs)
        if not (first and second and len(first.numbers) == len(second.numbers)):
            first = second = None
        summed_up = [printed.summed_up if printed else [] for printed in (first, second)]
        self.results = [self._result(*pair) for pair in paired_results(runs, summed_up)]
        self.results += [self._printed(first, second)] if first and second else []

    def verdict(self) -> Verdict:
        found = {result.verdict for result in self.results}
        if "differ" in found:
            return "differ"
        return "agree" if "agree" in found and "not_comparable" not in found else "not_comparable"

    def partings(self) -> list[Parting]:
        """The earliest first, without those that may only follow from an earlier one."""
        found = sorted(self._partings.values(), key=lambda each: self._moment(each[0]))
        return [
            parting
            for number, (passes, parting) in enumerate(found)
            if parting.causes
            or not any(
                set(parting.results) <= set(earlier.results) and self._leads_to(steps, passes)
                for steps, earlier in found[:number]
            )
        ]

    def _moment(self, passes: Passes) -> float:
        shares = [
            (made.number + 1) / len(run.passes)
            for run, made in zip(self.runs, passes, strict=True)
            if made
        ]
        return sum(shares) / len(shares) if shares else 2

    def _leads_to(self, earlier: Passes, later: Passes) -> bool:
        return any(
            first in run.ancestry(table)
            for run, first, second in zip(self.runs, earlier, later, strict=True)
            if first and second
            for table in second.inputs
        )

    def _result(self, first: Result | None, second: Result | None) -> ComparedResult:
        if first is None or second is None:
            result = first or second
            assert result is not None
            owner = self.runs[first is None].label
            if result.kind == "file" and first:
                return ComparedResult(
                    self._name(result), "file", "differ", f"only {owner} makes it"
                )
            kind: Literal["file", "table"] = "file" if result.kind == "file" else "table"
            return ComparedResult(self._name(result), kind, "unpaired", f"only {owner} makes it")
        is_alike = (
            spelling(first.name) == spelling(second.name) or first.kind == second.kind == "shown"
        )
        name = " / ".join(map(self._name, (first,) if is_alike else (first, second)))
        told = ComparedResult(
            name, "file" if "file" in (first.kind, second.kind) else "table", "agree", ""
        )
        outline = self.runs[0].outlines[first.table]
        size = shape(outline.rows, len(outline.names) - len(first.left_out))
        if self._same_bytes(first, second):
            return replace(told, detail=size)
        first, second = turned_alike(self.runs, first, second)
        match = lined_up(self.runs, first, second)
        gaps = self._gaps(match, first.table, second.table)
        spare = [match.spare(side) for side in SIDES]
        # A working column that is left in the second script's variable harms nothing.
        lone = [spare[0], spare[1] if second.kind == "file" else []]
        if not gaps and not any(lone):
            remarks = [
                size,
                self.teller.lone_columns(spare),
                "in another order" * bool(len(match.moved)),
            ]
            return replace(told, detail="; ".join(filter(None, remarks)))
        detail = self._summary(gaps, lone)
        try:
            chances = self._follow(gaps, name)
        except Exception as fault:  # the verdict stands, even if the search for its step fails
            chances, cause = None, type(fault).__name__
            self.notes.append(f"A fault in unwrangle ({cause}) hid where {name} starts to differ.")
        if any(lone):
            self._add_columns((first, second), lone, name)
        elif chances:
            return replace(told, verdict="not_comparable", detail=chances)
        return replace(told, verdict="differ", detail=detail)

    def _name(self, result: Result) -> str:
        return self.teller.path(result.name) if result.kind == "file" else result.name

    def _same_bytes(self, first: Result, second: Result) -> bool:
        if not first.kind == second.kind == "file":
            return False
        one, other = self.runs[0].written(first.name), self.runs[1].written(second.name)
        return bool(one and other and filecmp.cmp(one, other, shallow=False))

    def _gaps(self, match: Match, first: str, second: str) -> list[Gap]:
        facts = [(Fact("rows", first), Fact("rows", second))]
        facts += [(Fact("values", first, a), Fact("values", second, b)) for a, b in match.edited]
        gaps = [gap for pair in facts if (gap := gap_in(match, pair))]
        order = (
            None
            if self.ignore_order
            else gap_in(match, (Fact("order", first), Fact("order", second)))
        )
        return gaps or ([order] if order else [])

    def _summary(self, gaps: list[Gap], lone: list[list[str]]) -> str:
        edited = [gap for gap in gaps if gap.aspect == "values"]
        parts = [
            self.teller.difference(gap) for gap in gaps if len(edited) == 1 or gap not in edited
        ]
        if len(edited) > 1:
            parts.append(f"{self.teller.names([gap.columns[0] for gap in edited])} differ")
        return "; ".join(filter(None, (*parts, self.teller.lone_columns(lone))))

    def _follow(self, gaps: list[Gap], name: str) -> str | None:
        """Note where the gaps begin. If chance accounts for all of them, say how."""
        chances, is_real = [], False
        for fork in Search(self.matcher).first_forks(gaps[: _MOST_COLUMNS + 1][::-1]):
            if chance := fork_chance(self.runs, fork):
                chances.append(chance)
            else:
                is_real = True
                if any(fork.passes):
                    self._add(fork.passes, self.teller.parting(fork), name)
        return None if is_real or not chances else chances[0]

    def _add(self, passes: Passes, parting: Parting, name: str) -> None:
        """The same steps stand once, with every cause that was found at them."""
        key = tuple(step and (step.place, step.code) for step in parting.steps)
        passes, known = self._partings.get(key, (passes, parting))
        shown = parting if parting.causes and not known.causes else known
        causes = tuple(dict.fromkeys((*known.causes, *parting.causes)))
        results = tuple(dict.fromkeys((*known.results, name)))
        self._partings[key] = passes, replace(shown, causes=causes, results=results)

    def _add_columns(
        self, results: tuple[Result, Result], lone: list[list[str]], name: str
    ) -> None:
        side = 0 if lone[0] else 1
        own, other = results[side], results[1 - side]
        run, column = self.runs[1 - side], spelling(lone[side][0])
        made = settled(self.runs[side], Fact("values", own.table, lone[side][0]))[1]
        causes: tuple[Cause, ...] = ()

        def has(table: str) -> bool:
            return column in map(spelling, run.outlines[table].names)

        lost = next((p for p in run.ancestry(other.table) if p.inputs and has(p.inputs[0])), None)
        if other.left_out and len(other.left_out) >= len(lone[side]):
            lost, made = other.saved_by, own.saved_by
            message = f"{run.label} saved the table without its index or row names, which hold data"
            causes = (
                Cause(
                    "index_not_saved", message, "Make them a column first: reset_index() in pandas."
                ),
            )
        elif lost:
            picks = (
                p for p in self.runs[side].ancestry(own.table) if p.step.type == lost.step.type
            )
            made = next(picks, None)
        elif made and any(isinstance(each, op.Unfold) for each in made.operations):
            pivots = (
                p
                for p in run.ancestry(other.table)
                if any(isinstance(o, op.Unfold) for o in p.operations)
            )
            lost = next(pivots, None)
            causes = tuple(self._dropped_by_pivot(side, own, lone[side], lost))
        passes = placed(side, made, lost)
        steps = (compared_step(passes[0]), compared_step(passes[1]))
        difference = self.teller.lone_columns(lone)
        self._add(
            passes,
            Parting(steps, "columns", difference, sum(map(len, lone)), causes, (None, None)),
            name,
        )

    def _dropped_by_pivot(
        self, side: int, own: Result, names: list[str], pivot: Pass | None
    ) -> Iterator[Cause]:
        columns = [self.runs[side].shelf.column(own.table, name) for name in names]
        blank = all(
            c.values.null_count == len(c.values) or spelling(c.name) == "na" for c in columns
        )
        if (
            blank
            and pivot
            and any(getattr(each, "drop_missing", False) for each in pivot.operations)
        ):
            who = self.runs[1 - side].label
            message = f"{who} left out the columns whose name is missing, or that have no value"
            yield Cause("pivot_dropped", message, "Pass dropna=False to pivot_table, or use pivot.")

    def _printed(self, first: Printed, second: Printed) -> ComparedResult:
        if same_numbers(first, second):
            return ComparedResult(_PRINTED, "printed", "agree", count(len(first.numbers), "number"))
        if chance := self._follow_printed(first, second):
            return ComparedResult(_PRINTED, "printed", "not_comparable", chance)
        return ComparedResult(_PRINTED, "printed", "differ", "the numbers are not the same")

    def _follow_printed(self, first: Printed, second: Printed) -> str | None:
        words = set(map(spelling, first.words | second.words))
        for one, other in zip(first.tables, second.tables, strict=False):
            gaps = [
                gap
                for gap in self._gaps(self.matcher.match(one, other), one, other)
                if gap.aspect == "rows" or spelling(gap.columns[0]) in words
            ]
            if gaps:
                return self._follow(gaps, _PRINTED)
        if chance := statement_chance(self.runs, (first.statement, second.statement)):
            return chance
        one_step, other_step = (
            ComparedStep(each.statement.span.place, each.statement.span.text, "")
            for each in (first, second)
        )
        one_line, other_line = (
            Excerpt(("printed",), (1,), ((each.line,),) if self.teller.data else ())
            for each in (first, second)
        )
        parting = Parting(
            (one_step, other_step),
            "values",
            "the numbers that are printed differ",
            1,
            (),
            (one_line, other_line),
        )
        self._add((None, None), parting, _PRINTED)
        return None
