"""Reading pandas that has not run, from a guess at which of its words are tables and columns."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator

import pandas as pd

from unwrangle.core.event import Site, Unseen, reference
from unwrangle.core.syntax import Attribute, Name, Node, called_name, walk
from unwrangle.core.table import Table
from unwrangle.plan.scope import Unrun
from unwrangle.tracer.guessing import earlier_stage, own_words, read_guessed, subscripted
from unwrangle.tracer.read.pandas import read_step

_MODULES = {"pd": "pandas", "np": "numpy", "pandas": "pandas", "numpy": "numpy", "re": "re"}
_GROUPERS = ("groupby", "resample", "rolling")


def read_unrun(site: Site, is_familiar: Callable[[str], bool]) -> Unrun:
    node = site.node
    words = own_words(node, is_familiar, _placed, _MODULES)
    # No bare name is a column.
    names = {inner.id for inner in walk(node) if isinstance(inner, Name) and inner.id in words}
    tables = (subscripted(node) | names) - _MODULES.keys()
    columns = [word for word in words if word not in tables]
    if (stage := earlier_stage(node)) and called_name(stage) not in _GROUPERS:
        tables.add(reference(stage))
    modules = {name: Unseen(module) for name, module in _MODULES.items()}
    return read_guessed(site, read_step, tables, columns, Table((), 0, library="pandas"), modules)


def _placed(node: Node) -> Iterator[str]:
    match node:
        case Attribute(owner=Name(id=owner), name=name) if owner not in _MODULES:
            yield from () if hasattr(pd.DataFrame, name) else [name]
        case Name(id=name) if not hasattr(builtins, name):
            yield name
