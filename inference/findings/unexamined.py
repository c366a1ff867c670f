"""The finding `unexamined`: what was not traced, and the steps on which we failed or gave up.

Without it, a script with no findings might be one that was never looked at. A polars join that
doubles the rows, or the same join in SQL, would pass `--fail-on any`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from unwrangle.core.event import Site, Unexamined
from unwrangle.core.explanation import UNEXAMINED, Explanation, Finding
from unwrangle.core.source import Place
from unwrangle.core.syntax import Program
from unwrangle.inference.findings.silencing import silenced_at, silenced_near

_REMEDY = "Check it by other means, then mark it with `# unwrangle: ignore unexamined`."
_MOST_APART, _MOST_LISTED = 3, 8
"""Beyond `_MOST_APART` places, a cause gets one finding that lists them."""


class _Spot(NamedTuple):
    place: Place | None
    step: int | None


class Omissions:
    """Gathers what was not examined, by its cause."""

    def __init__(self) -> None:
        self._spots: dict[str, dict[_Spot, None]] = {}

    def at_step(self, message: str, number: int, sites: Sequence[Site]) -> None:
        """`sites` are the step's own, then its callers'."""
        if not any(UNEXAMINED in silenced_at(site) for site in sites):
            self._spots.setdefault(message, {})[_Spot(sites[0].span.place, number)] = None

    def added_to(
        self, explanation: Explanation, untraced: Iterable[Unexamined], programs: Sequence[Program]
    ) -> Explanation:
        steps = list(explanation.steps)
        numbers = {step.place: number for number, step in reversed([*enumerate(steps)])}
        for each in untraced:
            if each.place is None or UNEXAMINED not in silenced_near(each.place, programs):
                spot = _Spot(each.place, numbers.get(each.place) if each.place else None)
                self._spots.setdefault(each.message.removesuffix("."), {})[spot] = None
        apart = []
        for number, finding in self._findings():
            if number is None:
                apart.append(finding)
            else:
                steps[number] = replace(steps[number], findings=(*steps[number].findings, finding))
        return replace(explanation, steps=tuple(steps), findings=tuple(apart))

    def _findings(self) -> Iterator[tuple[int | None, Finding]]:
        for message, spots in self._spots.items():
            if len(spots) <= _MOST_APART:
                for spot in spots:
                    yield spot.step, Finding(UNEXAMINED, message, _REMEDY, 1, place=spot.place)
                continue
            first, *others = spots
            places = list(dict.fromkeys(str(spot.place) for spot in others if spot.place))
            listed = ", ".join(places[:_MOST_LISTED]) + ", …" * (len(places) > _MOST_LISTED)
            with_places = f"{message} (and likewise at {listed})"
            finding = Finding(UNEXAMINED, with_places, _REMEDY, len(spots), place=first.place)
            yield first.step, finding


def located(each: Unexamined) -> str:
    return f"{each.place}: {each.message}" if each.place else each.message


def with_unexamined(refusal: str, explanation: Explanation) -> str:
    """Something that was not found may be in what was not examined."""
    return " ".join([refusal, *(f"{located(each)}." for each in explanation.unexamined[:3])])
