"""Text in base R, and numbers written as text."""

from __future__ import annotations

import re
from collections.abc import Callable

from unwrangle.core.syntax import Call, bare, called_name
from unwrangle.plan.expression import Expression, Fixed
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.arguments import NULL
from unwrangle.r_support.read.functions.entry import Entry, FunctionCall, Passed, apply, same_as

_DIALECT = re.compile(
    r"\[.*[][\\&~|:].*\]|\[:|\\[^\WdDwWsSbBnrt1-9]|\\[<>]|\(\?<[A-Za-z]|\n", re.DOTALL
)
SIDES = {side: side for side in ("both", "left", "right")}


def python_pattern(pattern: Expression, flavour: str = "icu") -> Expression:
    """An R pattern in Python's syntax. The flavour is `icu` (stringr), `tre` (base R) or `pcre`."""
    if isinstance(pattern, Fixed) and not _DIALECT.search(text := str(pattern.value)):
        # In PCRE, classes such as \w know only ASCII.
        is_ascii_only = flavour == "pcre" and re.search(r"\\[A-Za-z]|\(\?", text)
        if not is_ascii_only:
            return pattern
    return apply("from_r_pattern", pattern, flavour=flavour)


def python_replacement(new: Expression, cases: bool = False) -> Expression:
    if isinstance(new, Fixed) and "\\" not in str(new.value):
        return new
    return apply("from_r_replacement", new, cases=cases)


def base_pattern(call: FunctionCall, parameter: str = "pattern") -> dict[str, object]:
    pattern, case = (
        call.value(parameter),
        call.value("ignore.case") if "ignore.case" in call.defaults else False,
    )
    if call.constant("fixed"):
        return {"pattern": pattern, "regex": False, "case": False}
    flavour = "pcre" if call.constant("perl") else "tre"
    return {"pattern": python_pattern(pattern, flavour), "regex": True, "case": case}


def with_pattern(template: str) -> str:
    """In these templates, `PATTERN` is the pattern with the options that say how to read it."""
    head, _, tail = template.partition("PATTERN")
    rest, _, ending = tail.partition(")")
    return f"{head}pattern{rest}, regex=regex, ignore_case=case){ending}"


def _substitute(everywhere: bool) -> Entry:
    def read(call: FunctionCall) -> Expression:
        parts, new = base_pattern(call), call.value("replacement")
        template = with_pattern(
            "replace_text(x, PATTERN, new, all=everywhere, empty_after_match=False)"
        )
        new = python_replacement(new, call.flag("perl")) if parts["regex"] else new
        return call.build(template, **parts, new=new, everywhere=everywhere)

    return Entry(f"pattern, replacement, x, {_BASE_OPTIONS}", read)


def _grepl(call: FunctionCall) -> Expression:
    return call.build(with_pattern("contains(x, PATTERN, missing=False)"), **base_pattern(call))


def _grep(call: FunctionCall) -> Expression:
    test = _grepl(call)
    if call.constant("invert"):
        test = call.build("not test and not is_missing(x)", test=test)
    return call.build("pick(x, test)" if call.constant("value") else "which(test)", test=test)


def _regexpr(call: FunctionCall) -> Expression:
    start = call.build(with_pattern("match_start(text, PATTERN)"), **base_pattern(call))
    return call.build("if_else(is_missing(text), None, coalesce(start, -1))", start=start)


def _regmatches(call: FunctionCall) -> Expression:
    node = bare(call.passed("m").node)
    kind = called_name(node)
    if not isinstance(node, Call) or kind not in ("regexpr", "gregexpr"):
        raise Unreadable("regmatches() is supported with regexpr() or gregexpr() written inside it")
    arguments = [(argument, call.mask) for argument in node.arguments]
    inner = FunctionCall(kind, f"pattern, text, {_BASE_OPTIONS}", arguments, call.mask)
    if kind == "regexpr":
        return call.build(with_pattern("drop_missing(extract(x, PATTERN))"), **base_pattern(inner))
    # A missing text has no matches.
    text = call.build("coalesce(x, '')")
    return call.build(with_pattern("extract_all(x, PATTERN)"), **base_pattern(inner), x=text)


def _strsplit(call: FunctionCall) -> Expression:
    template = with_pattern("split(x, PATTERN, drop_last_empty=True, missing_item=True)")
    return call.build(template, **base_pattern(call, "split"))


def substring_reader(
    x: str, first: str, last: str, from_end: bool
) -> Callable[[FunctionCall], Expression]:
    def read(call: FunctionCall) -> Expression:
        text, start, end = map(call.value, (x, first, last))
        if isinstance(start, Fixed) and isinstance(start.value, int | float):
            begin = (
                int(start.value) if start.value < 0 and from_end else max(int(start.value) - 1, 0)
            )
            if end == apply("text_length", text) or end == Fixed(-1 if from_end else 1e6):
                return apply("substring", text, start=begin)
            if isinstance(end, Fixed) and isinstance(end.value, int | float):
                stop = int(end.value) + 1 if end.value < 0 and from_end else max(int(end.value), 0)
                return apply("substring", text, start=begin, stop=stop)
        return apply("characters", text, start, end, from_end=from_end)

    return read


def paste_reader(missing: str) -> Callable[[FunctionCall], Expression]:
    def read(call: FunctionCall) -> Expression:
        parts = [part for part in map(Passed.read, call.dots) if part != NULL]
        separator = call.value("sep") if "sep" in call.defaults else Fixed("")
        joined = apply("join_text", *parts, separator=separator, missing=missing)
        if not call.has_value("collapse"):
            return joined
        whole = parts[0] if len(parts) == 1 else joined
        return apply("collapse", whole, call.value("collapse"), missing=missing)

    return read


def _format(call: FunctionCall) -> Expression:
    template = call.value("format")
    if call.has_value("format") and not (
        isinstance(template, Fixed) and isinstance(template.value, bool)
    ):
        return call.build(
            "format_date(in_zone(x, tz), format)"
            if call.has_value("tz")
            else "format_date(x, format)"
        )
    return call.build(
        "format_alike(x, digits=digits, nsmall=nsmall, width=width, big_mark=big_mark, "
        "scientific=scientific, trim=trim, justify=side)",
        side=call.match_arg("justify", {name: name for name in ("left", "right", "none")}),
    )


def _as_character(call: FunctionCall) -> Expression:
    return call.build("format_date(x, format)" if call.has_value("format") else "to_text(x)")


def _sprintf(call: FunctionCall) -> Expression:
    return apply("sprintf", call.value("fmt"), *map(Passed.read, call.dots))


def _iconv(call: FunctionCall) -> Expression:
    source, target = (call.text(end).upper().replace("-", "") for end in ("from", "to"))
    if source not in ("", "UTF8") or target not in ("", "UTF8", "ASCII", "ASCII//TRANSLIT"):
        raise Unreadable("iconv() is supported from UTF-8 to UTF-8 or ASCII")
    if target != "ASCII":
        return call.build("to_ascii(x)" if "//" in target else "x")
    return call.build(r"replace_text(x, '[^\\x00-\\x7f]', sub)")


def _trimws(call: FunctionCall) -> Expression:
    side = call.match_arg("which", SIDES)
    if not call.has_value("whitespace"):
        return call.build("trim(x, side=side, characters=' \\t\\r\\n')", side=side)
    ends = {"left": "^(?:{0})+", "right": "(?:{0})+$", "both": "^(?:{0})+|(?:{0})+$"}
    pattern = python_pattern(Fixed(ends[side].format(call.constant("whitespace"))), "pcre")
    return call.build("replace_text(x, pattern, '')", pattern=pattern)


def _label(scale: float, prefix: str, suffix: str, big_mark: str) -> Entry:
    def read(call: FunctionCall) -> Expression:
        own = f"label_accuracy(x * scale, money={prefix == '$'})"
        return call.build(
            f"format_scaled(x, {'accuracy' if call.has_value('accuracy') else own}, scale=scale, "
            "prefix=prefix, suffix=suffix, big_mark=big_mark)"
        )

    marks = f"prefix='{prefix}', suffix='{suffix}', big.mark='{big_mark}'"
    return Entry(f"x, accuracy=NULL, scale={scale}, {marks}", read)


_BASE_OPTIONS = "ignore.case=FALSE, perl=FALSE, fixed=FALSE, useBytes=FALSE"

# fmt: off
PACKAGES = {
    "base": {
        "as.character": Entry("x, format=NULL", _as_character),
        "toupper": Entry("x", "upper(x)"),
        "tolower": Entry("x", "lower(x)"),
        "casefold": Entry("x, upper=FALSE", lambda call: call.build(
            "upper(x)" if call.constant("upper") else "lower(x)")),
        "toTitleCase": Entry("text", "title(text, style='headline')"),
        "nchar": Entry("x, type='chars'", lambda call: call.build(
            call.match_arg("type", {"chars": "text_length(x)", "bytes": "byte_length(x)"}))),
        "nzchar": Entry("x", "coalesce(not_equal(x, ''), True)"),
        "trimws": Entry("x, which='both', whitespace=NULL", _trimws),
        "substr": Entry("x, start, stop", substring_reader("x", "start", "stop", False)),
        "substring": Entry(
            "text, first, last=1000000", substring_reader("text", "first", "last", False)),
        "strtrim": Entry("x, width", "characters(x, 1, width)"),
        "startsWith": Entry("x, prefix", "starts_with(x, prefix)"),
        "endsWith": Entry("x, suffix", "ends_with(x, suffix)"),
        "paste": Entry("..., sep=' ', collapse=NULL", paste_reader("NA")),
        "paste0": Entry("..., collapse=NULL", paste_reader("NA")),
        "toString": Entry("x, collapse=', '", "collapse(x, collapse)"),
        "file.path": Entry("..., fsep='/'", "join_text(*dots, separator=fsep, missing='NA')"),
        "basename": Entry("path", "file_name(path)"),
        "dirname": Entry("path", "folder_name(path)"),
        "file_ext": Entry("x", r"coalesce(extract(x, '\\.([A-Za-z0-9]+)$', group=1), '')"),
        "file_path_sans_ext": Entry("x", r"replace_text(x, '([^.]+)\\.[A-Za-z0-9]+$', '\\1')"),
        "grepl": Entry(f"pattern, x, {_BASE_OPTIONS}", _grepl),
        "grep": Entry(
            "pattern, x, ignore.case=FALSE, perl=FALSE, value=FALSE, fixed=FALSE, useBytes=FALSE, "
            "invert=FALSE", _grep),
        "sub": _substitute(False),
        "gsub": _substitute(True),
        "regexpr": Entry(f"pattern, text, {_BASE_OPTIONS}", _regexpr),
        "regmatches": Entry("x, m", _regmatches),
        "strsplit": Entry("x, split, fixed=FALSE, perl=FALSE", _strsplit),
        "chartr": Entry("old, new, x", "translate(x, old, new)"),
        "strrep": Entry("x, times", "repeat_text(x, times)"),
        "make.names": Entry("names, unique=FALSE", "valid_names(names, unique=unique)"),
        "make.unique": Entry("names, sep='.'", "unique_names(names, sep=sep)"),
        **same_as("x", "x", "enc2utf8 enc2native"),
        "iconv": Entry("x, from='', to='', sub=NULL", _iconv),
        "sprintf": Entry("fmt, ...", _sprintf),
        "format": Entry(
            "x, format=NULL, trim=FALSE, digits=7, nsmall=0, justify='left', width=0, "
            "scientific=NULL, big.mark='', tz=NULL", _format),
        "formatC": Entry(
            "x, width=0, digits=NULL, format=NULL, flag='', !mode, big.mark=''",
            "format_each(x, width=width, digits=digits, style=format, flag=flag, "
            "big_mark=big_mark)"),
        "prettyNum": Entry("x, big.mark=''", "group_digits(x, big_mark)"),
    },
    "scales": {
        "percent": _label(100, "", "%", " "),
        "comma": _label(1, "", "", ","),
        "number": _label(1, "", "", " "),
        "dollar": _label(1, "$", "", ","),
    },
}
# fmt: on
