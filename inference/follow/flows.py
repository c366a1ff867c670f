"""Each table that a step read, and the lineage of its rows in the step's output."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from unwrangle.core.table import Table
from unwrangle.inference.examine import Examined
from unwrangle.plan.inspection import is_repeatable
from unwrangle.plan.operation import Sample
from unwrangle.tables.change import Change
from unwrangle.tables.lineage import Link, find_link

_SIDE_BY_SIDE = "combine_tables_extend_cols"


class Flow(NamedTuple):
    table: Table
    link: Link | None
    """None where the rows cannot be followed, or the step only looks values up in them."""
    is_main: bool


def flows(examined: Examined, output: Table) -> list[Flow]:
    inputs = [table for table in examined.ran.inputs if table.form != "lazy"]
    main = examined.table or next(iter(inputs), None)
    if output.form == "lazy":
        return [Flow(table, None, table is main) for table in inputs]
    links = list(examined.lineage.links) if len(examined.ran.outputs) == 1 else []
    found = []
    for table in sorted(inputs, key=lambda table: table is not main):
        link = next((each for each in links if each.table.id == table.id), None)
        # A reader may have put a converted copy in a table's place.
        link = link or next((each for each in links if _stands_for(each.table, table)), None)
        if link is not None:
            links.remove(link)
            if table is main and _was_matched_up(examined):
                link = replace(link, ambiguous=find_link(table, output).ambiguous)
        elif table is main or examined.step.type == _SIDE_BY_SIDE:
            link = _from_tables(examined, table, output)
        found.append(Flow(table, link, table is main))
    return found


def _was_matched_up(examined: Examined) -> bool:
    """Whether the rows that the step picked were sought in its input, not found by a replay."""
    step = examined.step
    picks_rows = step.type.startswith("delete_rows") or step.type == "transform_tables_sort"
    is_replayed = is_repeatable(examined.operations) and not any(
        isinstance(each, Sample) for each in examined.operations
    )
    return picks_rows and (step.basis == "tables" or not is_replayed)


def _stands_for(copy: Table, table: Table) -> bool:
    return not copy.id and (copy.rows, copy.names) == (table.rows, table.names)


def _from_tables(examined: Examined, before: Table, after: Table) -> Link | None:
    if examined.step.type in ("separate_tables", _SIDE_BY_SIDE):
        link = find_link(before, after)
        return link if (link.origins >= 0).any() or not after.rows else None
    if examined.step.type in ("transform_tables_fold", "transform_tables_unfold"):
        keys = [(column, after[column.name]) for column in before.columns if column.name in after]
        link = Link.by_keys(before, after.rows, lambda: keys)
        return link if keys and (link.origins >= 0).all() else None
    if examined.step.type not in ("unknown", "identical_operation"):
        return None
    return Change(before, after).link
