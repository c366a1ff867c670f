"""A comparison as one page, with both scripts side by side."""

from __future__ import annotations

from typing import NamedTuple

from unwrangle.comparing.result import Comparison
from unwrangle.core.source import Source
from unwrangle.report.compare import (
    MARKS,
    failure_line,
    headline,
    no_step,
    parting_title,
    remarks,
    sentence,
)
from unwrangle.report.html.pages import highlighted, page


class ListedLine(NamedTuple):
    number: int
    pieces: list[tuple[str, str]]
    begins: list[int]
    """The partings whose step begins here, counted from 1."""
    is_marked: bool


def comparison_to_html(comparison: Comparison) -> str:
    listings = [
        [(source, _lines(comparison, side, source)) for source in script.sources]
        for side, script in enumerate(comparison.scripts)
    ]
    return page(
        "compare.html",
        " and ".join(script.path for script in comparison.scripts),
        comparison=comparison,
        listings=listings,
        headline=headline(comparison),
        marks=MARKS,
        failure_line=failure_line,
        parting_title=parting_title,
        sentence=sentence,
        no_step=no_step,
        remarks=remarks(comparison),
    )


def _lines(comparison: Comparison, side: int, source: Source) -> list[ListedLine]:
    places = {
        number: step.place
        for number, parting in enumerate(comparison.partings, 1)
        if (step := parting.steps[side])
        and (step.place.file, step.place.cell) == (source.path, source.cell)
    }
    return [
        ListedLine(
            line,
            pieces,
            [number for number, place in places.items() if place.line == line],
            any(place.line <= line <= place.end_line for place in places.values()),
        )
        for line, pieces in enumerate(highlighted(source.text, source.language), source.first_line)
    ]
