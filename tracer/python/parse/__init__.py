"""Python source as the neutral syntax tree.

What the tree has no node for is `Opaque`, with every name and call inside it among its parts:

- statements: `return`, `raise`, `assert`, `del`, `pass`, `break`, `continue`, `global`, `nonlocal`,
  `import`, `annotation`, `type`, `class`, `try` (with `except` parts), `with` (with `as` parts: the
  value, then its target if any), `match` (with `case` parts), and `magic` for a notebook's magics;
- expressions: `starred`, `await`, `yield`, `bytes`, `complex`, `ellipsis`, `comparison` for
  `a < b < c`, and `fstring`, whose parts are constants and expressions (`format` around one that
  has a conversion or a format);
- `comprehension`, whose parts are the element (a key and a value for a dict) and then a `for` for
  each clause: the target, what it runs through, and its conditions. Its text tells its brackets.

An expression that is a statement stands in its block by itself. An `elif` is a `Branch` that is
the `otherwise` of the one before.
"""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Block, Opaque, Program
from unwrangle.tracer.python.magics import as_python
from unwrangle.tracer.python.parse.grammar import parse_module
from unwrangle.tracer.python.parse.statements import Statements
from unwrangle.tracer.python.tokens import extent
from unwrangle.tracer.worker.limits import MAX_BRACKETS, MAX_NESTING, MAX_PYTHON_NODES


def parse(sources: Sequence[Source], tolerant: bool = False) -> list[Program]:
    """With `tolerant`, a source with a syntax error is one `invalid` statement."""
    return [_program(source, tolerant) for source in sources]


def assure_syntax(sources: Sequence[Source]) -> None:
    """Refuse what `parse` would, without building the tree of code that is sound."""
    parse([source for source in sources if _python_fault(source)])


def _program(source: Source, tolerant: bool) -> Program:
    whole = Span(source, 0, len(source.text))
    text, magics = as_python(source)
    fault = _python_fault(source)
    try:
        # libcst still has its say, since the script may be for a later Python than ours.
        with deep_recursion():
            return Statements(source, text, magics).program(parse_module(text))
    except SyntaxError as error:
        # Documents do show broken code on purpose.
        if tolerant or source.may_fail or source.uncertain or not source.runs:
            return Program(source, Block(whole, (Opaque(whole, "invalid"),)), ())
        raise _syntax_refusal(source, fault or error) from None


def _python_fault(source: Source) -> SyntaxError | None:
    """What Python's own parser objects to. It refuses depths at which libcst would crash."""
    text = as_python(source)[0]
    brackets, links = extent(text)
    if brackets > MAX_BRACKETS or links > 2 * MAX_NESTING:
        raise _too_deep(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            level: list[ast.AST] = [ast.parse(text)]
    except SyntaxError as error:
        if text.count("elif") > MAX_NESTING:  # each is inside the one before
            raise _syntax_refusal(source, error) from None
        return error
    except (RecursionError, MemoryError):
        raise _too_deep(source) from None
    nodes = 0
    for _ in range(MAX_NESTING):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return None
        if (nodes := nodes + len(level)) > MAX_PYTHON_NODES:
            raise Refusal(
                f"{source.path} holds more than {MAX_PYTHON_NODES:,} names, values and operations. "
                "Split it, or move its data to a file of its own."
            )
    raise _too_deep(source)


def _too_deep(source: Source) -> Refusal:
    return Refusal(
        f"{source.path} nests code more than {MAX_NESTING} deep, or brackets more than "
        f"{MAX_BRACKETS}. Split the expression into several statements."
    )


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Room for a recursive walk over the deepest tree that we accept."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 12 * MAX_NESTING)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _syntax_refusal(source: Source, error: SyntaxError) -> Refusal:
    line, column, cause = error.lineno or 1, error.offset or 1, error.msg
    start = source.line_starts[min(line, len(source.line_starts)) - 1]
    text = (source.text[start:].splitlines() or [""])[0]
    shown = max(0, column - 60)
    excerpt = "".join(c if c.isprintable() else " " for c in text[shown : shown + 100])
    place = Span(source, start, start).place
    return Refusal(
        f"{place}:{column}: syntax error: {cause}\n  {excerpt}\n  {' ' * (column - 1 - shown)}^"
    )
