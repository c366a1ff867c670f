"""Quasi-quotation: Python source with holes that take syntax trees.

The emitter's forms are f-strings, such as `f"{x}.round({digits})"`. While a function marked
`@with_holes` runs, a piece of code that is formatted leaves a hole, not its text. `quote` parses
the template, once for all its uses, and puts the trees in. So no form needs parentheses around its
parts, and nothing is printed or parsed twice.

Trees share their subtrees, and must never be changed in place.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_HOLE = re.compile("\0(\\d+)\0")
"""Python source cannot hold a null character, so no name or string is mistaken for a hole."""
_PLACEHOLDER = "_unwrangle_hole_"
_trees: ContextVar[list[ast.expr] | None] = ContextVar("trees", default=None)
_Fill = Callable[[list[ast.expr]], Any]


def with_holes(function: Callable[P, T]) -> Callable[P, T]:
    """Its templates hold only until it returns, so it must give trees, not strings."""

    @wraps(function)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        if _trees.get() is not None:
            return function(*arguments, **options)
        token = _trees.set([])
        try:
            return function(*arguments, **options)
        finally:
            _trees.reset(token)

    return run


def without_holes(function: Callable[..., T], *arguments: object) -> T:
    """Calls back into code that prints what it formats, as the port's translator does."""
    token = _trees.set(None)
    try:
        return function(*arguments)
    finally:
        _trees.reset(token)


def hole(tree: ast.expr) -> str:
    """What stands for the tree in a template. Outside `with_holes`, its text in parentheses."""
    if (trees := _trees.get()) is None:
        return f"({ast.unparse(tree)})"
    trees.append(tree)
    return f"\0{len(trees) - 1}\0"


def commas(parts: Iterable[object]) -> str:
    return ", ".join(map(str, parts))


def quote(template: str) -> ast.expr:
    """The expression that a template stands for."""
    parts, trees = _HOLE.split(template), _trees.get() or []
    tree: ast.expr = _parsed(tuple(parts[::2]))([trees[int(place)] for place in parts[1::2]])
    return tree


@lru_cache(maxsize=2048)
def _parsed(pieces: tuple[str, ...]) -> _Fill:
    """`pieces` are the source between the holes."""
    source = "".join(f"{piece}({_PLACEHOLDER}{n})" for n, piece in enumerate(pieces[:-1]))
    tree = ast.parse(source + pieces[-1], mode="eval").body
    return (_filler(tree) if source else None) or (lambda _: tree)


def _filler(part: Any) -> _Fill | None:
    """What builds this part of a template from the trees. None if it has no hole."""
    if isinstance(part, ast.Name) and part.id.startswith(_PLACEHOLDER):
        place = int(part.id.removeprefix(_PLACEHOLDER))
        return lambda trees: trees[place]
    if isinstance(part, list):
        items = [(item, _filler(item)) for item in part]
        if any(fill for _, fill in items):
            return lambda trees: [fill(trees) if fill else item for item, fill in items]
    elif isinstance(part, ast.AST):
        fills = {name: fill for name, inner in ast.iter_fields(part) if (fill := _filler(inner))}
        if fills:
            return lambda trees: type(part)(**vars(part) | {n: f(trees) for n, f in fills.items()})
    return None


def is_free(variable: str, tree: ast.AST) -> bool:
    """Whether the expression names the variable outside any lambda that binds it."""
    if isinstance(tree, ast.Name):
        return tree.id == variable
    if isinstance(tree, ast.Lambda) and any(each.arg == variable for each in tree.args.args):
        return any(is_free(variable, default) for default in tree.args.defaults)
    return any(is_free(variable, inner) for inner in ast.iter_child_nodes(tree))
