"""What the port's tree carries besides code: where each step, statement and comment stands.

A mark in an expression is a call of a reserved method, so that the emitter takes it for one more
link of a chain. The check turns marks into calls of its own, and the delivered port has none.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import NamedTuple

from unwrangle.core.source import Span
from unwrangle.porting.translate.tree import (
    Comment,
    Placeholder,
    Statements,
    Tree,
    Verbatim,
    transform,
)
from unwrangle.wording.escaping import one_line

MAIN = ""
"""The script itself, among the names of the port's modules."""
STEP = "_unwrangle_step_"
STATEMENT = "_unwrangle_statement_"
_COMMENT = "_unwrangle_comment_"
PROBE_FILE = "_unwrangle_probe_file_"
"""Stands for the path of a save that is run again for the check."""
NEVER = 999_999
"""The number of a statement that the check must not run."""


@dataclass(eq=False)
class StatementMark(ast.stmt):
    """The translation of an R statement begins here."""

    number: int
    _fields = ("number",)


class StepMark(NamedTuple):
    code: ast.expr
    number: int


class ChainComment(NamedTuple):
    """A comment between two stages of a pipe."""

    chain: ast.expr
    """The code before it."""
    text: str
    start: int
    """Its place in the R source."""


def _method_call(owner: ast.expr, method: str, *arguments: str | int) -> ast.expr:
    return ast.Call(ast.Attribute(owner, method, ast.Load()), [*map(ast.Constant, arguments)], [])


def with_step_mark(code: ast.expr, number: int) -> ast.expr:
    return _method_call(code, STEP, number)


def with_comment(chain: ast.expr, span: Span) -> ast.expr:
    return _method_call(chain, _COMMENT, author_comment(span).text, span.start)


def step_mark(node: ast.AST) -> StepMark | None:
    match node:
        case ast.Call(ast.Attribute(code, method), [ast.Constant(int(number))]) if method == STEP:
            return StepMark(code, number)
    return None


def chain_comment(node: ast.AST) -> ChainComment | None:
    match node:
        case ast.Call(
            ast.Attribute(chain, method), [ast.Constant(str(text)), ast.Constant(int(start))]
        ) if method == _COMMENT:
            return ChainComment(chain, text, start)
    return None


def marked_steps(tree: ast.AST) -> list[int]:
    return [mark.number for node in ast.walk(tree) if (mark := step_mark(node))]


def is_code(node: ast.stmt) -> bool:
    return not isinstance(node, Comment | StatementMark | Placeholder)


def without_marks(tree: Tree) -> Tree:
    def unmark(node: ast.AST) -> ast.AST | Statements:
        if mark := step_mark(node):
            return mark.code
        return [] if isinstance(node, StatementMark) else node

    return transform(tree, unmark)


def without_comments(tree: Tree) -> Tree:
    def uncomment(node: ast.AST) -> ast.AST | Statements:
        if found := chain_comment(node):
            return found.chain
        if isinstance(node, Verbatim):
            return ast.parse(node.source).body
        return [] if isinstance(node, Comment) else node

    return transform(tree, uncomment)


def plain_python(tree: Tree) -> Tree:
    """The tree as `ast` knows trees."""
    return without_comments(without_marks(tree))


def author_comment(span: Span, *, is_trailing: bool = False) -> Comment:
    """Python gives `#!`, `# fmt:` and `coding:` a meaning that they did not have in R."""
    text = one_line(span.text.expandtabs(4))
    for sign, harmless in (("coding:", "coding :"), ("coding=", "coding ="), ("fmt: ", "fmt : ")):
        text = text.replace(sign, harmless)
    if text.startswith(("#!", "<<")):  # the latter refers to another chunk of a document
        text = f"# {text.removeprefix('#!')}"
    return Comment(text, is_trailing)
