"""Calculating with dates and times. A date is a time at midnight, without a zone."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.values import (
    as_floats,
    elementwise,
    in_zone,
    is_scalar,
    lined_up,
    recycle,
    vector,
    vectorised,
)

SECONDS_IN = {
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86_400,
    "weeks": 604_800,
    "months": 2_629_800,
    "years": 31_557_600,
}


@vectorised
def duration(count: pd.Series, unit: str) -> pd.Series:
    microseconds = np.rint(as_floats(count) * SECONDS_IN[unit] * 1e6)
    return pd.Series(microseconds.to_numpy().astype("timedelta64[us]"), count.index)


def auto_unit(x: Any) -> str:
    """The unit that R chooses for the difference of two times: it goes by the smallest."""
    smallest = vector(x).abs().min()
    fitting = [
        unit
        for unit in ("minutes", "hours", "days")
        if not pd.isna(smallest) and smallest.total_seconds() >= SECONDS_IN[unit]
    ]
    return fitting[-1] if fitting else "seconds"


@vectorised
def duration_in(x: pd.Series, unit: str) -> pd.Series:
    x = x if x.count() else x.astype("object").astype("timedelta64[us]")
    return vector(x.dt.total_seconds()) / SECONDS_IN[auto_unit(x) if unit == "auto" else unit]


def in_auto_units(x: pd.Series, by: list[pd.Series]) -> pd.Series:
    """Durations as numbers, each group in the unit that `auto_unit` chooses for it."""
    seconds = vector(x.dt.total_seconds())
    smallest = as_floats(seconds.abs().groupby(by, dropna=False).transform("min"))
    sizes = np.array([1, 60, 3600, 86_400])
    return seconds / sizes[np.searchsorted(sizes[1:], smallest, side="right")]


@vectorised
def with_zone(x: pd.Series, zone: str) -> pd.Series:
    """The same moments on another zone's clock. Times without a zone are taken for UTC."""
    return in_zone(in_zone(x, "UTC"), zone)


@vectorised
def force_zone(x: pd.Series, zone: str) -> pd.Series:
    """The same clock times in another zone."""
    return in_zone(x.dt.tz_localize(None), zone)


def in_zone_of(x: Any, other: Any) -> Any:
    """`x` in the other's zone, since pandas will not compare times with and without one."""
    zone = getattr(vector(other).dtype, "tz", None)
    moved = in_zone(vector(x), zone)
    return moved.iloc[0] if is_scalar(x) else moved


def make_datetime(
    year: Any, month: Any, day: Any, hour: Any, minute: Any, second: Any, zone: str | None = "UTC"
) -> Any:
    parts = (year, month, day, hour, minute, second)
    years, months, days, hours, minutes, seconds = map(as_floats, lined_up(*parts))
    first = _first_of_month((years * 12 + months - 1).where(months.between(1, 12)))
    date = (first + duration(days - 1, "days")).where(days.between(1, first.dt.days_in_month))
    result = in_zone(date + duration(hours * 3600 + minutes * 60 + seconds, "seconds"), zone)
    return result.iloc[0] if all(map(is_scalar, parts)) else result


def make_date(year: Any, month: Any, day: Any) -> Any:
    return make_datetime(year, month, day, 0, 0, 0, zone=None)


def set_date_part(x: Any, **parts: Any) -> Any:
    """The times with another year, month, day, hour, minute or second. Too many days spill over."""
    moments = vector(x)
    names = ("year", "month", "day", "hour", "minute", "second")
    year, month, day, hour, minute, second = (
        as_floats(recycle(parts.get(name, getattr(moments.dt, name)), moments)) for name in names
    )
    seconds = (day - 1) * 86_400 + hour * 3600 + minute * 60 + second
    clock = _first_of_month(year * 12 + month - 1) + duration(seconds, "seconds")
    result = in_zone(clock.mask(moments.isna()), moments.dt.tz)
    return result.iloc[0] if is_scalar(x) else result


def _first_of_month(months: pd.Series) -> pd.Series:
    """`months` counts from January of the year 0."""
    since_1970 = (as_floats(months) - 1970 * 12).to_numpy()
    return pd.Series(since_1970.astype("datetime64[M]").astype("datetime64[us]"), months.index)


def _month_count(x: pd.Series) -> pd.Series:
    return x.dt.year * 12.0 + x.dt.month - 1


def add_months(x: Any, months: Any, overflow: str = "missing") -> Any:
    """A day that the new month lacks is `missing`, can `clip` to its last, or `spill` over.

    With `first`, it goes no further than the first of the next month.
    """
    start, count = lined_up(x, months)
    clock = start.dt.tz_localize(None)
    first = _first_of_month(_month_count(clock) + as_floats(count))
    day, last = clock.dt.day, first.dt.days_in_month
    most = {"clip": last, "first": last + 1, "spill": day}
    day = np.minimum(day, most[overflow]) if overflow in most else day.where(day <= last)
    moved = first + duration(day - 1, "days") + (clock - clock.dt.normalize())
    result = in_zone(moved, start.dt.tz)
    return result.iloc[0] if is_scalar(x) and is_scalar(months) else result


def months_between(start: Any, end: Any, per: int = 1, overflow: str = "clip") -> Any:
    """The calendar months from start to end, with a fraction, in units of `per` months."""
    first, last = lined_up(start, in_zone_of(end, start))
    sign = np.where(last < first, -1, 1)
    whole = np.trunc((_month_count(last) - _month_count(first)) / per)

    def after(units: pd.Series) -> pd.Series:
        return add_months(first, units * per, overflow)

    whole -= sign * ((after(whole) - last).dt.total_seconds() * sign > 0)
    result = vector(whole + sign * (last - after(whole)) / (after(whole + sign) - after(whole)))
    return result.iloc[0] if is_scalar(start) and is_scalar(end) else result


def _count_and_unit(text: str) -> tuple[int, str]:
    """Reads "15 mins" or "quarter" as a count of a unit, from seconds to months."""
    found = re.fullmatch(r"\s*(-?\d*)\s*(?:DST)?([a-z]+?)s?\s*", text)
    months = {"bimonth": 2, "quarter": 3, "halfyear": 6, "year": 12}
    if found and found[2] in months:
        return int(found[1] or 1) * months[found[2]], "months"
    units = [unit for unit in SECONDS_IN if found and unit.startswith(found[2])]
    if not found or not units:
        raise ValueError(f"{text!r} is not a unit of time")
    return int(found[1] or 1), units[0]


def _bounds(x: pd.Series, text: str, week_start: int) -> tuple[pd.Series, pd.Series]:
    """The start of the period that holds each time, and of the next, on the local clock."""
    count, unit = _count_and_unit(text)
    if unit == "months":
        months = _month_count(x)
        start = months - (months if count % 12 == 0 else months % 12) % count
        return _first_of_month(start), _first_of_month(start + count)
    day = x.dt.normalize()
    if unit == "weeks":
        start = day - duration((x.dt.dayofweek + 1 - week_start) % 7, "days")
        return start, start + pd.Timedelta(days=7)
    step = pd.Timedelta(seconds=count * SECONDS_IN[unit])
    larger = {"seconds": "min", "minutes": "h"}.get(unit, "D")
    origin = _first_of_month(_month_count(x)) if unit == "days" else x.dt.floor(larger)
    start = origin + (x - origin).dt.floor(step)
    return start, start + step


@vectorised
def floor_date(x: pd.Series, unit: str, week_start: int = 7) -> pd.Series:
    """Weeks start on Sunday, or on the day that `week_start` counts from Monday."""
    return in_zone(_bounds(x.dt.tz_localize(None), unit, week_start)[0], x.dt.tz)


@vectorised
def ceiling_date(x: pd.Series, unit: str, week_start: int = 7, of_dates: bool = False) -> pd.Series:
    """A time on a boundary stays there, but a date, being a whole day, moves on."""
    clock = x.dt.tz_localize(None)
    start, end = _bounds(clock, unit, week_start)
    return in_zone(end if of_dates else end.where(clock != start, start), x.dt.tz)


@vectorised
def round_date(x: pd.Series, unit: str, week_start: int = 7) -> pd.Series:
    clock = x.dt.tz_localize(None)
    start, end = _bounds(clock, unit, week_start)
    return in_zone(start.where(clock - start < end - clock, end), x.dt.tz)


def date_sequence(start: Any, stop: Any, step: Any, length: Any) -> pd.Series:
    """From a date in steps of so many days, or of a unit such as "2 months"."""
    if length is not None and not pd.isna(stop):
        return pd.Series(pd.date_range(start, stop, periods=int(length)))
    if isinstance(step, pd.Timedelta):
        count, unit = step.total_seconds(), "seconds"
    else:
        count, unit = _count_and_unit(step) if isinstance(step, str) else (step or 1, "days")
    if step is None and length is None and stop < start:
        count = -1
    most = length or int((stop - start).total_seconds() / (count * SECONDS_IN[unit])) + 2
    offsets = vector(np.arange(most) * count)
    if unit == "months":
        dates = add_months(recycle(start, offsets), offsets, "spill")
    else:
        dates = start + duration(offsets, unit)
    return dates if length else dates[dates <= stop if count > 0 else dates >= stop]


@elementwise("string")
def _strftime(x: pd.Timestamp, template: str) -> str:
    def seconds(found: re.Match[str]) -> str:
        return f"{x:%S.%f}"[: 3 + int(found[1])] if found[1] else "%S"

    return str(
        x.strftime(re.sub(r"%OS(\d?)", seconds, template) if "%OS" in template else template)
    )


@vectorised
def format_date(x: pd.Series, template: Any) -> pd.Series:
    """As `strftime`, but each day and each time of day is written only once."""
    if not is_scalar(template) or re.search("%[-_0]?[OEzZscf]|%%", template):
        return _strftime(x, template)
    clock = x.dt.tz_localize(None).dt.floor("s")
    day = clock.dt.normalize()
    result = pd.Series("", x.index, "string").mask(x.isna())
    for place, part in enumerate(re.split(r"((?:%-?[HIklMSpPrRTX][^%]*)+)", template)):
        if part:
            result += _strftime(pd.Timestamp("1970") + (clock - day) if place % 2 else day, part)
    return result


def _labelled(codes: pd.Series, names: list[str], short: bool) -> pd.Series:
    labels = [name[:3] if short else name for name in names]
    values = pd.Categorical.from_codes(codes.fillna(-1).astype("int64"), labels, ordered=True)
    return pd.Series(values, codes.index)


def month_label(x: pd.Series, short: bool = False) -> pd.Series:
    """The month's name, as a category in the order of the year."""
    months = x.dt.month if x.dtype.kind == "M" else x
    return _labelled(
        months - 1, list(pd.date_range("2001", periods=12, freq="MS").month_name()), short
    )


def day_label(x: pd.Series, short: bool = False, start: int = 7) -> pd.Series:
    """The weekday's name, as a category in the order of a week that starts on day `start`."""
    week = pd.date_range(f"2001-01-0{int(start)}", periods=7)
    return _labelled((x.dt.dayofweek + 1 - start) % 7, list(week.day_name()), short)
