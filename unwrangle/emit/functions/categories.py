"""Categories: making them, cutting numbers into them, and changing their levels."""

from __future__ import annotations

from unwrangle.emit.context import Code, NeedsEachGroup
from unwrangle.emit.functions.conversions import (
    as_type,
)
from unwrangle.emit.functions.entry import (
    FormCall,
    Forms,
    helper,
    helpers,
    on_series,
    one_group_at_a_time,
)
from unwrangle.plan import functions as fn


def _in_each_group(call: FormCall, x: Code) -> Code:
    """Levels that come from the values differ from group to group."""
    if call.is_grouped and call.owns(x):
        raise NeedsEachGroup
    return x


def _to_category(call: FormCall, x: Code, **options: Code) -> str:
    x = _in_each_group(call, x) if options["levels"].value is None else x
    return call.helper("factor", x, **options)


def _as_category(call: FormCall, x: Code) -> Code:
    return x if x.type == "category" else as_type(_in_each_group(call, x), "category")


def _as_seen(call: FormCall, x: Code) -> Code | str:
    if x.type == "text":
        return f"levels_as_seen({_in_each_group(call, x)})"
    return _as_category(call, x)


def _cut(call: FormCall, x: Code, breaks: Code, **options: Code) -> str:
    x = _in_each_group(call, x) if breaks.shape == "scalar" else x
    return call.helper("cut", x, breaks, **options)


FORMS: Forms = {
    fn.to_category: on_series(_to_category),
    fn.as_category: on_series(_as_category),
    fn.as_ordered: on_series("{x}.cat.as_ordered()"),
    fn.category_as_seen: on_series(_as_seen),
    fn.cut: on_series(_cut),
    fn.bins: one_group_at_a_time("into_bins"),
    fn.levels: "levels_of({x})",
    fn.without_levels: on_series("{x}.cat.set_categories(setdiff(levels_of({x}), {levels}))"),
    fn.cross_levels: on_series(helper("interaction")),
    **helpers(fn.drop_levels, fn.levels_as_seen, fn.levels_by_count),
    **helpers(fn.reorder_levels, fn.lump_levels),
    **helpers(fn.levels_by_number, fn.reverse_levels, fn.move_levels, needs_series=True),
    **helpers(fn.add_levels, fn.recode_levels, fn.rename_levels, needs_series=True),
    **helpers(fn.keep_levels, fn.missing_as_level, fn.category_codes, needs_series=True),
}
