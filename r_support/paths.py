"""Paths such as `config$limits[[i]]`: variables, and parts of them that need no code to be run."""

from __future__ import annotations

from typing import Any

from unwrangle.core.event import reference
from unwrangle.core.syntax import Attribute, Call, Constant, Index, Name, Node, bare


def path_of(node: Node) -> list[Node]:
    """The variable and each longer path up to the node, or nothing if the node is no path."""
    path = [node := bare(node)]
    while isinstance(node, Attribute | Index) and _subscript(node) is not None:
        path.append(node := bare(node.owner))
    return path[::-1] if isinstance(node, Name) else []


def is_path(node: Node) -> bool:
    return bool(path_of(node))


def edited_path(target: Node) -> list[Node]:
    """What an assignment to the target edits: `tables` and `tables$a` for `names(tables$a)[1]`."""
    while True:
        if isinstance(target, Attribute | Index):
            target = target.owner
        elif isinstance(target, Call) and target.arguments and target.arguments[0].value:
            target = target.arguments[0].value
        else:
            return []
        if path := path_of(target):
            return path


def describe_path(path: list[Node]) -> dict[str, Any]:
    """The path as the worker follows it."""
    root = path[0]
    assert isinstance(root, Name)
    return {
        "name": root.id,
        "package": root.package,
        "subscripts": [_subscript(node) for node in path[1:]],
        "references": [reference(node) for node in path],
    }


def _subscript(node: Node) -> str | float | dict[str, str] | None:
    if isinstance(node, Attribute):
        return node.name
    if isinstance(node, Index) and node.double and len(node.arguments) == 1:
        key = node.arguments[0].value
        if isinstance(key, Constant):
            return key.value
        if isinstance(key, Name):
            return {"name": key.id}
    return None
