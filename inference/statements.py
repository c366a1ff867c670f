"""A statement's type, from the steps in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from unwrangle.core.explanation import Statement, Step, TableSummary
from unwrangle.core.source import Span
from unwrangle.inference.examine import CANDIDATES
from unwrangle.inference.types.catalogue import TYPES
from unwrangle.inference.types.step_type import Weight

Tables = Mapping[str, TableSummary]
_REMOVALS = ("delete_columns_select_keep", "delete_columns_select_remove")
_NEW_COLUMNS = (Weight.NEW_COLUMN, Weight.CONSTANT_COLUMN)


def statement(span: Span, steps: Sequence[Step], tables: Tables) -> Statement:
    """`steps` are those that ran in it, also in the functions that it called, in their order."""
    spine = _spine(steps)
    lasting = _without_cancelled(spine, tables) or spine
    if all(_weight(step) <= Weight.SAVE for step in lasting):
        lasting = [*lasting, *(step for step in steps if step not in spine)]
    main, *others = sorted(lasting, key=_weight, reverse=True)
    rivals = [
        step.type for step in others if _weight(step) > Weight.IDENTICAL and step.type in TYPES
    ]
    candidates = [main.candidates[0], *rivals[:1], *main.candidates[1:], *rivals[1:]]
    return Statement(
        span.place, span.text, main.type, tuple(dict.fromkeys(candidates))[:CANDIDATES]
    )


def _weight(step: Step) -> float:
    if step.type not in TYPES:
        return Weight.ROWS - 0.5
    if step.type == "create_tables_create" and step.inputs:
        # A constructor around tables only packs what the other steps made.
        return Weight.SAVE + 0.5
    return TYPES[step.type].weight


def _spine(steps: Sequence[Step]) -> list[Step]:
    """The steps that the result's main table went through. The others only supplied arguments."""
    spine: list[Step] = []
    for step in reversed(steps):
        if not spine or set(spine[0].inputs[:1]) & set(step.outputs):
            spine.insert(0, step)
    return spine


def _without_cancelled(spine: list[Step], tables: Tables) -> list[Step]:
    def names(ids: Sequence[str]) -> set[str]:
        return {column.name for key in ids[:1] for column in tables[key].columns}

    first, last = names(spine[0].inputs), names(spine[-1].outputs or spine[-1].inputs)
    removed = {n for s in spine if s.type in _REMOVALS for n in names(s.inputs) - names(s.outputs)}
    turns = sum(step.type == "transform_tables_transpose" for step in spine)

    def cancels(step: Step) -> bool:
        before, after = names(step.inputs), names(step.outputs)
        if step.type == "transform_tables_transpose":
            return turns % 2 == 0
        if step.type in _REMOVALS:
            return bool(before - after) and bool(first) and not (before - after) & first
        made = after - before
        return _weight(step) in _NEW_COLUMNS and bool(made) and made <= removed - last

    return [step for step in spine if not cancels(step)]
