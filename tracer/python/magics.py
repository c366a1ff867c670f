"""Where IPython's additions to Python stand in a cell: magics, shell lines, help and prompts.

IPython's own transformer moves code about, so it cannot say where a step is. The worker holds this
reading against IPython's (worker/reading.py).
"""

from __future__ import annotations

import re
from typing import NamedTuple

from unwrangle.core.edit import Edit, apply_edits
from unwrangle.core.source import Source
from unwrangle.tracer.documents.options import option_lines
from unwrangle.tracer.python.tokens import BRACKETS, LINE_ENDS, TOKEN

# These run the rest of the cell as ordinary code, so its steps can be traced.
_WRAPPING = re.compile(r"%%(time|capture|prun)\b")
_ESCAPED = re.compile(
    r"""(?P<timed>%time[ \t]+)(?=\S)
      | (?:(?P<target>[\w.(\[][\w.,\[\]()'" \t*]*?)[ \t]*=[ \t]*)?
        (?P<command>(?:!|%[ ]*(?=[A-Za-z]))(?:\\\r?\n|[^\r\n])*)
      | (?P<help>\?[^\r\n]*|[\w.*%]+\?\??(?=[ \t]*(?:[\r\n]|\Z)))
      | (?P<bare>(?:pip|conda|cd|ls|cat|mkdir)[ \t]+[\w~/"'.$-][^\r\n=(]*(?:==[^\r\n]*)?
                |ls|pwd)(?=[ \t]*(?:[\r\n]|\Z))""",
    re.VERBOSE,
)
_PROMPT = re.compile(r"^[ \t]*(?:>>>|\.\.\.:?|In \[\d+\]:)(?: |(?=\r?$))", re.MULTILINE)
_INDENT = re.compile(r"[ \t\f]*")


class Magic(NamedTuple):
    start: int
    end: int
    command: str
    """As written from its `!` or `%` on, or empty for help. `%time` is without its code."""
    target: str | None = None


def as_python(source: Source) -> tuple[str, dict[int, Magic]]:
    """The text with a `0` in place of each magic and no character moved, and the magics by start.

    Plain scripts have none.
    """
    text = source.text
    if source.cell is None and source.first_line == 1:
        return text, {}
    # Inside a long string, a prompt may be part of the text.
    if re.search(r"(?m)^[ \t]*(>>>|In \[\d+\]:) ", text) and not re.search("'''|\"\"\"", text):
        text = _PROMPT.sub(lambda prompt: "\f" * len(prompt[0]), text)
    found, starts = _find(text)
    magics = {magic.start: magic for magic in found}
    for start, end, *_ in magics.values():
        blank = re.sub(r"[^\r\n]", " ", text[start + 2 : end])
        ending = ";" if magics[start].command == "%time" and end > start + 5 else " "
        text = text[:start] + f"0{ending}{blank}"[: end - start] + text[end:]
    # IPython takes the first line's indent off every line. After a form feed Python counts anew.
    opening = text[: len(text) - len(text.lstrip())]
    if indent := opening[len(opening.rstrip(" \t")) :]:
        lines = [start for start in starts if text.startswith(indent, start)]
        text = apply_edits(text, (Edit(at, at + len(indent), "\f" * len(indent)) for at in lines))
    return text, magics


def _find(text: str) -> tuple[list[Magic], list[int]]:
    """The magics, and where the lines start that go on no other."""
    first = len(text) - len(text[sum(map(len, option_lines(text))) :].lstrip())
    if text.startswith("%%", first) and not _WRAPPING.match(text, first):
        return [Magic(first, len(text.rstrip()), text[first:])], []
    magics, starts = [], []
    position, depth, line_start = 0, 0, True
    while position < len(text):
        if line_start and (indent := _INDENT.match(text, position)):
            starts.append(position)
            position = indent.end()
            if magic := _magic_at(text, position, first):
                magics.append(magic)
                position = magic.end
        if not (token := TOKEN.match(text, position)):
            break
        depth += BRACKETS.get(token[0], 0)
        position, line_start = token.end(), depth <= 0 and token[0] in LINE_ENDS
    return magics, starts


def _magic_at(text: str, position: int, first: int) -> Magic | None:
    if position == first and _WRAPPING.match(text, position):
        line = text[position:].splitlines()[0]
        return Magic(position, position + len(line), line)
    if not (found := _ESCAPED.match(text, position)):
        return None
    command = "%" + found["bare"] if found["bare"] else found["command"] or ""
    return Magic(position, found.end(), "%time" if found["timed"] else command, found["target"])
