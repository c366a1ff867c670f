"""Made-up tables for code that has not run, so that a reader can read it.

Each language's `unrun.py` says where its tables and columns stand.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa

from unwrangle.core import syntax
from unwrangle.core.event import Site, Value
from unwrangle.core.syntax import Argument, Attribute, Call, Constant, Index, Name, Node, walk
from unwrangle.core.table import Column, Table
from unwrangle.plan.scope import Reader, Scope, Unreadable, Unrun

_COLUMN_NAME = re.compile(r"[^\W\d_][\w ]*")
_CONSTANTS = ("NA", "T", "F")


def own_words(
    node: Node,
    is_familiar: Callable[[str], bool],
    placed: Callable[[Node], Iterable[str]],
    modules: Collection[str] = (),
) -> list[str]:
    """The words that name tables and columns: any that is no familiar function or option.

    However familiar, so does one that `placed` finds where nothing else stands, as in `d$value`.
    """
    called = {inner.function for inner in walk(node) if isinstance(inner, Call)}
    inside = [inner for inner in walk(node) if inner not in called]
    functions = (inner for inner in walk(node) if isinstance(inner, syntax.Function))
    parameters = [parameter.name for function in functions for parameter in function.parameters]
    own = {word for inner in inside for word in (*placed(inner), *_quoted_column(inner))}
    own -= {*parameters, *modules, *_CONSTANTS}
    words = filter(_COLUMN_NAME.fullmatch, dict.fromkeys(map(_word, inside)))
    return [word for word in words if word in own or not is_familiar(word)]


def _word(node: Node) -> str:
    match node:
        case Name(id=word) | Constant(value=str(word)):
            return word
        case Attribute(name=word) | Argument(name=str(word)):
            return word
    return ""


def _quoted_column(node: Node) -> Iterator[str]:
    match node:
        case Index(arguments=(*_, Argument(_, Constant(_, str(text)), None))):
            yield text
        case Constant(value=str(text)) if len(text) == 1:
            yield text


def subscripted(node: Node) -> set[str]:
    """The variables of which something is picked, or that are the whole of the code."""
    owners = (inner.owner for inner in walk(node) if isinstance(inner, Index | Attribute))
    return {inner.id for inner in (node, *owners) if isinstance(inner, Name)}


def earlier_stage(node: Node) -> Call | None:
    """The call that a method or an attribute is chained to."""
    method = node.function if isinstance(node, Call) else node
    return (
        method.owner if isinstance(method, Attribute) and isinstance(method.owner, Call) else None
    )


def read_guessed(
    site: Site,
    read: Reader,
    tables: Iterable[str],
    columns: list[str],
    like: Table,
    others: Mapping[str, Value],
) -> Unrun:
    """Read the code with each of `tables` as a table of `like`'s kind, with no rows."""
    text, numbers = pa.nulls(0, pa.large_string()), pa.nulls(0, pa.float64())
    # To a reader a spare column does no harm, so any text may name one.
    texts = (_word(node) for node in walk(site.node) if isinstance(node, Constant))
    names = dict.fromkeys([*columns, *filter(_COLUMN_NAME.fullmatch, texts)])
    spare = (Column(f"other {number}", numbers, "number") for number in range(3))
    table = replace(like, columns=(*(Column(name, text, "text") for name in names), *spare))
    values = {**{name: replace(table, id=name) for name in tables}, **others}
    plan = None
    with suppress(Unreadable):
        plan = read(site, Scope(values, replay=lambda _: replace(table, form="frame")))
    return Unrun(values, columns, plan)
