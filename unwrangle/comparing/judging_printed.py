"""The verdict on all the numbers that the scripts print."""

from __future__ import annotations

import re
from collections.abc import Iterator

from unwrangle.comparing.describing import SHOWN_ROWS
from unwrangle.comparing.gaps import SIDES
from unwrangle.comparing.locating import Doubt, Locator
from unwrangle.comparing.origins import Origins
from unwrangle.comparing.printed import OutputReader, Printed
from unwrangle.comparing.printed_pairs import PrintedPairs
from unwrangle.comparing.randomness import is_beside_clock, reads_clock
from unwrangle.comparing.result import NO_STEPS, ComparedResult, Excerpt, Parting
from unwrangle.core.syntax import Node
from unwrangle.wording.counts import count

PRINTED = "what is printed"
_SETTING = re.compile(r"option|\b(?:head|tail)\b")
_SIZES = {"nrow", "len", "shape", "dim"}


class PrintedJudge:
    def __init__(self, locator: Locator) -> None:
        self.locator, self.runs = locator, locator.runs
        code = [_printing_code(origins) for origins in locator.origins]
        clock = any(map(reads_clock, self.runs))
        self.sides = [
            list(
                OutputReader(run.language, text, reads_clock=clock).read(
                    run.printed.read_text("utf-8", "replace")
                )
            )
            for run, text in zip(self.runs, code, strict=True)
        ]
        self.one_language = self.runs[0].language == self.runs[1].language
        self.pairs = PrintedPairs(
            self.sides,
            tolerance=self.runs[0].tolerance,
            ignore_order=locator.ignore_order,
            one_language=self.one_language,
            has_previews=any(re.search(r"\b(?:head|tail)\b", text) for text in code),
        )

    def summed_up(self) -> list[list[str]]:
        """The tables behind the figures that both scripts end on, unless those are only sizes."""
        if not all(
            side and _last(side).kind == "line" and _last(side).numbers for side in self.sides
        ):
            return [[], []]
        origins = (
            each.of(each.printers[-1]) if each.printers else None for each in self.locator.origins
        )
        return [origin.tables if origin and not origin.words & _SIZES else [] for origin in origins]

    def results(self) -> Iterator[ComparedResult]:
        doubts, differing = [], []
        followed: dict[object, Doubt | None] = {}
        statements = [self._statements(side) for side in SIDES if self.pairs.differing]
        for pair in self.pairs.differing:
            first, second = (statements[side].get(pair[side], []) for side in SIDES)
            key = tuple(first), tuple(second)
            if key not in followed:
                followed[key] = self._follow(pair, (first, second))
            if doubt := followed[key]:
                doubts.append(doubt)
            else:
                differing.append(pair)
        if differing:
            yield ComparedResult(PRINTED, "printed", "differ", self._detail(differing))
        elif doubts:
            yield ComparedResult(PRINTED, "printed", *max(doubts))
        elif self.pairs.compared:
            yield ComparedResult(PRINTED, "printed", "agree", count(self.pairs.compared, "number"))
        for run, left in zip(self.runs, self.pairs.uncompared, strict=True):
            if left:
                lines = sorted(each.line for each in left)
                where = ", ".join(map(str, lines[:5])) + ", …" * (len(lines) > 5)
                detail = f"no partner, or cut short, at line {where} of its output"
                yield ComparedResult(f"what {run.label} prints", "printed", "unpaired", detail)

    def notes(self) -> Iterator[str]:
        words = [[word for each in side for word in each.words] for side in self.sides]
        is_quiet = not self.pairs.differing and not any(self.pairs.uncompared)
        if self.one_language and is_quiet and words[0] != words[1]:
            yield "The scripts print different words. Only printed numbers are compared."

    def _detail(self, differing: list[tuple[Printed | None, Printed | None]]) -> str:
        both = sum(all(pair) for pair in differing)
        parts = [f"numbers differ in {count(both, 'place')}" * bool(both)]
        for side, run in enumerate(self.runs):
            lone = sum(pair[1 - side] is None for pair in differing)
            parts.append(f"only {run.label} prints numbers in {count(lone, 'place')}" * bool(lone))
        return "; ".join(filter(None, parts))

    def _statements(self, side: int) -> dict[Printed | None, list[Node]]:
        """Those that may have printed each thing. Statements print in their order."""
        origins, items = self.locator.origins[side], self.sides[side]
        lines = {each.words for each in items if each.kind == "line"}
        labelled = {words: tuple(origins.printing(words)) for words in lines}
        taken = {node for nodes in labelled.values() for node in nodes}
        rest = tuple(node for node in origins.unlabelled if node not in taken)
        groups: dict[tuple[Node, ...], list[Printed]] = {}
        for each in (each for each in items if each.numbers):
            nodes = labelled[each.words] if each.kind == "line" else ()
            groups.setdefault(nodes or rest, []).append(each)
        return {
            each: list(nodes[max(0, at + min(0, spare)) : at + max(0, spare) + 1])
            for nodes, group in groups.items()
            for spare in [len(nodes) - len(group)]
            for at, each in enumerate(group)
        }

    def _follow(
        self, pair: tuple[Printed | None, Printed | None], statements: tuple[list[Node], list[Node]]
    ) -> Doubt | None:
        difference = "the numbers that are printed differ"
        if not all(pair):
            difference = f"only {self.runs[pair[0] is None].label} prints these numbers"
        excerpts = self._excerpt(pair[0]), self._excerpt(pair[1])
        parting = Parting(NO_STEPS, "values", difference, excerpts=excerpts)
        is_table = all(each and each.kind != "line" for each in pair)
        text = next(each.text for each in pair if each)
        return self.locator.follow_statements(
            statements, parting, PRINTED, is_table=is_table, clock=not is_beside_clock(text, text)
        )

    def _excerpt(self, printed: Printed | None) -> Excerpt | None:
        if printed is None:
            return None
        lines = printed.text.splitlines()[:SHOWN_ROWS]
        numbers = tuple(range(printed.line, printed.line + len(lines)))
        rows = tuple((line,) for line in lines) if self.locator.describe.data else ()
        return Excerpt(("text",), numbers, rows)


def _printing_code(origins: Origins) -> str:
    settings = (each for each in origins.statements if _SETTING.search(each.span.text))
    parts = (part for each in origins.printers for part in origins.of(each).code)
    return "\n".join(node.span.text for node in dict.fromkeys([*settings, *parts]))


def _last(side: list[Printed]) -> Printed:
    return next((each for each in reversed(side) if each.text.strip()), side[-1])
