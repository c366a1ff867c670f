"""The provenance graph: steps from left to right, in a lane for each line of descent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from unwrangle.core.explanation import Step, TableSummary

_MOST_LANES = 3


class Spot(NamedTuple):
    column: int
    lane: int
    parents: tuple[int, ...]
    """The steps that made its inputs."""


def lay_out(steps: Sequence[Step], tables: Mapping[str, TableSummary]) -> list[Spot]:
    """Each step stands right of its parents, in its main parent's lane where that is free."""
    makers: dict[str, int] = {}
    ends: list[int] = []
    spots: list[Spot] = []
    continued: set[int] = set()
    for number, step in enumerate(steps):
        inputs = (key if key in makers else tables[key].picked_from for key in step.inputs)
        parents = tuple(dict.fromkeys(makers[key] for key in inputs if key in makers))
        column = max((spots[parent].column + 1 for parent in parents), default=0)
        if (
            parents
            and parents[0] not in continued
            and ends[spots[parents[0]].lane] == spots[parents[0]].column
        ):
            lane = spots[parents[0]].lane
            continued.add(parents[0])
        else:
            # A new line starts in the first clear lane, or further right when all are taken.
            clear = [lane for lane, end in enumerate(ends) if end < column - 1]
            lane = clear[0] if clear else len(ends)
            if lane == _MOST_LANES:
                lane = ends.index(min(ends))
                column = max(column, ends[lane] + 1)
        ends[lane : lane + 1] = [column]
        spots.append(Spot(column, lane, parents))
        makers |= dict.fromkeys(step.outputs, number)
    return spots


def is_blocked(spots: Sequence[Spot], parent: int, child: int) -> bool:
    """Whether another step stands in the parent's lane, on the way to the child."""
    start, end = spots[parent], spots[child]
    between = spots[parent + 1 :] if end.column > start.column + 1 else ()
    return any(s.lane == start.lane and start.column < s.column < end.column for s in between)
