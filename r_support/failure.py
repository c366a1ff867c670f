"""Finding the code that an R error came from. Under Rscript, R itself keeps no line numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from unwrangle.core.syntax import (
    Assignment,
    Branch,
    Call,
    Function,
    Index,
    Loop,
    Name,
    Node,
    Operator,
    Program,
    called_name,
    walk,
)

_LAYOUT = re.compile(r"[\s'\"`{]")


def failed_node(
    program: Program,
    line: int,
    tapped: Node | None,
    calls: Sequence[str],
    programs: Sequence[Program],
) -> Node | None:
    """The innermost of R's calls that is in the script's code, as near as can be told.

    `line` is that of the top-level statement, `tapped` the innermost tap that was open, and
    `calls` the first line of each call on R's stack, innermost first.
    """
    statements = (node for node in program.body.statements if node.span.place.line == line)
    known = tapped or next(statements, None)
    if known is None:
        return None
    wanted = [_LAYOUT.sub("", call) for call in calls]
    running = {call.partition("(")[0] for call in wanted}
    regions = [known]
    for other in programs:
        if called_name(known) in ("source", "sys.source") and other is not program:
            regions.append(other.body)
        regions += [
            node.value
            for node in walk(other.body)
            if isinstance(node, Assignment)
            and isinstance(node.value, Function)
            and isinstance(node.targets[0], Name)
            and node.targets[0].id in running
        ]
    candidates = [
        (_LAYOUT.sub("", node.span.text[:1000]), node)
        for region in regions
        for node in walk(region)
        if isinstance(node, Call | Index | Operator | Assignment | Branch | Loop)
    ]
    for call in wanted:
        for text, node in candidates:
            if text == call or (isinstance(node, Branch | Loop) and text.startswith(call)):
                return node
        if call == _LAYOUT.sub("", known.span.text):
            break
    return known
