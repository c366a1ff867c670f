"""Dates as pandas parses, bins and moves them. A frequency is one of its aliases: `D`, `ME`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code
from unwrangle.emit.functions.entry import Call, Function, Words, by_helper, keywords
from unwrangle.emit.functions.python_values import listed, one_group_at_a_time, word
from unwrangle.plan.expression import Fixed, Items

_UNITS = {
    "Y": "year", "A": "year", "Q": "quarter", "M": "month", "W": "week", "D": "day",
    "B": "working day", "H": "hour", "MIN": "minute", "T": "minute", "S": "second",
}  # fmt: skip


def _span(frequency: Words) -> str:
    """`month` for `ME`, `3 hours` for `3h`."""
    spelt = re.fullmatch(r"(\d*)(MIN|[A-Z])[ES]?(-\w+)?", str(frequency.value).upper())
    if spelt is None or spelt[2] not in _UNITS:
        return frequency.text
    return _UNITS[spelt[2]] if spelt[1] in ("", "1") else f"{spelt[1]} {_UNITS[spelt[2]]}s"


def _moved(x: Words, amounts: Words, frequency: Words, times: Words, back: Words) -> str:
    if isinstance(given := amounts.expression, Items):
        pairs = zip(given.items, given.keys, strict=True)
        spans = [
            f"{n.value} {unit.value}"
            for n, unit in pairs
            if isinstance(n, Fixed) and isinstance(unit, Fixed) and not n.variable
        ]
        by = " and ".join(spans) if len(spans) == len(given.items) else amounts
        return f"{x} moved {'back ' if back.value else ''}by {by}"
    return f"{x} moved {'back ' if back.value else ''}to a boundary of the {_span(frequency)}"


def _rounded(x: Words, frequency: Words, how: Words) -> str:
    way = {"floor": " down", "ceil": " up"}.get(how.value, "")
    return f"{x} rounded{way} to the {_span(frequency)}"


def _date_range(call: Call, **parts: Code) -> str:
    given = keywords(**{name: (part, None) for name, part in parts.items()})
    return f"date_range({given.removeprefix(', ')})"


def _every(start: Words, end: Words, frequency: Words, **_: Words) -> str:
    ends = (f" {way} {one}" for way, one in (("from", start), ("to", end)) if one.value is not None)
    return f"every {_span(frequency) if frequency.value else 'day'}{''.join(ends)}"


def _entry(
    name: str, signature: str, type: ColumnType, phrase: str | Callable[..., str], **more: Any
) -> Function:
    return by_helper(name, signature, type, phrase, **{"family": "dates", **more})


# fmt: off
FUNCTIONS = {
    "parse_dates": _entry(
        "parse_dates", "x, format=None, day_first=False, year_first=False, utc=False, unit=None, "
        "origin='unix'", "datetime", "{x} as a date", family="parses_dates"),
    "assemble_date": _entry(
        "assemble_date", "*parts", "datetime",
        lambda parts: f"the date from {listed(parts[:-1])} and {parts[-1]}",
        scalar=True),
    "to_duration": _entry(
        "to_duration", "x", "duration", "{x} as a duration", family="parses_dates"),
    "without_zone": Function(
        "x:date", "{x}.dt.tz_localize(None)", "datetime", "{x} without its time zone", "dates"),
    "time_of_day": Function(
        "x:date", "{x} - {x}.dt.normalize()", "time", "the time of day of {x}", "dates"),
    "date_is": _entry(
        "date_is", "x:date, kind", "boolean", lambda x, kind: f"{x} is at a {word(kind)}",
        binding=4),
    "time_between_hours": _entry(
        "between_hours", "x:date, first, last", "boolean",
        "the time of {x} is between {first} and {last}", family="comparison", binding=4),
    "round_time": _entry("round_time", "x:date, frequency, how='round'", "datetime", _rounded),
    "period": _entry(
        "period_text", "x:date, frequency", "text",
        lambda x, frequency: f"the {_span(frequency)} of {x}"),
    "period_start": _entry("period_start", "x", "datetime", "the start of {x}"),
    "add_offset": _entry(
        "add_offset", "x:date, amounts:whole=None, frequency=None, times=1, back=False", "datetime",
        _moved),
    "time_bin": one_group_at_a_time(
        "time_bin", "x:date, frequency, closed=None, label=None", "datetime",
        lambda x, frequency, **_: f"the {_span(frequency)} of {x}", "dates", kind="window"),
    "near_the_end": one_group_at_a_time(
        "near_the_end", "x, frequency, end='first'", "boolean",
        lambda x, frequency, end: f"{x} is in the {word(end)} {_span(frequency)}", "comparison",
        kind="window", binding=4),
    "time_bins": _entry(
        "time_bins", "x, frequency", "datetime",
        lambda x, frequency: f"every {_span(frequency)} of {x}", kind="vector"),
    "date_range": Function(
        "start=None, end=None, count=None, frequency=None, name=None",
        _date_range, "datetime", _every, "dates", "vector"),
}
# fmt: on
