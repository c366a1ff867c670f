"""Categories: making them, cutting numbers into them, and changing their levels."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.emit.context import Code, NeedsEachGroup
from unwrangle.emit.functions.entry import Call, Function, as_type, by_helper, helper

_CUT = (
    "x, breaks:whole, labels:whole=None, right=None, include_lowest=False, codes=False, "
    "digits=3, ordered=False"
)


_FACTOR = "x, levels:whole=None, labels:whole=None, ordered=False, exclude:whole=None"


def _in_each_group(call: Call, x: Code) -> Code:
    """Levels that come from the values differ from group to group."""
    if call.is_grouped and call.owns(x):
        raise NeedsEachGroup
    return x


def _to_category(call: Call, x: Code, **options: Code) -> str:
    x = _in_each_group(call, x) if options["levels"].value is None else x
    return helper("factor", _FACTOR)(call, x, **options)


def _as_category(call: Call, x: Code) -> Code | str:
    return x if x.type == "category" else as_type(_in_each_group(call, x), "category")


def _as_seen(call: Call, x: Code) -> Code | str:
    if x.type == "text":
        return f"levels_as_seen({_in_each_group(call, x)})"
    return _as_category(call, x)


def _cut(call: Call, x: Code, breaks: Code, **options: Code) -> Code:
    x = _in_each_group(call, x) if breaks.shape == "scalar" else x
    text = helper("cut", _CUT)(call, x, breaks, **options)
    return Code(text, "integer" if options["codes"].fixed else "category")


def _levels(name: str, rest: str, phrase: str | Callable[..., str]) -> Function:
    """A change to the levels that is the same whichever rows there are."""
    return by_helper(name, f"x:category{rest}", "category", phrase, "categories")


def _by_data(name: str, rest: str, phrase: str) -> Function:
    """A change to the levels that depends on the values."""
    return by_helper(name, f"x{rest}", "category", phrase, "categories", kind="column")


# fmt: off
FUNCTIONS = {
    "to_category": Function(_FACTOR, _to_category, "category", "{x} as a category", "cast"),
    "as_category": Function("x", _as_category, "category", "{x} as a category", "cast"),
    "as_ordered": Function(
        "x:category", "{x}.cat.as_ordered()", "category", "{x} as a category", "cast"),
    "category_as_seen": Function("x", _as_seen, "category", "{x} as a category", "cast"),
    "cut": Function(_CUT, _cut, "category", "{x} cut into bins", "categories"),
    "levels": Function(
        "x:whole", "levels_of({x})", "text",
        "the levels of {x}", "categories", "vector"),
    "drop_levels": _by_data(
        "drop_levels", ":category, only:whole=None", "{x} without unused levels"),
    "levels_as_seen": _by_data("levels_as_seen", "", "{x} with levels in order of appearance"),
    "levels_by_count": _by_data(
        "levels_by_count", ":category", "{x} with the commonest level first"),
    "levels_by_number": _levels("levels_by_number", "", "{x} with levels in numeric order"),
    "reorder_levels": _by_data(
        "reorder_levels", ":category, key, how='median', descending=False, skip_missing=True, "
        "empty_largest=False",
        "{x} with levels ordered by {key}"),
    "reverse_levels": _levels("reverse_levels", "", "{x} with its levels reversed"),
    "move_levels": _levels("move_levels", ", levels:whole, after=0", "{x} with {levels} moved"),
    "without_levels": Function(
        "x:category, levels:whole", "{x}.cat.set_categories(setdiff(levels_of({x}), {levels}))",
        "category", "{x} with {levels} made missing", "substitutes"),
    "add_levels": _levels("add_levels", ", levels:whole", "{x} with the levels {levels} added"),
    "recode_levels": _levels(
        "recode_levels", ", mapping:whole, other=None", "{x} with its levels renamed",
    )._replace(family="substitutes"),
    "rename_levels": _levels("rename_levels", ", labels:whole", "{x} with its levels renamed"),
    "keep_levels": _levels(
        "keep_levels", ", levels:whole, other='Other', drop=False",
        "{x} with some levels merged into {other}"),
    "lump_levels": _by_data(
        "lump_levels",
        ":category, n=None, share=None, at_least=None, weights=None, other='Other', ties='min'",
        "{x} with rare levels merged into {other}"),
    "missing_as_level": _levels(
        "missing_as_level", ", level, always=True", "{x}, or {level} where it is missing",
    )._replace(family="fills_missing"),
    "cross_levels": by_helper(
        "interaction", "*parts:category, sep='.', drop=False, last_fastest=False", "category",
        "the combination of {parts}", "categories"),
}
# fmt: on
