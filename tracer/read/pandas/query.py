"""The code in the text that `query` and `eval` are given."""

from __future__ import annotations

import re
from dataclasses import replace

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source
from unwrangle.core.syntax import Assignment, Name, Node
from unwrangle.plan.expression import Variable
from unwrangle.plan.operation import Compute, Output
from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.python.parse import parse
from unwrangle.tracer.read.pandas.alignment import on_rows
from unwrangle.tracer.read.pandas.attributes import library
from unwrangle.tracer.read.pandas.computing import expression
from unwrangle.tracer.read.pandas.expressions import NodeReader
from unwrangle.tracer.read.pandas.indexing import masked
from unwrangle.tracer.read.pandas.names import with_column
from unwrangle.tracer.read.pandas.operands import Operand, as_constant
from unwrangle.tracer.read.pandas.plans import plan
from unwrangle.tracer.read.pandas.signature import METHODS, Ignored
from unwrangle.tracer.read.pandas.views import View

_TOKEN = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|`([^`]*)`|@\s*(\w+)|([&|])""")
_FUNCTIONS = "sqrt exp expm1 log log1p log10 sin cos tan arcsin arccos arctan arctan2 floor ceil"


def _statements(text: str, reader: NodeReader) -> tuple[list[Node], dict[str, Operand]]:
    """The code as Python, and for each name that was put in: its column's label or its operand."""
    meanings: dict[str, Operand] = {}

    def as_python(token: re.Match[str]) -> str:
        quoted, label, variable, connective = token.groups()
        if quoted or connective:
            # In these texts `&` and `|` bind as loosely as `and` and `or`.
            return quoted or (" and " if connective == "&" else " or ")
        name = f"at_{variable}" if variable else re.sub(r"\W|^(?=\d)", "_", label) + "_"
        if variable in reader.locals:
            meanings[name] = reader.locals[variable]
        elif variable in reader.values:
            meanings[name] = reader.operand_of(reader.values[variable], Variable(variable))
        elif not variable:
            meanings[name] = label
        return name

    lines = (line.strip() for line in _TOKEN.sub(as_python, text).splitlines())
    try:
        (program,) = parse([Source("", "\n".join(filter(None, lines)), "python")])
    except Refusal:
        raise Unreadable("the text of the query is not understood") from None
    return list(program.body.statements), meanings


def _reader(reader: NodeReader, table: View, meanings: dict[str, Operand]) -> NodeReader:
    names: dict[str, Operand] = {name: library(f"numpy.{name}") for name in _FUNCTIONS.split()}
    names["inf"] = float("inf")
    if len(table.index) == 1:
        names["index"] = table.column(table.labels)
    names |= {name: table.pick(name) for name in (*table.index, *table.columns)}
    for name, meaning in meanings.items():
        names[name] = names.get(meaning) if isinstance(meaning, str) else meaning
    return replace(reader.inner(names), values={}, in_query=True)


@METHODS()
def query(table: View, expr: str, *, reader: NodeReader, engine: Ignored = None) -> View:
    statements, meanings = _statements(expr.replace("\n", " "), reader)
    if len(statements) != 1:
        raise Unreadable("the text of the query is not understood")
    return masked(table, _reader(reader, table, meanings).read(statements[0]))


@METHODS("eval")
def evaluate(table: View, expr: str, *, reader: NodeReader, engine: Ignored = None) -> Operand:
    statements, meanings = _statements(expr, reader)
    if len(statements) == 1 and not isinstance(statements[0], Assignment):
        return _reader(reader, table, meanings).read(statements[0])
    made, now = [], table
    for statement in statements:
        if not (isinstance(statement, Assignment) and isinstance(statement.targets[0], Name)):
            raise Unreadable("the text of eval is not understood")
        name = as_constant(meanings.get(statement.targets[0].id, statement.targets[0].id), str)
        value = on_rows(now, _reader(reader, now, meanings).read(statement.value))
        made.append(Output(name, expression(value)))
        now = with_column(now, name, value)
    return plan(table, Compute(tuple(made)))
