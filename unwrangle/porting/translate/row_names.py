"""Base R's row numbers, which stay with their rows. They matter only if `write.csv` writes them."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.syntax import Index, Node
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Fixed
from unwrangle.plan.operation import Plan
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.translation import TranslationHints
from unwrangle.porting.translate.variables import Translated
from unwrangle.r_support.nodes import callee

_TAKE_ROWS = (op.Filter, op.Sort, op.TakeRows, op.Distinct, op.DropMissing, op.SplitTable)
_BASE_ROW_VERBS = "subset head tail unique na.omit na.exclude split".split()
_RENUMBER = (
    *_TAKE_ROWS,
    op.Join,
    op.JoinAll,
    op.Summarise,
    op.Fold,
    op.Unfold,
    op.ResetIndex,
    op.SetIndex,
    op.Stack,
)


def keeps_numbers(node: Node, plan: Plan, main: Translated) -> bool:
    """Base R's ways to take rows keep their numbers, where dplyr and data.table count anew."""
    is_base = isinstance(node, Index) or callee(node) in _BASE_ROW_VERBS
    takes = any(isinstance(operation, _TAKE_ROWS) for operation in plan.operations)
    return is_base and takes and bool(main.table and main.table.form == "frame")


def with_numbers(
    result: Translated, node: Node, plan: Plan, main: Translated | None, inputs: list[Translated]
) -> Translated:
    """The step's result, with what has become of its row numbers."""
    if not (main and result.table and result.table.form == "frame"):
        return result
    if keeps_numbers(node, plan, main) and main.row_numbers == "plain":
        if main.has_row_names and not main.numbered_at:  # they are names, not numbers
            return result
        return replace(result, row_numbers="kept", numbered_at=frozenset({node.span}))
    if callee(node) in ("rbind", "do.call", "Reduce") and any(
        isinstance(o, op.Stack) for o in plan.operations
    ):
        plain = all(
            value.element.row_numbers == "plain" and value.code.shape != "dict" for value in inputs
        )
        return result if plain else replace(result, row_numbers="mixed")
    if not keeps_numbers(node, plan, main) and any(
        isinstance(o, _RENUMBER) for o in plan.operations
    ):
        return result
    return replace(result, row_numbers=main.row_numbers, numbered_at=main.numbered_at)


def check_saved_numbers(save: op.Save, saved: Translated, hints: TranslationHints) -> None:
    is_base = save.options.get("function") in ("write.csv", "write.csv2", "write.table")
    if not is_base or save.options.get("row.names") in (False, Fixed(False)):
        return
    lacks_names = saved.table and saved.table.index and not saved.has_row_names
    if saved.row_numbers == "mixed" or lacks_names:
        raise Unreadable(
            "it writes row names that R made up; give it row.names = FALSE if they are not wanted"
        )
    hints.row_numbered |= saved.numbered_at
