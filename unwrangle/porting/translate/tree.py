"""The port as a Python syntax tree, with the nodes that `ast` lacks.

Trees share their parts, so none is ever changed in place: `transform` makes a new one.
"""

from __future__ import annotations

import ast
import symtable
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar, cast

from unwrangle.wording.escaping import one_line

Statements = list[ast.stmt]
Rewrite = Callable[[ast.AST], ast.AST | Statements]
"""Gives the node, or what replaces it. A statement may be replaced by any number of statements."""
Tree = TypeVar("Tree", bound=ast.AST)

_IDENTIFIER_FIELDS: Mapping[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.keyword: "arg",
    ast.FunctionDef: "name",
    ast.ExceptHandler: "name",
    ast.alias: "name",
}


@dataclass(eq=False)
class Comment(ast.stmt):
    text: str
    """With its `#`. Empty for a blank line."""
    is_trailing: bool = False
    """It belongs at the end of the line above."""
    _fields = ("text", "is_trailing")


@dataclass(eq=False)
class Verbatim(ast.stmt):
    """Top-level source that is copied with its own layout and comments."""

    source: str
    _fields = ("source",)


@dataclass(eq=False)
class Placeholder(ast.stmt):
    """Statements that depend on later code, as a function's definition does on its calls."""

    fill: Callable[[], Statements]


BLANK_LINE = Comment("")


def expression(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def statement(code: str) -> ast.stmt:
    (parsed,) = ast.parse(code).body
    return parsed


def compound(header: str, body: Statements) -> ast.stmt:
    """An `if`, `for`, `while` or `def`. The header has no colon."""
    return changed(statement(f"{header}: pass"), body=body)


def comment(text: str) -> Statements:
    lines = text.splitlines() or [""]
    return [Comment(f"# {one_line(line.expandtabs(4))}".rstrip()) for line in lines]


def changed(node: Tree, **fields: object) -> Tree:
    """As `dataclasses.replace`."""
    new = type(node).__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def transform(tree: Tree, rewrite: Rewrite) -> Tree:
    """The module or expression with every node rewritten, innermost first."""

    def visit(node: ast.AST) -> ast.AST | Statements:
        fields: dict[str, object] = {}
        for name, part in ast.iter_fields(node):
            if isinstance(part, ast.AST):
                fields[name] = visit(part)
            elif isinstance(part, list):
                fields[name] = items = list[object]()
                for item in part:
                    new = visit(item) if isinstance(item, ast.AST) else item
                    items += new if isinstance(new, list) else [new]
        return rewrite(changed(node, **fields))

    return cast(Tree, visit(tree))


def module_of(statements: Iterable[ast.stmt]) -> ast.Module:
    return ast.Module(list(statements), [])


def filled(statements: Statements) -> Statements:
    """With each placeholder's statements in its place."""

    def fill(node: ast.AST) -> ast.AST | Statements:
        return node.fill() if isinstance(node, Placeholder) else node

    return transform(module_of(statements), fill).body


def variable_name(tree: ast.expr) -> str | None:
    return tree.id if isinstance(tree, ast.Name) else None


def identifiers(tree: ast.AST) -> Iterator[str]:
    """Each mention of a variable, parameter or function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Global | ast.Nonlocal):
            yield from node.names
        elif (field := _IDENTIFIER_FIELDS.get(type(node))) and (name := getattr(node, field)):
            yield name


def renamed(tree: Tree, new_name: Callable[[str], str]) -> Tree:
    def rename(node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Global | ast.Nonlocal):
            return changed(node, names=list(map(new_name, node.names)))
        if (field := _IDENTIFIER_FIELDS.get(type(node))) and (name := getattr(node, field)):
            return changed(node, **{field: new_name(name)})
        return node

    return transform(tree, rename)


def substitute(tree: ast.expr, name: str, value: ast.expr) -> ast.expr:
    return transform(
        tree, lambda node: value if isinstance(node, ast.Name) and node.id == name else node
    )


def chain_start(tree: ast.expr) -> ast.expr:
    """`table` in `table.loc[rows].head()`."""
    match tree:
        case ast.Call(func=inner) | ast.Attribute(value=inner) | ast.Subscript(value=inner):
            return chain_start(inner)
    return tree


def global_names(tree: ast.AST) -> set[str]:
    """The names that plain Python code expects at the top level or among the builtins."""
    found, waiting = set(), [symtable.symtable(ast.unparse(tree), "port", "exec")]
    while waiting:
        waiting += (table := waiting.pop()).get_children()
        found |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return found
