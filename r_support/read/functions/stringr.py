"""Text: stringr, stringi and glue."""

from __future__ import annotations

import re

from unwrangle.core.syntax import Call, bare, called_name
from unwrangle.plan.expression import Expression, Fixed, Items
from unwrangle.r_support.read.arguments import MISSING
from unwrangle.r_support.read.functions.entry import Entry, FunctionCall, apply, from_zero, same_as
from unwrangle.r_support.read.functions.glue import read_glue
from unwrangle.r_support.read.functions.text import (
    SIDES,
    paste_reader,
    python_pattern,
    python_replacement,
    substring_reader,
    with_pattern,
)

_BY_WORD = ("str_count", "str_extract", "str_extract_all")
_CASE_CHANGES = {"toupper": "U", "str_to_upper": "U", "tolower": "L", "str_to_lower": "L"}
_MODIFIERS = "pattern, ignore_case=FALSE, multiline=FALSE, dotall=FALSE, comments=FALSE"


def _stringr_pattern(call: FunctionCall, parameter: str = "pattern") -> dict[str, object]:
    passed = call.passed(parameter) if parameter in call.given else None
    node = bare(passed.node) if passed else None
    kind = called_name(node) if node else None
    if kind == "boundary" and node and "word" in node.span.text and call.name in _BY_WORD:
        return {
            "pattern": Fixed(r"\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*"),
            "regex": True,
            "case": False,
        }
    if not passed or not isinstance(node, Call) or kind not in ("fixed", "coll", "regex"):
        return {"pattern": python_pattern(call.value(parameter)), "regex": True, "case": False}
    arguments = [(argument, passed.mask) for argument in node.arguments]
    inner = FunctionCall(str(kind), _MODIFIERS, arguments, passed.mask)
    pattern = inner.value("pattern")
    if kind == "regex":
        pattern = python_pattern(pattern)
        letters = {"multiline": "m", "dotall": "s", "comments": "x"}
        if flags := "".join(flag for name, flag in letters.items() if inner.constant(name)):
            pattern = apply("join_text", Fixed(f"(?{flags})"), pattern)
    return {"pattern": pattern, "regex": kind == "regex", "case": inner.value("ignore_case")}


def _stringr(more: str, template: str) -> Entry:
    def read(call: FunctionCall) -> Expression:
        negates = "negate" in call.given and call.constant("negate")
        form = template.replace("contains", "not contains") if negates else template
        return call.build(with_pattern(form), **_stringr_pattern(call))

    return Entry(f"string, pattern{more}", read)


def _edge(function: str, anchored: str) -> Entry:
    def read(call: FunctionCall) -> Expression:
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
    def read(call: FunctionCall) -> Expression:
        if "replacement" not in call.given:
            mapping = call.value("pattern")
            if not isinstance(mapping, Items):
                return call.build("replace_each(string, pattern)")
            result = call.value("string")
            for key, new in zip(mapping.keys, mapping.items, strict=True):
                result = apply(
                    "replace_text", result, python_pattern(key or MISSING), python_replacement(new)
                )
            return result
        parts, new = _stringr_pattern(call), call.value("replacement")
        if case := _CASE_CHANGES.get(call.written("replacement").span.text):
            template = with_pattern("replace_text(string, PATTERN, new, all=everywhere)")
            return call.build(template, **parts, new=rf"\{case}\g<0>", everywhere=everywhere)
        template = with_pattern("replace_text(string, PATTERN, new, all=everywhere)")
        new = python_replacement(new) if parts["regex"] else new
        return call.build(template, **parts, new=new, everywhere=everywhere)

    return Entry("string, pattern, replacement", read)


def _str_split(call: FunctionCall) -> Expression:
    most = call.constant("n")
    as_matrix = call.name == "str_split_fixed" or call.constant("simplify")
    template = with_pattern(
        f"{'split_columns' if as_matrix else 'split'}(string, PATTERN, limit=limit, "
        "missing_item=True)"
    )
    limit = None if most in (None, float("inf")) else call.integer("n") - 1
    return call.build(template, **_stringr_pattern(call), limit=limit)


def _str_split_i(call: FunctionCall) -> Expression:
    template = with_pattern("piece(string, PATTERN, index)")
    return call.build(template, **_stringr_pattern(call), index=from_zero(call.value("i")))


def _str_like(call: FunctionCall) -> Expression:
    wild = {"%": ".*", "_": "."}
    pattern = "".join(wild.get(c) or re.escape(c) for c in call.text("pattern"))
    case = call.name == "str_ilike"
    return apply("contains", call.value("string"), Fixed(f"^{pattern}$"), ignore_case=case)


def _word(call: FunctionCall) -> Expression:
    last = call.value("end" if call.has_value("end") else "start")
    separator = _stringr_pattern(call, "sep") if call.has_value("sep") else {}
    pattern = separator.get("pattern", Fixed(" "))
    assert isinstance(pattern, Expression)
    sep = pattern if separator.get("regex", True) else apply("escape", pattern)
    return call.build("words(string, start, last, sep=sep)", last=last, sep=sep)


_GLUE = Entry("..., .sep='', .open='{', .close='}', .na='NA'", read_glue)


_FLATTEN = "collapse(string, collapse, missing='propagate', skip_missing=na_rm, last=last)"


_LOCALE = "string, !locale"

# fmt: off
PACKAGES = {
    "stringr": {
        "str_to_upper": Entry(_LOCALE, "upper(string)"),
        "str_to_lower": Entry(_LOCALE, "lower(string)"),
        "str_to_title": Entry(_LOCALE, "title(string)"),
        "str_to_sentence": Entry(_LOCALE, "sentence_case(string)"),
        **same_as("text_length(string)", "string", "str_length str_width"),
        "str_to_snake": Entry("string", "cased_words(string, '_')"),
        "str_to_kebab": Entry("string", "cased_words(string, '-')"),
        "str_to_camel": Entry("string", "cased_words(string, '', case='camel')"),
        "str_rank": Entry("x", "rank(x, collation='locale')"),
        "str_trim": Entry("string, side='both'", lambda call: call.build(
            "trim(string, side=side)", side=call.match_arg("side", SIDES))),
        "str_squish": Entry("string", "squish(string)"),
        "str_pad": Entry("string, width, side='left', pad=' '", lambda call: call.build(
            "pad(string, width, side=side, fill=pad)", side=call.match_arg("side", SIDES))),
        "str_trunc": Entry(
            "string, width, side='right', ellipsis='...'",
            "shorten(string, width, side=side, ellipsis=ellipsis)"),
        "str_wrap": Entry("string, width=80", "wrap(string, width)"),
        "str_dup": Entry("string, times", "repeat_text(string, times)"),
        "str_sub": Entry(
            "string, start=1, end=-1", substring_reader("string", "start", "end", True)),
        "word": Entry("string, start=1, end=NULL, sep=NULL", _word),
        "str_c": Entry("..., sep='', collapse=NULL", paste_reader("propagate")),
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
        "str_which": _stringr(", negate=FALSE", "which(contains(string, PATTERN))"),
        "str_subset": _stringr(
            ", negate=FALSE", "pick(string, which(contains(string, PATTERN)))"),
        "str_extract": _stringr(", group=0", "extract(string, PATTERN, group=group)"),
        "str_extract_all": _stringr("", "extract_all(string, PATTERN, missing_item=True)"),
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
    "snakecase": {"to_snake_case": Entry("string", "cased_words(string, '_')")},
    "glue": {
        "glue": _GLUE,
        "glue_collapse": Entry(
            "x, sep='', !width, last=NULL", "collapse(x, sep, missing='propagate', last=last)"),
    },
}
# fmt: on
