"""Text: base R, stringr, glue, and numbers written as text."""

from __future__ import annotations

import re
from collections.abc import Callable

from unwrangle.core.expression import Expression, Fixed, Items
from unwrangle.core.scope import Unreadable
from unwrangle.core.syntax import Call, bare, called_name
from unwrangle.r_support.read.functions.entry import (
    MISSING,
    NULL,
    Entry,
    Reading,
    apply,
    from_zero,
    same_as,
)
from unwrangle.r_support.read.functions.glue import read_glue

_DIALECT = re.compile(r"\[.*[][\\&~|:].*\]|\[:|\\[pPQhz<>]|\(\?<[A-Za-z]|\n", re.DOTALL)
_MODIFIERS = "pattern, ignore_case=FALSE, multiline=FALSE, dotall=FALSE, comments=FALSE"
_SIDES = {side: side for side in ("both", "left", "right")}


def python_pattern(pattern: Expression, flavour: str = "icu") -> Expression:
    """An R pattern in Python's syntax. The flavour is `icu` (stringr), `tre` (base R) or `pcre`."""
    if isinstance(pattern, Fixed) and not _DIALECT.search(str(pattern.value)):
        return pattern
    return apply("from_r_pattern", pattern, flavour=flavour)


def _replacement(new: Expression) -> Expression:
    if isinstance(new, Fixed) and "\\" not in str(new.value):
        return new
    return apply("from_r_replacement", new)


def _stringr_pattern(call: Reading) -> dict[str, object]:
    passed = call.given.get("pattern")
    node = bare(passed.node) if passed else None
    kind = called_name(node) if node else None
    if not passed or not isinstance(node, Call) or kind not in ("fixed", "coll", "regex"):
        return {"pattern": python_pattern(call.value("pattern")), "regex": True, "case": False}
    arguments = [(argument, passed.mask) for argument in node.arguments]
    inner = Reading.of(str(kind), _MODIFIERS, arguments, passed.mask, call.reader)
    pattern = inner.value("pattern")
    if kind == "regex":
        pattern = python_pattern(pattern)
        letters = {"multiline": "m", "dotall": "s", "comments": "x"}
        if flags := "".join(flag for name, flag in letters.items() if inner.constant(name)):
            pattern = apply("join_text", Fixed(f"(?{flags})"), pattern)
    return {"pattern": pattern, "regex": kind == "regex", "case": inner.value("ignore_case")}


def _base_pattern(call: Reading, parameter: str = "pattern") -> dict[str, object]:
    pattern, case = (
        call.value(parameter),
        call.value("ignore.case") if "ignore.case" in call.defaults else False,
    )
    if call.constant("fixed"):
        return {"pattern": pattern, "regex": False, "case": False}
    flavour = "pcre" if call.constant("perl") else "tre"
    return {"pattern": python_pattern(pattern, flavour), "regex": True, "case": case}


def _filled(template: str) -> str:
    """In these templates, `PATTERN` is the pattern with the options that say how to read it."""
    head, _, tail = template.partition("PATTERN")
    rest, _, ending = tail.partition(")")
    return f"{head}pattern{rest}, regex=regex, ignore_case=case){ending}"


def _stringr(more: str, template: str) -> Entry:
    def read(call: Reading) -> Expression:
        result = call.build(_filled(template), **_stringr_pattern(call))
        return (
            apply("not", result) if "negate" in call.given and call.constant("negate") else result
        )

    return Entry(f"string, pattern{more}", read)


def _edge(function: str, anchored: str) -> Entry:
    def read(call: Reading) -> Expression:
        parts = _stringr_pattern(call)
        pattern = parts["pattern"]
        assert isinstance(pattern, Expression)
        is_plain = isinstance(pattern, Fixed) and re.fullmatch(r"[\w ,@#/:-]*", str(pattern.value))
        if (is_plain or not parts["regex"]) and parts["case"] in (False, Fixed(False)):
            result = apply(function, call.value("string"), pattern)
        else:
            before, after = map(Fixed, anchored.split("{}"))
            whole = apply(
                "join_text", before, pattern if parts["regex"] else apply("escape", pattern), after
            )
            result = apply("contains", call.value("string"), whole, ignore_case=parts["case"])
        return apply("not", result) if call.constant("negate") else result

    return Entry("string, pattern, negate=FALSE", read)


def _str_replace(everywhere: bool) -> Entry:
    def read(call: Reading) -> Expression:
        if "replacement" not in call.given:
            mapping = call.value("pattern")
            if not isinstance(mapping, Items):
                return call.build("replace_each(string, pattern)")
            result = call.value("string")
            for key, new in zip(mapping.keys, mapping.items, strict=True):
                result = apply(
                    "replace_text", result, python_pattern(key or MISSING), _replacement(new)
                )
            return result
        parts, new = _stringr_pattern(call), call.value("replacement")
        template = _filled("replace_text(string, PATTERN, new, all=everywhere)")
        new = _replacement(new) if parts["regex"] else new
        return call.build(template, **parts, new=new, everywhere=everywhere)

    return Entry("string, pattern, replacement", read)


def _substitute(everywhere: bool) -> Entry:
    def read(call: Reading) -> Expression:
        parts, new = _base_pattern(call), call.value("replacement")
        template = _filled("replace_text(x, PATTERN, new, all=everywhere, empty_after_match=False)")
        new = _replacement(new) if parts["regex"] else new
        return call.build(template, **parts, new=new, everywhere=everywhere)

    return Entry(f"pattern, replacement, x, {_BASE_OPTIONS}", read)


def _grepl(call: Reading) -> Expression:
    return call.build(_filled("contains(x, PATTERN, missing=False)"), **_base_pattern(call))


def _grep(call: Reading) -> Expression:
    test = _grepl(call)
    if call.constant("invert"):
        test = call.build("not test and not is_missing(x)", test=test)
    return call.build("pick(x, test)" if call.constant("value") else "which(test)", test=test)


def _regexpr(call: Reading) -> Expression:
    start = call.build(_filled("match_start(text, PATTERN)"), **_base_pattern(call))
    return call.build("if_else(is_missing(text), None, coalesce(start, -1))", start=start)


def _regmatches(call: Reading) -> Expression:
    node = bare(call.passed("m").node)
    kind = called_name(node)
    if not isinstance(node, Call) or kind not in ("regexpr", "gregexpr"):
        raise Unreadable("regmatches() is supported with regexpr() or gregexpr() written inside it")
    arguments = [(argument, call.mask) for argument in node.arguments]
    inner = Reading.of(kind, f"pattern, text, {_BASE_OPTIONS}", arguments, call.mask, call.reader)
    template = (
        "drop_missing(extract(x, PATTERN))" if kind == "regexpr" else "extract_all(x, PATTERN)"
    )
    return call.build(_filled(template), **_base_pattern(inner))


def _strsplit(call: Reading) -> Expression:
    template = _filled("split(x, PATTERN, drop_last_empty=True)")
    return call.build(template, **_base_pattern(call, "split"))


def _str_split(call: Reading) -> Expression:
    most = call.constant("n")
    as_matrix = call.function == "str_split_fixed" or call.constant("simplify")
    template = _filled(f"{'split_columns' if as_matrix else 'split'}(string, PATTERN, limit=limit)")
    limit = None if most in (None, float("inf")) else int(most) - 1
    return call.build(template, **_stringr_pattern(call), limit=limit)


def _str_split_i(call: Reading) -> Expression:
    template = _filled("piece(string, PATTERN, index)")
    return call.build(template, **_stringr_pattern(call), index=from_zero(call.value("i")))


def _substring(x: str, first: str, last: str, from_end: bool) -> Callable[[Reading], Expression]:
    def read(call: Reading) -> Expression:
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


def _paste(missing: str) -> Callable[[Reading], Expression]:
    def read(call: Reading) -> Expression:
        parts = [part for part in map(call.read, call.dots) if part != NULL]
        separator = call.value("sep") if "sep" in call.defaults else Fixed("")
        joined = apply("join_text", *parts, separator=separator, missing=missing)
        if not call.has("collapse"):
            return joined
        whole = parts[0] if len(parts) == 1 else joined
        return apply("collapse", whole, call.value("collapse"), missing=missing)

    return read


def _format(call: Reading) -> Expression:
    template = call.value("format")
    if call.has("format") and not (
        isinstance(template, Fixed) and isinstance(template.value, bool)
    ):
        return call.build(
            "format_date(in_zone(x, tz), format)" if call.has("tz") else "format_date(x, format)"
        )
    return call.build(
        "format_alike(x, digits=digits, nsmall=nsmall, width=width, big_mark=big_mark, "
        "scientific=scientific, trim=trim, justify=side)",
        side=call.choice("justify", {name: name for name in ("left", "right", "none")}),
    )


def _as_character(call: Reading) -> Expression:
    return call.build("format_date(x, format)" if call.has("format") else "to_text(x)")


def _sprintf(call: Reading) -> Expression:
    return apply("sprintf", call.value("fmt"), *map(call.read, call.dots))


def _trimws(call: Reading) -> Expression:
    side = call.choice("which", _SIDES)
    if not call.has("whitespace"):
        return call.build("trim(x, side=side, characters=' \\t\\r\\n')", side=side)
    ends = {"left": "^(?:{0})+", "right": "(?:{0})+$", "both": "^(?:{0})+|(?:{0})+$"}
    pattern = python_pattern(Fixed(ends[side].format(call.constant("whitespace"))), "pcre")
    return call.build("replace_text(x, pattern, '')", pattern=pattern)


def _str_like(call: Reading) -> Expression:
    wild = {"%": ".*", "_": "."}
    pattern = "".join(wild.get(c) or re.escape(c) for c in call.constant("pattern"))
    case = call.function == "str_ilike"
    return apply("contains", call.value("string"), Fixed(f"^{pattern}$"), ignore_case=case)


def _word(call: Reading) -> Expression:
    last = call.value("end" if call.has("end") else "start")
    separator = (
        _stringr_pattern(call._replace(given={"pattern": call.given["sep"]}))
        if call.has("sep")
        else {}
    )
    pattern = separator.get("pattern", Fixed(" "))
    assert isinstance(pattern, Expression)
    sep = pattern if separator.get("regex", True) else apply("escape", pattern)
    return call.build("words(string, start, last, sep=sep)", last=last, sep=sep)


def _label(scale: float, prefix: str, suffix: str, big_mark: str) -> Entry:
    return Entry(
        f"x, accuracy, scale={scale}, prefix='{prefix}', suffix='{suffix}', big.mark='{big_mark}'",
        "format_scaled(x, accuracy, scale=scale, prefix=prefix, suffix=suffix, big_mark=big_mark)",
    )


_BASE_OPTIONS = "ignore.case=FALSE, perl=FALSE, fixed=FALSE, useBytes=FALSE"
_GLUE = Entry("..., .sep='', .open='{', .close='}', .na='NA'", read_glue)
_FLATTEN = "collapse(string, collapse, missing='propagate', skip_missing=na_rm, last=last)"
_LOCALE = "string, locale='en'"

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
            call.choice("type", {"chars": "text_length(x)"}))),
        "nzchar": Entry("x", "coalesce(not_equal(x, ''), True)"),
        "trimws": Entry("x, which='both', whitespace=NULL", _trimws),
        "substr": Entry("x, start, stop", _substring("x", "start", "stop", False)),
        "substring": Entry("text, first, last=1000000", _substring("text", "first", "last", False)),
        "strtrim": Entry("x, width", "characters(x, 1, width)"),
        "startsWith": Entry("x, prefix", "starts_with(x, prefix)"),
        "endsWith": Entry("x, suffix", "ends_with(x, suffix)"),
        "paste": Entry("..., sep=' ', collapse=NULL", _paste("NA")),
        "paste0": Entry("..., collapse=NULL", _paste("NA")),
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
    "stringr": {
        "str_to_upper": Entry(_LOCALE, "upper(string)"),
        "str_to_lower": Entry(_LOCALE, "lower(string)"),
        "str_to_title": Entry(_LOCALE, "title(string)"),
        "str_to_sentence": Entry(_LOCALE, "sentence_case(string)"),
        **same_as("text_length(string)", "string", "str_length str_width"),
        "str_trim": Entry("string, side='both'", lambda call: call.build(
            "trim(string, side=side)", side=call.choice("side", _SIDES))),
        "str_squish": Entry("string", "squish(string)"),
        "str_pad": Entry("string, width, side='left', pad=' '", lambda call: call.build(
            "pad(string, width, side=side, fill=pad)", side=call.choice("side", _SIDES))),
        "str_trunc": Entry(
            "string, width, side='right', ellipsis='...'",
            "shorten(string, width, side=side, ellipsis=ellipsis)"),
        "str_wrap": Entry("string, width=80", "wrap(string, width)"),
        "str_dup": Entry("string, times", "repeat_text(string, times)"),
        "str_sub": Entry("string, start=1, end=-1", _substring("string", "start", "end", True)),
        "word": Entry("string, start=1, end=NULL, sep=NULL", _word),
        "str_c": Entry("..., sep='', collapse=NULL", _paste("propagate")),
        "str_flatten": Entry("string, collapse='', last=NULL, na.rm=FALSE", _FLATTEN),
        "str_flatten_comma": Entry("string, last=NULL, na.rm=FALSE, collapse=', '", _FLATTEN),
        "str_glue": _GLUE,
        "str_replace_na": Entry(
            "string, replacement='NA'", "coalesce(to_text(string), replacement)"),
        "str_detect": _stringr(", negate=FALSE", "contains(string, PATTERN)"),
        "str_starts": _edge("starts_with", "^(?:{})"),
        "str_ends": _edge("ends_with", "(?:{})$"),
        "str_like": Entry("string, pattern", _str_like),
        "str_ilike": Entry("string, pattern", _str_like),
        "str_count": _stringr("=''", "count_matches(string, PATTERN)"),
        "str_which": _stringr("", "which(contains(string, PATTERN))"),
        "str_subset": _stringr("", "pick(string, which(contains(string, PATTERN)))"),
        "str_extract": _stringr(", group=0", "extract(string, PATTERN, group=group)"),
        "str_extract_all": _stringr("", "extract_all(string, PATTERN)"),
        "str_match": _stringr("", "match_groups(string, PATTERN)"),
        "str_locate": _stringr("", "match_places(string, PATTERN)"),
        "str_replace": _str_replace(False),
        "str_replace_all": _str_replace(True),
        "str_remove": _stringr("", "replace_text(string, PATTERN, '', all=False)"),
        "str_remove_all": _stringr("", "replace_text(string, PATTERN, '')"),
        "str_split": Entry("string, pattern, n=NULL, simplify=FALSE", _str_split),
        "str_split_fixed": Entry("string, pattern, n", _str_split),
        "str_split_i": Entry("string, pattern, i", _str_split_i),
        "str_split_1": _stringr("", "flatten(split(string, PATTERN))"),
        "str_escape": Entry(
            "string", r"replace_text(string, '([.^$\\\\|*+?{}\\[\\]()])', '\\\\\\1')"),
        "str_sort": Entry(
            "x, decreasing=FALSE",
            "sort(x, descending=decreasing, collation='locale', missing='last')"),
        "str_order": Entry("x, decreasing=FALSE", "order(x, descending=decreasing)"),
        "str_unique": Entry("string", "unique(string)"),
        "str_equal": Entry("x, y, !locale, ignore_case=FALSE", lambda call: call.build(
            "equal(lower(x), lower(y))" if call.constant("ignore_case") else "equal(x, y)")),
    },
    "stringi": {
        "stri_reverse": Entry("str", "reverse_text(str)"),
        "stri_trans_general": Entry("str, id", lambda call: call.build(
            call.choice("id", dict.fromkeys(("Latin-ASCII", "latin-ascii"), "to_ascii(str)")))),
    },
    "glue": {
        "glue": _GLUE,
        "glue_collapse": Entry(
            "x, sep='', !width, last=NULL", "collapse(x, sep, missing='propagate', last=last)"),
    },
    "scales": {
        "percent": _label(100, "", "%", " "),
        "comma": _label(1, "", "", ","),
        "number": _label(1, "", "", " "),
        "dollar": _label(1, "$", "", ","),
    },
}
# fmt: on
