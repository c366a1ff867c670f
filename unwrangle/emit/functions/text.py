"""Text. Patterns and replacements are in the syntax of Python's `re`."""

from __future__ import annotations

import re
from collections.abc import Callable

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, literal
from unwrangle.emit.functions.entry import (
    Call,
    Family,
    Function,
    Words,
    as_type,
    by_helper,
    helper,
    keywords,
)
from unwrangle.emit.runtime.dialects import python_pattern, python_replacement
from unwrangle.plan.scope import Unreadable

# pandas hands patterns to Arrow, where these know only ASCII, or are not known at all.
_BEYOND_ARROW = re.compile(r"\\[wWbBsSZuU1-9]|\(\?[^:i]|[*+?}]\+")
_FORMAT = "x, digits=7, nsmall=0, width=0, big_mark='', scientific=None, trim=False, justify='left'"
_SPECIAL = re.compile(r"[.^$*+?{}\[\]\\|()]")


def _regex(pattern: Code, regex: Code, ignore_case: Code | None = None) -> Code:
    """The pattern as a regular expression that says everything."""
    flag = "(?i)" if ignore_case and ignore_case.fixed else ""
    if isinstance(pattern.value, str):
        whole = flag + (pattern.value if regex.fixed else re.escape(pattern.value))
        try:
            re.compile(whole)
        except re.error as error:
            raise Unreadable(
                f"the pattern {pattern.text} has no form in Python: {error}"
            ) from error
        return literal(whole)
    text = str(pattern) if regex.fixed else f"escape_regex({pattern})"
    return Code(f"{flag!r} + {text}" if flag else text, "text", pattern.shape)


def _is_plain(pattern: Code, regex: Code) -> bool:
    return isinstance(pattern.value, str) and not (regex.fixed and _SPECIAL.search(pattern.value))


def _suits_arrow(x: Code, pattern: Code) -> bool:
    return (
        x.is_series and isinstance(pattern.value, str) and not _BEYOND_ARROW.search(pattern.value)
    )


def _or_else(text: str, x: Code, missing: Code, call: Call) -> str:
    if missing.value is None or (call.as_test and missing.value is False and x.is_series):
        return text
    return f"{text}.fillna({missing})" if x.is_series else f"coalesce({text}, {missing})"


def _contains(
    call: Call, x: Code, pattern: Code, regex: Code, ignore_case: Code, missing: Code
) -> str:
    whole = _regex(pattern, regex, ignore_case)
    if x.is_series and _is_plain(pattern, regex) and not ignore_case.fixed:
        text = f"{x}.str.contains({pattern}, regex=False)"
    elif _suits_arrow(x, whole) and not re.search(r"\((?!\?)", whole.value):
        text = f"{x}.str.contains({whole})"
    else:
        text = f"has_match({x}, {whole})"
    return _or_else(text, x, missing, call)


def _affix(method: str) -> Callable[..., str]:
    def write(call: Call, x: Code, text: Code, missing: Code) -> str:
        if x.is_series and text.is_fixed:
            return _or_else(f"{x}.str.{method}({text})", x, missing, call)
        return _or_else(f"{method[:-4]}_with({x}, {text})", x, missing, call)

    return write


def _replace(
    call: Call,
    x: Code,
    pattern: Code,
    replacement: Code,
    regex: Code,
    all: Code,
    ignore_case: Code,
    empty_after_match: Code,
) -> str:
    whole = _regex(pattern, regex, ignore_case)
    count = "" if all.fixed else ", n=1"
    if x.is_series and isinstance(replacement.value, str) and "\\" not in replacement.value:
        if _is_plain(pattern, regex) and pattern.value and not ignore_case.fixed:
            return f"{x}.str.replace({pattern}, {replacement}{count})"
        # Engines differ on where an empty match counts, and Arrow on anchors when it stops at one.
        if _suits_arrow(x, whole) and all.fixed and not re.search(whole.value, ""):
            return f"{x}.str.replace({whole}, {replacement}, regex=True)"
    literally = "" if regex.fixed else ", literally=True"
    may_be_empty = not isinstance(whole.value, str) or re.search(whole.value, "")
    if all.fixed and may_be_empty and not empty_after_match.fixed:
        literally += ", empty_after_match=False"
    return f"replace_matches({x}, {whole}, {replacement}{count.replace('n=', 'count=')}{literally})"


def _replaced(x: Words, pattern: Words, replacement: Words, **_: Words) -> str:
    if replacement.value == "":
        return f"{x} without {pattern}"
    return f"{x} with {pattern} replaced by {replacement}"


def _by_pattern(
    name: str, options: str, type: ColumnType, phrase: str | Callable[..., str], family: Family
) -> Function:
    """A helper that takes a text, a pattern and perhaps more."""

    def write(
        call: Call,
        x: Code,
        pattern: Code,
        *rest: Code,
        regex: Code,
        ignore_case: Code,
        missing_item: Code,
        **more: Code,
    ) -> str:
        leading = ", ".join(map(str, (x, _regex(pattern, regex, ignore_case), *rest)))
        given = {key: (code, 0 if key == "group" else None) for key, code in more.items()}
        text = f"{name}({leading}{keywords(**given)})"
        return f"missing_as_item({text})" if type == "list" and missing_item.fixed else text

    signature = f"x:text, pattern, {options}ignore_case=False, missing_item=False"
    return Function(signature, write, type, phrase, family, scalar=True)


def _substring(call: Call, x: Code, start: Code, stop: Code) -> str:
    if x.is_series and not start.is_series and not stop.is_series:
        ends = ["" if end.value is None else str(end) for end in (start, stop)]
        return f"{x}.str[{'' if start.value == 0 else ends[0]}:{ends[1]}]"
    return f"slice_text({x}{keywords(start=(start, None), stop=(stop, None))})"


def _cut_out(x: Words, start: Words, stop: Words) -> str:
    first, last = start.value or 0, stop.value
    if not isinstance(first, int | float) or not isinstance(last, int | float | None):
        return f"part of {x}"
    if start.text not in (str(first), "missing") or stop.text not in (str(last), "missing"):
        return f"part of {x}"
    if last is None:
        return (
            f"the last {-first} characters of {x}"
            if first < 0
            else f"{x} from character {first + 1}"
        )
    if first == 0 and last == 1:
        return f"the first character of {x}"
    if first == 0:
        return (
            f"the first {last} characters of {x}"
            if last >= 0
            else f"{x} less its last {-last} characters"
        )
    return f"characters {first + 1} to {last} of {x}" if 0 < first < last else f"part of {x}"


def _piece_of(x: Words, pattern: Words, index: Words, **_: Words) -> str:
    if not isinstance(index.value, int) or index.text != str(index.value) or index.value < -1:
        return f"a piece of {x} split at {pattern}"
    which = "the last piece" if index.value == -1 else f"piece {index.value + 1}"
    return f"{which} of {x} split at {pattern}"


def _trim(call: Call, x: Code, side: Code, characters: Code) -> str:
    method = {"both": "strip", "left": "lstrip", "right": "rstrip"}[side.fixed]
    return f"{x}.str.{method}({'' if characters.value is None else characters})"


def _pad(call: Call, x: Code, width: Code, side: Code, fill: Code) -> str:
    if x.is_series and width.is_fixed and fill.is_fixed and side.fixed != "both":
        method = "rjust" if side.fixed == "left" else "ljust"
        return f"{x}.str.{method}({width}{'' if fill.value == ' ' else f', {fill}'})"
    return f"pad({x}, {width}{keywords(side=(side, 'left'), fill=(fill, ' '))})"


def _join(call: Call, *parts: Code, separator: Code, missing: Code) -> Code:
    if all(isinstance(part.value, str) for part in (*parts, separator)):
        return literal(separator.value.join(part.value for part in parts))
    simple = [part for part in parts if part.type in ("text", "integer") or part.is_fixed]
    if (
        len(simple) == len(parts)
        and not any(p.is_series for p in parts)
        and separator.is_fixed
        and missing.fixed == "NA"
        and all(p.type == "text" and not p.nullable for p in parts)
    ):
        spaced = f" + {separator} + " if separator.value else " + "
        return Code(spaced.join(map(str, parts)), "text", nullable=False)
    if missing.fixed == "propagate" and separator.is_fixed and any(p.is_series for p in parts):
        spaced = f" + {separator} + " if separator.value else " + "
        return Code(spaced.join(str(as_type(part, "text")) for part in parts), "text")
    texts = ", ".join(str(as_type(p, "text") if p.type == "duration" else p) for p in parts)
    options = keywords(sep=(separator, ""), missing=(missing, "NA"))
    is_known = missing.fixed == "NA" and not any(part.is_series for part in parts)
    return Code(f"paste({texts}{options})", "text", nullable=not is_known)


def _joined(parts: list[Words], separator: Words, missing: Words) -> str:
    between = {part.text for part in parts[1::2]}
    if (
        separator.value == ""
        and len(between) == 1
        and len(parts) % 2
        and isinstance(parts[1].value, str)
    ):
        parts, separator = parts[::2], parts[1]
    names = [
        part.text.removesuffix(" as text") if not part.enclose else str(part) for part in parts
    ]
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
    if len(names) == 1:
        return f"{listed} as text"
    return f"{listed} joined" + ("" if separator.value == "" else f" with {separator}")


def _format_alike(call: Call, x: Code, **options: Code) -> str:
    write = helper("format_alike", _FORMAT, by=True)
    if x.type != "duration":
        return write(call, x, **options)
    unit = {"seconds": "secs", "minutes": "mins"}.get(x.unit or "", x.unit or "days")
    return f"{write(call, as_type(x, 'number'), **options)} + ' {unit}'"


def _title(call: Call, x: Code, style: Code) -> str:
    if style.fixed == "python":
        return f"{x}.str.title()"
    return f"{'title_case' if style.fixed == 'words' else 'headline_case'}({x})"


def _from_r_pattern(call: Call, x: Code, flavour: Code) -> Code:
    if x.shape != "scalar" or not x.is_fixed:
        return Code(f"python_pattern({x}{keywords(flavour=(flavour, 'icu'))})", "text")
    try:
        pattern = python_pattern(x.value, flavour.fixed)
    except ValueError as error:
        raise Unreadable(f"the pattern {x.text} has no form in Python: {error}") from error
    return literal(pattern)


def _from_r_replacement(call: Call, x: Code, cases: Code) -> Code:
    if not isinstance(x.value, str):
        return Code(f"python_replacement({x})", "text")
    return literal(python_replacement(x.value, cases.fixed))


def _method(name: str, type: ColumnType, phrase: str) -> Function:
    plain = "len({x})" if name == "len" else f"{{x}}.{name}()"
    return Function("x:text", f"{{x}}.str.{name}()", type, phrase, "text", plain=plain)


def _helper(name: str, rest: str, phrase: str, family: Family = "text") -> Function:
    return by_helper(name, f"x:text{rest}", "text", phrase, family, scalar=True)


def _formats(name: str, signature: str, phrase: str) -> Function:
    return by_helper(name, signature, "text", phrase, "cast", scalar=True)


# fmt: off
FUNCTIONS = {
    "upper": _method("upper", "text", "{x} in upper case"),
    "lower": _method("lower", "text", "{x} in lower case"),
    "sentence_case": _helper("sentence_case", "", "{x} with a capital first letter"),
    "text_length": _method("len", "integer", "the length of {x}"),
    "title": Function("x:text, style='words'", _title, "text", "{x} in title case", "text"),
    "trim": Function(
        "x:text, side='both', characters=None", _trim, "text", "{x} trimmed", "text"),
    "squish": _helper("squish", "", "{x} without extra spaces"),
    "pad": Function(
        "x:text, width, side='left', fill=' '", _pad, "text", "{x} padded to {width} characters",
        "text", scalar=True),
    "shorten": _helper(
        "shorten", ", width, side='right', ellipsis='...'", "{x} cut to {width} characters",
        "cuts_text"),
    "wrap": _helper("wrap_text", ", width", "{x} wrapped at {width} characters"),
    "repeat_text": _helper("repeat_text", ", times", "{x} repeated {times} times"),
    "reverse_text": Function("x:text", "{x}.str[::-1]", "text", "{x} backwards", "text"),
    "translate": _helper(
        "translate", ", old, new", "{x} with the characters {old} changed to {new}", "substitutes"),
    "to_ascii": _helper("to_ascii", "", "{x} without accents"),
    "escape": Function(
        "x:text", lambda call, x: _regex(x, literal(False)), "text", "{x}", "text", scalar=True),
    "from_r_pattern": Function(
        "x, flavour='icu'", _from_r_pattern, "text", "{x}", "text", scalar=True),
    "from_r_replacement": Function(
        "x, cases=False", _from_r_replacement, "text", "{x}", "text", scalar=True),
    "valid_names": by_helper(
        "make_names", "x:text, unique=False", "text", "{x} as valid names", "text", kind="vector"),
    "unique_names": by_helper(
        "make_unique", "x:text, sep='.'", "text", "{x} made unique", "text", kind="vector"),
    "substring": Function(
        "x:text, start=None, stop=None", _substring, "text", _cut_out, "cuts_text", scalar=True),
    "characters": _helper(
        "characters", ", first, last, from_end=True", "characters {first} to {last} of {x}",
        "cuts_text"),
    "words": _helper(
        "words", ", first, last, sep=' '", "words {first} to {last} of {x}", "cuts_text",
    )._replace(phrase=lambda x, first, last, sep: (
        f"words {first} to {last} of {x}" if first.text != last.text
        else f"the last word of {x}" if first.value == -1 else f"word {first} of {x}")),
    "contains": Function(
        "x:text, pattern:text, regex=True, ignore_case=False, missing=None", _contains, "boolean",
        "{x} contains {pattern}", "tests_text", scalar=True, binding=4),
    "starts_with": Function(
        "x:text, text, missing=None", _affix("startswith"), "boolean", "{x} starts with {text}",
        "tests_text", scalar=True, binding=4),
    "ends_with": Function(
        "x:text, text, missing=None", _affix("endswith"), "boolean", "{x} ends with {text}",
        "tests_text", scalar=True, binding=4),
    "replace_text": Function(
        "x:text, pattern:text, replacement, regex=True, all=True, ignore_case=False, "
        "empty_after_match=True", _replace,
        "text", _replaced, "substitutes", scalar=True),
    "replace_each": _helper(
        "replace_each", ", replacements:whole", "{x} with {replacements} replaced", "substitutes"),
    "extract": _by_pattern(
        "first_match", "group=0, regex=True, ", "text", "the part of {x} that matches {pattern}",
        "cuts_text"),
    "extract_all": _by_pattern(
        "all_matches", "regex=True, ", "list", "the parts of {x} that match {pattern}",
        "cuts_text"),
    "count_matches": _by_pattern(
        "count_matches", "regex=True, ", "integer", "the number of {pattern} in {x}", "text"),
    "match_start": _by_pattern(
        "match_start", "regex=True, ", "integer", "the place of {pattern} in {x}", "text"),
    "match_end": _by_pattern(
        "match_end", "regex=True, ", "integer", "the end of {pattern} in {x}", "text"),
        "split": _by_pattern(
        "split_text", "regex=True, limit=None, drop_last_empty=None, ", "list",
        "{x} split at {pattern}", "cuts_text"),
    "piece": _by_pattern(
        "piece", "index, regex=True, limit=None, drop_last_empty=None, ", "text", _piece_of,
        "cuts_text"),
    "join_text": Function(
        "*parts, separator='', missing='propagate'", _join, "text", _joined, "joins_text",
        scalar=True),
    "sprintf": by_helper(
        "sprintf", "template, *values", "text", "{values} written as {template}", "joins_text",
        scalar=True),
    "format_each": _formats(
        "format_c", "x, width=0, digits=None, style=None, flag='', big_mark=''", "{x} as text"),
    "group_digits": _formats("group_digits", "x, mark", "{x} as text"),
    "format_alike": Function(_FORMAT, _format_alike, "text", "{x} as text", "cast", "window"),
    "format_scaled": _formats(
        "format_scaled", "x, accuracy, scale=1, prefix='', suffix='', big_mark=''", "{x} as text"),
    "label_accuracy": by_helper(
        "label_accuracy", "x, money=False", "number", "the accuracy of {x}", "aggregate",
        kind="aggregate"),
    "byte_length": Function(
        "x:text", "{x}.str.encode('utf-8').str.len().astype('Int64')", "integer",
        "the bytes in {x}", "text"),
    "cased_words": _helper("cased_words", ", separator, case='lower'", "{x} as joined words"),
    "file_name": _helper("basename", "", "the file name in {x}", "cuts_text"),
    "folder_name": _helper("dirname", "", "the folder in {x}", "cuts_text"),
}
# fmt: on
