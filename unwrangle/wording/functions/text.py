"""Phrases for text and dates."""

from __future__ import annotations

import re
from collections.abc import Callable

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Fixed, Items
from unwrangle.wording.counts import all_listed
from unwrangle.wording.functions.words import NAME, SUM, TEST, Phrases, Words, with_commas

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


def _to_frequency(x: Words, frequency: Words, how: Words) -> str:
    way = {"floor": " down", "ceil": " up"}.get(how.value, "")
    return f"{x} rounded{way} to the {_span(frequency)}"


def _to_unit(direction: str) -> Callable[..., str]:
    return lambda x, unit, **_: f"{x} rounded{direction} to the {unit.unquoted}"


def _cut_out(x: Words, start: Words, stop: Words) -> str:
    first, last = start.value or 0, stop.value
    if not isinstance(first, int | float) or not isinstance(last, int | float | None):
        return f"part of {x}"
    if start.text not in (str(first), "missing") or stop.text not in (str(last), "missing"):
        return f"part of {x}"
    if last is None and first < 0:
        return f"the last {-first} characters of {x}"
    if last is None:
        return f"{x} from character {first + 1}"
    if first == 0 and last == 1:
        return f"the first character of {x}"
    if first == 0 and last >= 0:
        return f"the first {last} characters of {x}"
    if first == 0:
        return f"{x} less its last {-last} characters"
    return f"characters {first + 1} to {last} of {x}" if 0 < first < last else f"part of {x}"


def _replaced(x: Words, pattern: Words, replacement: Words, **_: Words) -> str:
    if replacement.value == "":
        return f"{x} without {pattern}"
    return f"{x} with {pattern} replaced by {replacement}"


def _piece_of(x: Words, pattern: Words, index: Words, **_: Words) -> str:
    if not isinstance(index.value, int) or index.text != str(index.value) or index.value < -1:
        return f"a piece of {x} split at {pattern}"
    which = "the last piece" if index.value == -1 else f"piece {index.value + 1}"
    return f"{which} of {x} split at {pattern}"


def _joined(parts: list[Words], separator: Words, missing: Words) -> str:
    between = {part.text for part in parts[1::2]}
    is_interleaved = len(between) == 1 and len(parts) % 2 and isinstance(parts[1].value, str)
    if separator.value == "" and is_interleaved:
        parts, separator = parts[::2], parts[1]
    names = [
        part.text.removesuffix(" as text") if not part.enclose else str(part) for part in parts
    ]
    listed = all_listed(names)
    if len(names) == 1:
        return f"{listed} as text"
    return f"{listed} joined" + ("" if separator.value == "" else f" with {separator}")


def _stretch(x: Words, start: Words, stop: Words, step: Words) -> str:
    ends = ["" if end.value is None else end.text for end in (start, stop, step)]
    return f"{x}[{':'.join(ends).removesuffix(':') if ends[2] == '' else ':'.join(ends)}]"


def _part_of(x: Words, part: Words) -> str:
    name = str(part.value).removeprefix("exact_").replace("iso_", "ISO ").replace("_", " ")
    return f"the {name} of {x}"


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


def _every(start: Words, end: Words, frequency: Words, **_: Words) -> str:
    ends = (f" {way} {one}" for way, one in (("from", start), ("to", end)) if one.value is not None)
    return f"every {_span(frequency) if frequency.value else 'day'}{''.join(ends)}"


PHRASES: Phrases = {
    fn.upper: "{x} in upper case",
    fn.lower: "{x} in lower case",
    fn.sentence_case: "{x} with a capital first letter",
    fn.text_length: "the length of {x}",
    fn.title: "{x} in title case",
    fn.trim: "{x} trimmed",
    fn.squish: "{x} without extra spaces",
    fn.pad: "{x} padded to {width} characters",
    fn.shorten: "{x} cut to {width} characters",
    fn.wrap: "{x} wrapped at {width} characters",
    fn.repeat_text: "{x} repeated {times} times",
    fn.reverse_text: "{x} backwards",
    fn.translate: "{x} with the characters {old} changed to {new}",
    fn.to_ascii: "{x} without accents",
    fn.escape: "{x}",
    fn.translated_pattern: "{x}",
    fn.translated_replacement: "{x}",
    fn.valid_names: "{x} as valid names",
    fn.unique_names: "{x} made unique",
    fn.substring: _cut_out,
    fn.characters: "characters {first} to {last} of {x}",
    fn.words: lambda x, first, last, sep: (
        f"words {first} to {last} of {x}"
        if first.text != last.text
        else f"the last word of {x}"
        if first.value == -1
        else f"word {first} of {x}"
    ),
    fn.contains: ("{x} contains {pattern}", TEST),
    fn.starts_with: ("{x} starts with {text}", TEST),
    fn.ends_with: ("{x} ends with {text}", TEST),
    fn.replace_text: _replaced,
    fn.replace_each: "{x} with {replacements} replaced",
    fn.extract: "the part of {x} that matches {pattern}",
    fn.extract_all: "the parts of {x} that match {pattern}",
    fn.count_matches: "the number of {pattern} in {x}",
    fn.match_start: "the place of {pattern} in {x}",
    fn.match_end: "the end of {pattern} in {x}",
    fn.split: "{x} split at {pattern}",
    fn.piece: _piece_of,
    fn.join_text: _joined,
    fn.sprintf: "{values} written as {template}",
    fn.format_each: "{x} as text",
    fn.group_digits: "{x} as text",
    fn.format_alike: "{x} as text",
    fn.format_scaled: "{x} as text",
    fn.label_accuracy: "the accuracy of {x}",
    fn.byte_length: "the bytes in {x}",
    fn.cased_words: "{x} as joined words",
    fn.file_name: "the file name in {x}",
    fn.folder_name: "the folder in {x}",
    fn.clean_names: "{x} tidied",
    fn.format_value: "{x} as text",
    fn.change_case: lambda x, how: (
        f"{x} with a capital first letter"
        if how.value == "capitalize"
        else f"{x} in lower case"
        if how.value == "casefold"
        else f"{x} with its case swapped"
    ),
    fn.text_is: (lambda x, how, missing: f"{x} is all {how.spaced.removeprefix('is')}", TEST),
    fn.zero_fill: "{x} padded with zeros to {width} characters",
    fn.find_text: "the place of {part} in {x}",
    fn.character: ("{x}[{place}]", NAME),
    fn.stretch: (_stretch, NAME),
    fn.split_from_right: "{x} split at the last {separator}",
    fn.join_items: "the items of {x} joined by {separator}",
    fn.has_item: ("{x} contains {item}", TEST),
    fn.to_date: "{x} as a date",
    fn.to_datetime: "{x} as a date",
    fn.to_moment: "{x} as a date",
    fn.first_fitting: "{formats}",
    fn.date_in_order: "{x} as a date",
    fn.datetime_in_order: "{x} as a date",
    fn.to_time: "{x} as a time of day",
    fn.make_date: "the date from {year}, {month} and {day}",
    fn.make_datetime: "the time from {year}, {month}, {day}, {hour} and {minute}",
    fn.format_date: "{x} written as {format}",
    fn.date_part: _part_of,
    fn.weekday: "the weekday of {x}",
    fn.month_name: "the month name of {x}",
    fn.day_name: "the weekday name of {x}",
    fn.floor_date: _to_unit(" down"),
    fn.ceiling_date: _to_unit(" up"),
    fn.round_date: _to_unit(""),
    fn.add_months: ("{x} + {months} months", SUM),
    fn.months_between: "the time from {start} to {end}",
    fn.duration: lambda x, unit: f"{x} {unit.unquoted}",
    fn.duration_in: lambda x, unit, whole: f"{x} in {unit.unquoted}",
    fn.time_between: ("{x} - {y}", SUM),
    fn.clock_span: "{x} as a length of time",
    fn.set_date_part: "{x} with a part changed",
    fn.in_zone: "{x} in the time zone {zone}",
    fn.set_zone: "{x} read as {zone} time",
    fn.today: ("today", NAME),
    fn.now: ("now", NAME),
    fn.parse_dates: "{x} as a date",
    fn.assemble_date: lambda parts: f"the date from {with_commas(parts[:-1])} and {parts[-1]}",
    fn.to_duration: "{x} as a duration",
    fn.without_zone: "{x} without its time zone",
    fn.time_of_day: "the time of day of {x}",
    fn.date_is: (lambda x, kind: f"{x} is at a {kind.spaced}", TEST),
    fn.time_between_hours: ("the time of {x} is between {first} and {last}", TEST),
    fn.round_time: _to_frequency,
    fn.period: lambda x, frequency: f"the {_span(frequency)} of {x}",
    fn.period_start: "the start of {x}",
    fn.add_offset: _moved,
    fn.time_bin: lambda x, frequency, **_: f"the {_span(frequency)} of {x}",
    fn.near_the_end: (
        lambda x, frequency, end: f"{x} is in the {end.spaced} {_span(frequency)}",
        TEST,
    ),
    fn.time_bins: lambda x, frequency: f"every {_span(frequency)} of {x}",
    fn.date_range: _every,
}
