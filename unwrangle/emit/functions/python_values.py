"""What only Python code means: its ways with text, pandas' labels, bins and moving windows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from unwrangle.emit.context import Code, NeedsEachGroup
from unwrangle.emit.functions.entry import Call, Function, Words, applied, by_helper, helper
from unwrangle.plan.expression import Expression, Fixed

_STATISTICS = {"sem": "standard error", "skew": "skewness", "kurt": "kurtosis"}
_BINS = (
    "x, bins:whole, labels:whole=None, right=True, include_lowest=False, precision=3, "
    "equal_counts=False"
)


def one_group_at_a_time(name: str, signature: str, *rest: Any, **more: Any) -> Function:
    """An entry whose helper knows nothing of groups."""

    def write(call: Call, /, *codes: Code, **options: Code) -> str:
        if call.is_grouped:
            raise NeedsEachGroup
        return helper(name, signature)(call, *codes, **options)

    return Function(signature, write, *rest, **more)


def _within(call: Call, x: Expression, *keys: Expression, drop_missing: Expression) -> Code:
    context = call.context
    if call.is_grouped:
        raise NeedsEachGroup
    codes = {
        f"key {place}": call.emit(applied("on_every_row", key), context)
        for place, key in enumerate(keys)
    }
    columns = ", ".join(f"{name!r}: {code}" for name, code in codes.items())
    grouped = replace(
        context,
        frame="keyed",
        keys=tuple(codes),
        drop_missing_keys=bool(call.emit(drop_missing, context).fixed),
        columns={**context.columns, **{name: code.type for name, code in codes.items()}},
    )
    value = call.emit(applied("on_every_row", x), grouped)
    text = f"({context.frame}).assign(**{{{columns}}}).pipe(lambda keyed: {value})"
    return Code(text, value.type, "column", frame=context.frame)


def _by_label(call: Call, values: Code, labels: Code, wanted: Code, aligned: Code) -> Code:
    return Code(f"by_label({values}, {labels}, {wanted})", values.type)


def _looked_up(values: Words, labels: Words, wanted: Words, aligned: Words) -> str:
    if aligned.value:
        return values.text
    return f"{values} {'at' if isinstance(wanted.expression, Fixed) else 'looked up by'} {wanted}"


def _but_missing(call: Call, x: Expression, test: Expression) -> Code:
    return call.emit(applied("replace_where", x, test, Fixed(None)), call.context)


def _labels_between(x: Words, first: Words, last: Words) -> str:
    if first.value is None or last.value is None:
        return f"{x} is up to {last}" if first.value is None else f"{x} is from {first} on"
    return f"{x} is in {first}" if first.text == last.text else f"{x} is from {first} to {last}"


def listed(parts: Sequence[Words]) -> str:
    return ", ".join(part.text for part in parts)


def word(words: Words) -> str:
    return words.text.strip('"').replace("_", " ")


def _moving(x: Words, how: Words, size: Words, decay: Words, times: Words, **_: Words) -> str:
    if decay.value is not None:
        return f"the exponentially weighted {word(how)} of {x}"
    if size.value is None:
        return f"the running {word(how)} of {x}"
    return f"the {word(how)} of {x} over {word(size)}{' rows' if times.value is None else ''}"


def _commonest(call: Call, x: Code, count: Code, smallest: Code) -> Code:
    if call.is_grouped:
        raise NeedsEachGroup
    text = f"commonest({x}, count={count}, smallest={smallest})"
    return Code(text, "integer" if count.fixed else "text" if x.type == "category" else x.type)


def _statistic(call: Call, x: Code, name: Code) -> str:
    if not call.is_grouped:
        return f"as_floats({x}).{name.fixed}()"
    if call.context.groupby:
        return f"{call.over(x)}.{name.fixed}()"
    return f"{call.over(x)}.transform({name})"


def _stretch(x: Words, start: Words, stop: Words, step: Words) -> str:
    ends = ["" if end.value is None else end.text for end in (start, stop, step)]
    return f"{x}[{':'.join(ends).removesuffix(':') if ends[2] == '' else ':'.join(ends)}]"


def _bins(call: Call, x: Code, bins: Code, **options: Code) -> Code:
    if call.is_grouped:
        raise NeedsEachGroup
    text = helper("into_bins", _BINS)(call, x, bins, **options)
    return Code(text, "integer" if options["labels"].value is False else "category")


def _binned(x: Words, equal_counts: Words, **_: Words) -> str:
    return f"{x} cut into bins{' of equal size' if equal_counts.value else ''}"


def _text(name: str, signature: str, phrase: str | Callable[..., str], **more: Any) -> Function:
    options = {"type": "text", "family": "text", "scalar": True, **more}
    return by_helper(name, signature, phrase=phrase, **options)


# fmt: off
FUNCTIONS = {
    "within": Function(
        "x, *keys, drop_missing=False", _within, "other",
        lambda x, keys, **_: f"{x} by {listed(keys)}", "window", "special"),
    "by_label": Function(
        "values:whole, labels:whole, wanted, aligned=False", _by_label, "same", _looked_up,
        "substitutes"),
    "combination": by_helper(
        "as_tuples", "*levels", "other", lambda levels: listed(levels),
        "vector", scalar=True),
    "labels_between": one_group_at_a_time(
        "labels_between", "x, first:whole, last:whole", "boolean", _labels_between, "comparison",
        kind="window", binding=4),
    "format_value": _text(
        "format_value", "x, specification='', missing='nan'", "{x} as text", family="cast"),
    "change_case": _text(
        "change_case", "x:text, how=''",
        lambda x, how: f"{x} with a capital first letter" if how.value == "capitalize"
        else f"{x} in lower case" if how.value == "casefold" else f"{x} with its case swapped"),
    "text_is": _text(
        "text_is", "x:text, how='', missing=None",
        lambda x, how, missing: f"{x} is all {word(how).removeprefix('is')}", type="boolean",
        family="tests_text", binding=4),
    "zero_fill": _text("zero_fill", "x:text, width", "{x} padded with zeros to {width} characters"),
    "find_text": _text(
        "find_text", "x:text, part, last=False", "the place of {part} in {x}", type="integer"),
    "character": _text("item_at", "x, place", "{x}[{place}]", family="cuts_text", binding=9),
    "stretch": _text(
        "stretch", "x, start=None, stop=None, step=None", _stretch, type="same",
        family="cuts_text", binding=9),
    "split_from_right": _text(
        "split_from_right", "x:text, separator, limit", "{x} split at the last {separator}",
        type="list", family="cuts_text"),
    "join_items": _text(
        "join_items", "x, separator", "the items of {x} joined by {separator}",
        family="joins_text"),
    "has_item": _text(
        "has_item", "x, item", "{x} contains {item}", type="boolean", family="tests_text",
        binding=4),
    "as_object": _text("as_object", "x", "{x}", family="cast", binding=9),
    "object_text": _text("object_text", "x, only=False", "{x}", family="cast", binding=9),
    "first_seen_number": Function(
        "x, sort=False", "pd.Series(pd.factorize({x}, {sort})[0], {x}.index, 'Int64')", "integer",
        "a number for each distinct {x}", "categories", "window"),
    "but_missing": Function("x, test", _but_missing, "same", "{x}", "arithmetic", "special"),
    "to_object": Function("x", "{x}", "same", "{x} as plain objects", "cast", scalar=True),
    "single_precision": Function(
        "x", "{x}.astype('Float32').astype('Float64')", "number", "{x}", "cast"),
    "category_codes": by_helper(
        "category_codes", "x:category", "integer", "the number of the level of {x}", "categories"),
    "bins": Function(_BINS, _bins, "category", _binned, "categories", "window"),
    "name_of_extreme": by_helper(
        "name_of_extreme", "*values, names:whole=None, how=''", "text",
        lambda values, how, **_: f"which of {listed(values)} is "
        f"{'largest' if how.value == 'idxmax' else 'smallest'}", "arithmetic"),
    "statistic": Function(
        "x:number, name=''", _statistic, "number",
        lambda x, name: f"{_STATISTICS[name.value]} of {x}", "aggregate", "aggregate"),
    "commonest": Function(
        "x, count=False, smallest=False", _commonest, "same",
        lambda x, count, **_: f"{'count of the ' if count.value else ''}commonest {x}",
        "aggregate", "aggregate"),
    "modes": Function("x", "{x}.mode()", "same", "commonest {x}", "aggregate", "vector"),
    "fill_up_to": Function(
        "x, limit, direction='down'",
        lambda call, x, limit, direction: (
            f"{call.over(x)}.{'ffill' if direction.fixed == 'down' else 'bfill'}(limit={limit})"),
        "same", lambda x, limit, direction: f"{x} filled {word(direction)}wards, {limit} at most",
        "fills_missing", "window"),
    "interpolate": one_group_at_a_time(
        "interpolate", "x, along=None, limit=None, direction=None, area=None", "number",
        "{x} with gaps filled by straight lines", "fills_missing", kind="window"),
    "moving": by_helper(
        "moving", "x:number, how, size=None, at_least=None, times=None, centred=False, "
        "closed=None, decay=None, adjust=True, share=None", "number", _moving, "window",
        kind="window"),
}
# fmt: on
