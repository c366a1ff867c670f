"""From two finished runs to the verdict."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.comparing.gaps import Runs
from unwrangle.comparing.judging_files import FileJudge
from unwrangle.comparing.judging_printed import PRINTED, PrintedJudge
from unwrangle.comparing.locating import Locator
from unwrangle.comparing.result import ComparedResult, Verdict
from unwrangle.comparing.result_tables import ResultTable, is_only_read, paired_results
from unwrangle.core.bounds import Exceeded, bounded
from unwrangle.tables.matching import spelling


class Judge:
    def __init__(self, runs: Runs, *, ignore_order: bool) -> None:
        self.runs, self.locator = runs, Locator(runs, ignore_order=ignore_order)
        files, printed = FileJudge(self.locator), self._printed()
        self.results = [result for pair in files.pairs for result in files.results(*pair)]
        pairs = list(paired_results(runs, printed.summed_up() if printed else [[], []]))
        worked_out = [
            pair
            for pair in pairs
            if not all(r and is_only_read(run, r) for run, r in zip(runs, pair, strict=True))
        ]
        tables = [self._table(*pair) for pair in pairs]
        shown = list(printed.results()) if printed else [self._too_long]
        # That both read the same input is no agreement, beside anything that was made of it.
        if self.results or worked_out or shown:
            tables = [
                result
                for pair, result in zip(pairs, tables, strict=True)
                if pair in worked_out or result.verdict != "agree"
            ]
        self.results += [*tables, *shown]
        self.notes = [*self.locator.notes, *(printed.notes() if printed else ())]

    def _printed(self) -> PrintedJudge | None:
        size = sum(run.printed.stat().st_size for run in self.runs)
        try:
            return bounded(lambda: PrintedJudge(self.locator), size)
        except Exceeded as bound:
            detail = f"not compared: pairing the numbers {bound}"
            self._too_long = ComparedResult(PRINTED, "printed", "not_compared", detail)
            return None

    def verdict(self) -> Verdict:
        found = {result.verdict for result in self.results} - {"unpaired"}
        if "differ" in found:
            return "differ"
        return "agree" if found == {"agree"} else "not_comparable"

    def _table(self, first: ResultTable | None, second: ResultTable | None) -> ComparedResult:
        names = [self._name(result) for result in (first, second) if result]
        told = ComparedResult(names[0], "table", "unpaired", "")
        if first is None or second is None:
            return replace(told, detail=f"only {self.runs[first is None].label} makes it")
        if spelling(first.name) != spelling(second.name) and {first.kind, second.kind} != {"shown"}:
            told = replace(told, name=" / ".join(names))
        return self.locator.judge_tables(told, first, second)

    def _name(self, result: ResultTable) -> str:
        is_variable = result.kind == "variable"
        return self.locator.describe.variable(result.name) if is_variable else result.name
