"""Small questions about R code, and small changes to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from unwrangle.core.syntax import (
    Argument,
    Block,
    Call,
    Constant,
    Name,
    Node,
    Operator,
    bare,
    called_name,
)


def callee(node: Node | None) -> str:
    """The name of the function, if the node calls one by its name."""
    return node.function.id if isinstance(node, Call) and isinstance(node.function, Name) else ""


def is_null(node: Node | None) -> bool:
    return isinstance(node, Constant) and node.value is None


def passed(node: Node) -> list[Node]:
    """The arguments of a call or a subscript, without the empty ones."""
    return [part.value for part in getattr(node, "arguments", ()) if part.value is not None]


def arguments_to(node: Node | None, *functions: str) -> tuple[Argument, ...] | None:
    """The arguments, if the node is a call to one of these functions."""
    node = node and bare(node)
    return node.arguments if isinstance(node, Call) and called_name(node) in functions else None


def operands(node: Node, symbol: str) -> list[Node]:
    """The terms of `a + b + c`."""
    match node := bare(node):
        case Operator(_, _, (left, right)) if node.symbol == symbol:
            return operands(left, symbol) + operands(right, symbol)
    return [node]


def statements_of(node: Node) -> tuple[Node, ...]:
    return node.statements if isinstance(node, Block) else (node,)


def is_formula(node: Node | None) -> bool:
    return isinstance(node, Operator) and node.symbol == "~"


def formula_body(node: Node | None) -> Node | None:
    """What follows the tilde of a one-sided formula, which purrr takes for a function."""
    match node:
        case Operator(_, "~", (body,)):
            return body
    return None


def made_call(function: Node | str, like: Node, *arguments: Node) -> Call:
    """A call that the script does not spell out. It has an empty span where `like` begins."""
    span = replace(like.span, end=like.span.start)
    parts = (a if isinstance(a, Argument) else Argument(a.span, a) for a in arguments)
    return Call(span, Name(span, function) if isinstance(function, str) else function, tuple(parts))


def as_call(node: Operator) -> Call:
    """`a + b` as `"+"(a, b)`."""
    arguments = tuple(Argument(operand.span, operand) for operand in node.operands)
    return Call(node.span, Name(node.span, node.symbol), arguments)


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The node in which `change` has replaced parts, outermost first. None looks inside a part."""
    if (changed := change(node)) is not None:
        return changed
    parts: dict[str, Any] = {}
    for field, part in vars(node).items():
        if isinstance(part, Node) and (new := rewritten(part, change)) is not part:
            parts[field] = new
        elif isinstance(part, tuple):
            items = tuple(rewritten(item, change) for item in part)
            parts |= {field: items} if items != part else {}
    return replace(node, **parts) if parts else node


def items_of(node: Node, *functions: str) -> tuple[Argument, ...]:
    """The arguments of `list(a, b)` or the like, where a single item needs no such call."""
    return arguments_to(node, *functions) or (Argument(node.span, node),)


def function_named(node: Node) -> str:
    """The function that is passed as `sum` or as `"sum"`, which `match.fun` takes alike."""
    match node:
        case Name(_, name) | Constant(_, str(name)):
            return name
    return ""


def is_column_update(node: Node | None) -> bool:
    """data.table's `:=`, as an operator or as a call."""
    return (node.symbol if isinstance(node, Operator) else callee(node)) in (":=", "let")
