"""Carrying some rows through the steps as they run. Only their numbers are kept."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from unwrangle.core.table import Table
from unwrangle.inference.examine import Examined
from unwrangle.inference.follow.branches import Branches
from unwrangle.inference.follow.flows import Flow, flows
from unwrangle.inference.follow.hops import REGROUPINGS, is_join, these, with_values
from unwrangle.inference.follow.journey import Fate, Hop
from unwrangle.plan import operation as op
from unwrangle.plan.inspection import columns_in
from unwrangle.tables.equality import differing
from unwrangle.tables.keys import Rows, group_codes
from unwrangle.tables.lineage import Link, take
from unwrangle.wording.counts import count

_NONE = np.zeros(0, np.int64)


class Forward:
    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self.hops: list[Hop] = []
        self.rows: dict[str, Rows] = {}
        """By a table's id, its rows that are followed or were made of them."""
        self._branches = Branches()
        self._losses: dict[int, str] = {}
        """For each hop that removed rows, by its position, the table that lacks them."""

    def start(self, examined: Examined, table: Table, rows: Rows, account: str) -> None:
        self.rows[table.id] = rows
        step, found = examined.step, with_values(table, rows, self.keys)
        self.hops.append(Hop(step.place, step.code, step.sentence, "found", account, (), found))

    def carry(self, examined: Examined) -> None:
        ran, step = examined.ran, examined.step
        self._branches.record(examined)
        held = [(table, rows) for table in ran.inputs if len(rows := self._held(table))]
        if held and not ran.outputs:
            before = tuple(with_values(table, rows, self.keys) for table, rows in held)
            said = f"Saved with {these(before[0].count)} in it"
            self.hops.append(Hop(step.place, step.code, step.sentence, "saved", said, before, None))
        hops = [self._into(examined, output) for output in ran.outputs] if held else []
        # Of the tables that a split makes, only those with the rows in them matter.
        pairs = list(zip(hops, ran.outputs, strict=False))
        for hop, output in [pair for pair in pairs if pair[0].after] or pairs[:1]:
            if hop.fate == "removed":
                self._losses[len(self.hops)] = output.id
            self.hops.append(hop)

    def settled(self, names: Mapping[str, str]) -> list[Hop]:
        """The hops, now that the script has ended. What a side branch lacks was not removed."""
        hops, branches = list(self.hops), self._branches
        for place, table in self._losses.items():
            if not branches.is_aside(table, names):
                continue
            hop, side = hops[place], branches.name_of(table, names)
            origin = names.get(branches.origin(table, names))
            them = these(hop.before[0].count)
            said = f"{side or 'This side branch'} does not take {'all of ' * bool(hop.after)}{them}"
            said += f", which {origin} still has" if origin else ""
            hops[place] = replace(hop, fate="left_out" if side else "passed_over", account=said)
        return hops

    def _held(self, table: Table) -> Rows:
        return self.rows.get(table.id, self.rows.get(table.source_id, _NONE))

    def _into(self, examined: Examined, after: Table) -> Hop:
        held = [flow for flow in flows(examined, after) if len(self._held(flow.table))]
        held = [flow for flow in held if flow.link] or held[:1]
        arrived = [_forward(flow.link, self._held(flow.table)) for flow in held if flow.link]
        rows = reduce(np.union1d, arrived, _NONE)
        flow, step = held[0], examined.step
        own = self._held(flow.table)
        changed = _changed(flow, own, after) if len(rows) else []
        fate, account = _fate(examined, flow, own, rows, changed)
        first = [*self.keys, *changed[:12], *_columns_read(examined)[:12]]
        before = tuple(with_values(each.table, self._held(each.table), first) for each in held)
        if len(rows):
            self.rows[after.id] = rows
        return Hop(
            step.place,
            step.code,
            step.sentence,
            fate,
            account,
            before,
            with_values(after, rows, first) if len(rows) else None,
            tuple(changed),
            any(_has_duplicates(each, self._held(each.table), after) for each in held),
        )


def _forward(link: Link, rows: Rows) -> Rows:
    return rows if link.in_place else link.forward(rows)


def _has_duplicates(flow: Flow, rows: Rows, after: Table) -> bool:
    if flow.link is None or not flow.link.ambiguous:
        return False
    codes = group_codes(flow.table, [name for name in flow.table.names if name in after])
    return int(np.isin(codes, codes[rows]).sum()) > len(np.unique(codes[rows]))


def _columns_read(examined: Examined) -> list[str]:
    """The columns that decided what became of a row."""
    deciding = [o for o in examined.operations if not isinstance(o, op.Select | op.Relocate)]
    keys = [key for o in deciding if isinstance(o, op.Join) for key in o.keys or ()]
    return [*columns_in(tuple(deciding)), *(str(n) for key in keys for n in (key.left, key.right))]


def _changed(flow: Flow, rows: Rows, after: Table) -> list[str]:
    before, link = flow.table, flow.link
    assert link is not None
    old, new = rows, rows
    if not link.in_place:
        chosen = np.isin(link.pairs[0], rows)
        old, new = link.pairs[0][chosen], link.pairs[1][chosen]
    return [
        column.name
        for column in after.columns
        if column.name not in before
        or (
            not (link.in_place and column.values is before[column.name].values)
            and differing(take(before[column.name], old), take(column, new)).any()
        )
    ]


def _fate(
    examined: Examined, flow: Flow, own: Rows, arrived: Rows, changed: list[str]
) -> tuple[Fate, str]:
    link, kind, them = flow.link, examined.step.type, these(len(own))
    if link is None:
        if flow.is_main:
            return "unknown", "Rows cannot be followed through this step"
        return "read", f"The step reads values from the table of {them}; those are not followed"
    uses = np.ones(len(own), np.int64) if link.in_place else link.uses[own]
    gone, joins = int((uses == 0).sum()), is_join(examined.step)
    share = them if gone == len(own) else f"{gone:,} of {them}"
    if gone and joins:
        is_lost = flow.is_main != (kind == "combine_tables_right_join")
        return "removed" if is_lost else "unused", f"No partner was found for {share}"
    if gone and not (len(arrived) and REGROUPINGS.get(kind)):
        return "removed", f"Removed {share}"
    if fate := REGROUPINGS.get(kind):
        others = len(link.backward(arrived)) - (len(own) - gone)
        company = f", with {count(others, 'other')}," if others else ""
        left_out = f"; {gone:,} left out" if gone else ""
        said = f"{fate.capitalize()} {them}{company} into {count(len(arrived), 'row')}"
        return fate, said + left_out
    if uses.max() > 1 and (flow.is_main or not joins):
        return "multiplied", f"Multiplied {them} into {int(uses.sum()):,}"
    if joins:
        return "joined", _joined(examined, link, own, len(arrived))
    if changed and kind != "transform_columns_rename":
        return "changed", f"Changed {them}: {examined.words.names(changed)}"
    return "kept", f"Kept {them}"


def _joined(examined: Examined, link: Link, own: Rows, arrived: int) -> str:
    others = [each for each in examined.lineage.links if each is not link]
    if others and (alone := int((others[0].origins[link.forward(own)] < 0).sum())):
        share = these(len(own)) if alone == len(own) else f"{alone:,} of {these(len(own))}"
        return f"No partner was found for {share}, so the new columns are missing"
    return f"Joined {these(len(own))}" + (f" to {arrived:,} rows" if arrived > len(own) else "")
