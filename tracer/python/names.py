"""The variables that a piece of Python code reads from outside itself."""

from __future__ import annotations

from collections.abc import Iterator

from unwrangle.core.syntax import (
    Attribute,
    Constant,
    Function,
    Index,
    Name,
    Node,
    Opaque,
    assigned_names,
    walk,
)


def root_of(node: Node) -> Name | None:
    """`cfg` in a path such as `cfg.limits["low"][i]`, which takes no code to follow."""
    while isinstance(node, (Attribute, Index)):
        if isinstance(node, Index):
            key = node.arguments[0].value
            if len(node.arguments) > 1 or not isinstance(key, (Constant, Name)):
                return None
        node = node.owner
    return node if isinstance(node, Name) else None


def free_paths(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The free variables in a node, and the paths that start from them."""
    if isinstance(node, Function):
        parameters = {parameter.name for parameter in node.parameters if parameter.name}
        for parameter in node.parameters:
            yield from free_paths(parameter, bound)
        yield from free_paths(node.body, bound | parameters | assigned_names(node.body))
        return
    if is_comprehension(node):
        bound |= assigned_names(node)
    if root_of(node) and not any(isinstance(n, Name) and n.id in bound for n in walk(node)):
        yield node
    for child in node.children():
        yield from free_paths(child, bound)


def is_comprehension(node: Node) -> bool:
    return isinstance(node, Opaque) and node.kind == "comprehension"
