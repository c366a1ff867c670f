"""Dates, times and durations. Formats are those of `strftime`; units are plural: `days`."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from dataclasses import replace

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, literal
from unwrangle.emit.functions.entry import Call, Function, Words, by_helper, helper, keywords
from unwrangle.emit.functions.operators import duration_of
from unwrangle.plan.scope import Unreadable

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PARTS = {
    "day_of_year": "dayofyear",
    "iso_week": "isocalendar().week",
    "iso_year": "isocalendar().year",
    "leap_year": "is_leap_year",
}
_DERIVED = {
    "week": "({dayofyear} - 1) // 7 + 1",
    "half": "({month} - 1) // 6 + 1",
}


def _constant_date(x: Code) -> Code | None:
    if not (isinstance(x.value, str) and _ISO_DATE.fullmatch(x.value)):
        return None
    try:
        return literal(datetime.date.fromisoformat(x.value))
    except ValueError:
        return None


def _to_date(call: Call, x: Code, format: Code, zone: Code, origin: Code) -> Code:
    if x.type == "date":
        return x
    if format.value is None and (constant := _constant_date(x)):
        return constant
    zone = zone if x.type in ("datetime", "other") else literal(None)
    options = keywords(format=(format, None), zone=(zone, None), origin=(origin, None))
    return Code(f"to_date({x}{options})", "date")


def _date_in_order(call: Call, x: Code, order: Code) -> Code:
    if order.value == "ymd" and (constant := _constant_date(x)):
        return constant
    return Code(f"parse_date({x}, {order})", "date")


def _date_part(call: Call, x: Code, part: Code) -> Code:
    name = part.fixed
    if x.type in ("time", "duration") and name in ("hour", "day"):
        count = f"duration_in({x}, '{name}s')"
        return Code(f"as_integer({count})", "integer")
    if x.type in ("time", "duration"):
        x = replace(x, text=f"pd.Timestamp(0) + {x}")

    def read(attribute: str) -> str:
        return f"{x}.dt.{attribute}.astype('Int64')"

    if x.type in ("integer", "number") and name in ("month", "leap_year"):
        x = replace(
            x, text=f"make_date({x}, 1, 1)" if name == "leap_year" else f"make_date(1970, {x}, 1)"
        )
    if name == "leap_year":
        return Code(f"unless_missing({x}.dt.is_leap_year, {x})", "boolean")
    if name == "exact_second":
        return Code(f"{read('second')} + {read('microsecond')} / 1e6", "number")
    if name == "us_week":
        # Such a week runs from Sunday, and belongs to the year of its Wednesday.
        x, name = replace(x, text=f"floor_date({x}, 'week') + pd.Timedelta(days=3)"), "week"
    if name in _DERIVED:
        return Code(
            _DERIVED[name].format(dayofyear=read("dayofyear"), month=read("month")), "integer"
        )
    return Code(read(_PARTS.get(name, name)), "integer")


def _part_of(x: Words, part: Words) -> str:
    name = str(part.value).removeprefix("exact_").replace("iso_", "ISO ").replace("_", " ")
    return f"the {name} of {x}"


def _weekday(call: Call, x: Code, start: Code, first: Code) -> str:
    day = f"{x}.dt.dayofweek.astype('Int64')"
    if start.value != 1:
        day = f"({day} + {8 - int(start.value) if start.is_fixed else f'8 - {start}'}) % 7"
    return f"{day} + {first}" if first.fixed else day


def _name_of(kind: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, short: Code, ordered: Code, start: Code, **_: Code) -> Code:
        if ordered.fixed:
            options = keywords(short=(short, False), start=(start, 7))
            return Code(f"{kind}_label({x}{options})", "category")
        if x.type in ("integer", "number"):
            raise Unreadable("a number of months is supported only where it is added to a date")
        text = f"{x}.dt.{kind}_name().astype('string')"
        return Code(f"{text}.str[:3]" if short.fixed else text, "text")

    return write


def _time_between(call: Call, x: Code, y: Code, unit: Code, interval: Code) -> Code:
    text = f"{x} - {y}" if x.type == y.type == "date" else f"{x} - in_zone_of({y}, {x})"
    return Code(text, "duration", unit=unit.fixed)


def _duration_in(call: Call, x: Code, unit: Code, whole: Code) -> Code:
    text = f"duration_in({x}, {unit})"
    if whole.fixed:
        return Code(f"as_integer(np.floor({text}))", "integer")
    return Code(text, "number")


def _rounding(name: str, word: str) -> Function:
    signature = "x:date, unit, week_start=7"

    def write(call: Call, x: Code, unit: Code, week_start: Code) -> Code:
        text = helper(name, signature)(call, x, unit, week_start=week_start)
        if name == "ceiling_date" and x.type == "date":
            text = f"{text[:-1]}, of_dates=True)"
        within_day = re.search("sec|min|hour", str(unit.value))
        return Code(text, "datetime" if within_day else x.type)

    def phrase(x: Words, unit: Words, week_start: Words) -> str:
        return f"{x} rounded{word} to the {unit.unquoted}"

    return Function(signature, write, "same", phrase, "dates", scalar=True)


def _helper(name: str, signature: str, type: ColumnType, phrase: str) -> Function:
    return by_helper(name, signature, type, phrase, "dates", scalar=True)


def _parser(name: str, signature: str, type: ColumnType, phrase: str) -> Function:
    return by_helper(name, signature, type, phrase, "parses_dates", scalar=True)


# fmt: off
FUNCTIONS = {
    "to_date": Function(
        "x, format=None, zone=None, origin=None", _to_date, "date", "{x} as a date",
        "parses_dates", scalar=True),
    "to_datetime": _parser(
        "to_datetime", "x, format=None, zone=None, origin=None", "datetime", "{x} as a date"),
    "to_moment": _parser(
        "as_datetime", "x, format=None, zone=None, origin=None, unit='seconds'", "datetime",
        "{x} as a date"),
    "first_fitting": by_helper(
        "first_fitting", "x, formats:whole", "text", "{formats}", "parses_dates", kind="vector",
    )._replace(pandas=lambda call, x, formats: Code(f"first_fitting({x}, {formats})", "text")),
    "date_in_order": Function(
        "x, order:whole", _date_in_order, "date", "{x} as a date", "parses_dates", scalar=True),
    "datetime_in_order": _parser(
        "parse_datetime", "x, orders:whole, zone='UTC'", "datetime", "{x} as a date"),
    "to_time": _parser("to_time", "x", "time", "{x} as a time of day"),
    "make_date": _helper(
        "make_date", "year, month, day", "date", "the date from {year}, {month} and {day}"),
    "make_datetime": _helper(
        "make_datetime", "year, month, day, hour, minute, second, zone='UTC'", "datetime",
        "the time from {year}, {month}, {day}, {hour} and {minute}"),
    "format_date": by_helper(
        "format_date", "x:date, format", "text", "{x} written as {format}", "dates", scalar=True),
    "date_part": Function("x:date, part", _date_part, "integer", _part_of, "dates"),
    "weekday": Function(
        "x:date, start=7, first=1", _weekday, "integer", "the weekday of {x}", "dates"),
    "month_name": Function(
        "x:date, short=False, ordered=False, start=7, or_period=False", _name_of("month"), "text",
        "the month name of {x}", "dates"),
    "day_name": Function(
        "x:date, short=False, ordered=False, start=7", _name_of("day"), "text",
        "the weekday name of {x}", "dates"),
    "floor_date": _rounding("floor_date", " down"),
    "ceiling_date": _rounding("ceiling_date", " up"),
    "round_date": _rounding("round_date", ""),
    "add_months": by_helper(
        "add_months", "x:date, months, overflow='missing'", "same", "{x} + {months} months",
        "dates", scalar=True, binding=5),
    "months_between": _helper(
        "months_between", "start:date, end:date, per=1, overflow='clip'", "number",
        "the time from {start} to {end}"),
    "duration": Function(
        "x, unit", lambda call, x, unit: duration_of(x, unit.fixed), "duration",
        lambda x, unit: f"{x} {unit.unquoted}", "dates", scalar=True),
    "duration_in": Function(
        "x, unit, whole=False", _duration_in, "number",
        lambda x, unit, whole: f"{x} in {unit.unquoted}", "dates", scalar=True),
    "time_between": Function(
        "x:date, y:date, unit='auto', interval=False", _time_between, "duration", "{x} - {y}",
        "dates", scalar=True, binding=5),
    "clock_span": Function(
        "x:text, parts",
        lambda call, x, parts: Code(f"clock_span({x}, {parts})", "duration", unit="seconds"),
        "duration", "{x} as a length of time", "parses_dates", scalar=True),
    "set_date_part": by_helper(
        "set_date_part",
        "x, year=None, month=None, day=None, hour=None, minute=None, second=None", "same",
        "{x} with a part changed", "dates", scalar=True),
    "in_zone": _helper("with_zone", "x:date, zone", "datetime", "{x} in the time zone {zone}"),
    "set_zone": _helper("force_zone", "x:date, zone", "datetime", "{x} read as {zone} time"),
    "today": Function(
        "", "pd.Timestamp.now().normalize()", "date", "today", "dates", "constant", binding=9),
    "now": Function("", "pd.Timestamp.now()", "datetime", "now", "dates", "constant", binding=9),
}
# fmt: on
