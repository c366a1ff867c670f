"""`similar`: how the other language says it. The code is parsed and never run."""

from __future__ import annotations

import re
import textwrap

from unwrangle.api.languages import parse, read_unrun
from unwrangle.core import syntax
from unwrangle.core.errors import Refusal
from unwrangle.core.event import Site
from unwrangle.core.source import Language, Source
from unwrangle.core.syntax import Program
from unwrangle.inference.ranking.similar import IdiomIndex, Similar, shipped_index

_OTHER: dict[Language, Language] = {"r": "python", "python": "r"}
_BARE_NAME = re.compile(r"(?:[\w.]+::|(?:pd|np|pandas|DataFrame|Series)\.|\.)*([^\W\d][\w.]*)")
_TEXT = re.compile(r""""[^"]*"|'[^']*'""")
_SPELLINGS: dict[Language, re.Pattern[str]] = {
    "r": re.compile(r"<-|%\S*%|\|>|\$|:=|\w::\w|\b(?:TRUE|FALSE|NULL|NA)\b|\bc\(|\[\s*,|,\s*\]"),
    "python": re.compile(
        r"\b(?:True|False|None|lambda|del|for)\b|\b(?:pd|np)\.|[\])]\.|\.i?loc\b|\[\[[^]]*,"
    ),
}


def similar(code: str, language: Language | None = None, *, count: int = 5) -> Similar:
    """The idioms that are most like a step or a function, in `language` or else the other one.

    Of a pipe or a chain, it takes the last step that changes the table.
    """
    if language not in (None, *_OTHER):
        raise Refusal(f"{language!r} is not a language that unwrangle knows. Name r or python.")
    if count < 1:
        raise Refusal(f"Cannot show {count} idioms. Ask for at least one.")
    code, index = textwrap.dedent(code).strip(), shipped_index()
    written_in = _language_of(code, index) or _OTHER[language or "python"]
    if bare := _BARE_NAME.fullmatch(code):
        # A dot is part of a name in R, as in `na.omit`, but not in `df.dropna`.
        name = bare[1] if index.language_of(bare[1]) else bare[1].rstrip(".").rpartition(".")[2]
        if "." not in bare[1] or index.language_of(name):
            return index.like_function(name, language or _OTHER[written_in], count)
    program = _parse(code, written_in)
    language = language or _OTHER[program.source.language]
    found = [index.like_code(site, read_unrun, language, count) for site in _last_steps(program)]
    if not found:
        raise Refusal(
            "The code holds no step on a table. Give a call such as 'pivot_longer(d, -id)',"
            " or a function's name."
        )
    return max(reversed(found), key=lambda each: each.matches[0].type != "identical_operation")


def _language_of(code: str, index: IdiomIndex) -> Language | None:
    code = _TEXT.sub('""', code)
    for language, spelling in _SPELLINGS.items():
        if spelling.search(code):
            return language
    call = re.search(r"([\w.]+)\s*(?:\(|$)", code)
    if not call:
        return None
    if "." in call[1] and not index.language_of(call[1]):
        return "python"
    # Python calls what it does to a table as a method.
    return index.language_of(call[1]) if call[0] == code else "r"


def _parse(code: str, likeliest: Language) -> Program:
    """Plain calls read alike in both languages, so they need no R."""
    try:
        return parse([Source("code", code, likeliest)])[0]
    except Refusal as refusal:
        try:
            return parse([Source("code", code, _OTHER[likeliest])])[0]
        except Refusal:
            raise refusal from None


def _last_steps(program: Program) -> list[Site]:
    """The stages of the last statement that has any, without the calls in their arguments."""
    if program.source.language == "r":
        from unwrangle.r_support.sites import find_sites
    else:
        from unwrangle.tracer.python.sites import find_sites

    sites = sorted(find_sites(program), key=lambda site: (site.span.end, -site.span.start))
    outermost: list[Site] = []
    for site in reversed(sites):
        if site.statement is sites[-1].statement and not (
            outermost and outermost[-1].span.contains(site.span)
        ):
            outermost.append(site)
    # A tracer passes over a pick that goes nowhere, but here it is the whole question.
    picks = (node for node in program.body.statements[-1:] if isinstance(node, syntax.Index))
    return outermost[::-1] or [Site(node, node.span, node) for node in picks]
