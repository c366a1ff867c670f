"""glue's templates: text with R code in braces."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Name, Node
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Fixed
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.nodes import is_null
from unwrangle.r_support.parse import parse
from unwrangle.r_support.read.functions.entry import FunctionCall


def template_parts(template: str, opening: str = "{", closing: str = "}") -> Iterator[str | Node]:
    """The plain texts and the parsed code, in turn."""
    start, end = re.escape(opening), re.escape(closing)
    quoted = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`"""
    code = rf"(?:{quoted}|{start}(?:{quoted}|.)*?{end}|.)*?"
    for found in re.finditer(
        rf"({start}{start}|{end}{end})|{start}({code}){end}|.", template, re.DOTALL
    ):
        if found[2] is None:
            yield found[0][: len(found[0]) // 2] if found[1] else found[0]
        else:
            yield _parsed(found[2].strip())


def _parsed(code: str) -> Node:
    source = Source("<glue>", code, "r")
    if re.fullmatch(r"[A-Za-z.][\w.]*|`[^`]+`", code):
        return Name(Span(source, 0, len(code)), code.strip("`"))
    try:
        return parse([source])[0].body
    except Refusal as refusal:
        raise Unreadable(f"{code} in a glue template is not R code") from refusal


def read_glue(call: FunctionCall) -> Expression:
    pieces = [dot.read() for dot in call.dots if not dot.name]
    texts = [piece.value for piece in pieces if isinstance(piece, Fixed)]
    if len(texts) < len(pieces):
        raise Unreadable(f"the template of {call.name}() must be written out")
    template = call.text(".sep").join(map(str, texts))
    if "\n" in template:
        first, _, rest = template.partition("\n")
        rest = textwrap.dedent(re.sub(r"(^|\n)[ \t]*$", "", rest))
        template = (f"{first}\n{rest}" if first.strip() else rest).replace("\\\n", "")
    mask = call.mask.with_names({dot.name: dot.read() for dot in call.dots if dot.name})
    missing = None if is_null(call.given.get(".na")) else call.constant(".na")
    parts: list[Expression] = []
    for part in template_parts(template, call.text(".open"), call.text(".close")):
        if not isinstance(part, str):
            value = mask.read(part)
            if missing not in (None, "NA"):
                value = fn.coalesce(fn.to_text(value), Fixed(missing))
            parts.append(value)
        elif parts and isinstance(last := parts[-1], Fixed) and isinstance(last.value, str):
            parts[-1] = Fixed(last.value + part)
        else:
            parts.append(Fixed(part))
    return fn.join_text(*parts, missing="propagate" if missing is None else "NA")
