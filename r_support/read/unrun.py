"""Reading R that has not run, from a guess at which of its words are tables and columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from unwrangle.core.event import Site, reference
from unwrangle.core.syntax import Argument, Attribute, Call, Name, Node, Operator, called_name
from unwrangle.core.table import Table
from unwrangle.plan.scope import Unrun
from unwrangle.r_support.read.reader import read_step
from unwrangle.tracer.guessing import earlier_stage, own_words, read_guessed, subscripted

_TAKE_A_FUNCTION = ("do.call", "Reduce", "Filter", "Map", "where")


def read_unrun(site: Site, is_familiar: Callable[[str], bool]) -> Unrun:
    node, tables = site.node, subscripted(site.node)
    if isinstance(node, Call) and node.arguments and isinstance(node.arguments[0].value, Name):
        tables.add(node.arguments[0].value.id)
    columns = [word for word in own_words(node, is_familiar, _placed) if word not in tables]
    if stage := earlier_stage(node):
        tables.add(reference(stage))
    # `d[i, j, by]` can only be read as a data.table's.
    for form in ("frame", "data.table"):
        unrun = read_guessed(
            site, read_step, tables, columns, Table((), 0, "", form, library="R"), {}
        )
        if unrun.plan:
            break
    return unrun


def _placed(node: Node) -> Iterator[str]:
    match node:
        case Attribute(owner=Name(), name=name):
            yield name
        case Operator(operands=operands):
            yield from (operand.id for operand in operands if isinstance(operand, Name))
        case Call(arguments=(Argument(value=Name(id=name), name=None), *_)):
            yield from () if called_name(node) in _TAKE_A_FUNCTION else [name]
