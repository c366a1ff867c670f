"""Building the neutral tree from the table of tokens and expressions that R's parser keeps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Attribute,
    Block,
    Branch,
    Call,
    Constant,
    Function,
    Index,
    Loop,
    Name,
    Node,
    Opaque,
    Operator,
    Pipe,
    Program,
    Stage,
)
from unwrangle.r_support.literals import number, unquote

PIPES = frozenset({"%>%", "|>", "%<>%", "%T>%", "%$%", "%!>%"})
DEEPEST_NESTING = 2000
_ASSIGNMENTS = frozenset({"<-", "<<-", "=", "->", "->>"})
_LOOSE = ("exprlist", "forcond")
"""Parts of the grammar that are no expressions. What is in them belongs to their parent."""


class _ParseRow(NamedTuple):
    start: int
    end: int
    token: str
    node: Node | None
    """None for a token."""
    depth: int = 0


def build_program(source: Source, table: Sequence[int], tokens: Sequence[str]) -> Program:
    """`table` has eight numbers for each token or expression, and lists parts before wholes."""
    starts = source.line_starts
    parts_of: dict[int, list[_ParseRow]] = defaultdict(list)
    comments = []
    rows = zip(*[iter(table)] * 8, strict=True)
    for token, row in zip(tokens, rows, strict=True):
        line, column, last_line, last_column, terminal, _, identity, parent = row
        start, end = starts[line - 1] + column - 1, starts[last_line - 1] + last_column
        if token in ("COMMENT", "LINE_DIRECTIVE"):
            comments.append(Span(source, start, end - (source.text[end - 1] == "\r")))
        elif terminal:
            parts_of[parent].append(_ParseRow(start, end, token, None))
        elif token in _LOOSE:
            parts_of[parent] += parts_of.pop(identity, ())
        else:
            parts = sorted(parts_of.pop(identity), key=itemgetter(0))
            node = _node(Span(source, start, end), parts)
            depth = max(part.depth for part in parts) + (not isinstance(node, Pipe))
            if depth > DEEPEST_NESTING:
                raise Refusal(
                    f"{node.span.place}: this expression is nested more than "
                    f"{DEEPEST_NESTING} deep. Split it into several statements."
                )
            parts_of[parent].append(_ParseRow(start, end, token, node, depth))
    body = Block(Span(source, 0, len(source.text)), _nodes(parts_of[0]))
    return Program(source, body, tuple(comments))


def _nodes(parts: Sequence[_ParseRow]) -> tuple[Node, ...]:
    return tuple(part.node for part in parts if part.node)


def _text(span: Span, part: _ParseRow) -> str:
    return span.source.text[part.start : part.end]


def _node(span: Span, parts: list[_ParseRow]) -> Node:
    if parts[0].node:
        return _continued(span, parts[0].node, parts[1:])
    if len(parts) == 1:
        return _leaf(span, parts[0].token)
    nodes = _nodes(parts)
    match parts[0].token:
        case "'{'":
            return Block(span, nodes)
        case "FUNCTION" | "'\\\\'":
            return Function(span, _arguments(span, parts[2:-1]), nodes[-1])
        case "IF":
            return Branch(span, nodes[0], nodes[1], nodes[2] if len(nodes) > 2 else None)
        case "FOR":
            target = _leaf(Span(span.source, parts[2].start, parts[2].end), "SYMBOL")
            return Loop(span, "for", target, nodes[0], nodes[1])
        case "WHILE":
            return Loop(span, "while", None, nodes[0], nodes[1])
        case "REPEAT":
            return Loop(span, "repeat", None, None, nodes[0])
    if parts[1].token in ("NS_GET", "NS_GET_INT"):
        return Name(span, unquote(_text(span, parts[2])), unquote(_text(span, parts[0])))
    return Operator(span, _text(span, parts[0]), nodes)


def _leaf(span: Span, token: str) -> Node:
    text = span.text
    if token == "STR_CONST":
        return Constant(span, unquote(text))
    if token == "NULL_CONST":
        return Constant(span, None)
    if token in ("BREAK", "NEXT"):
        return Opaque(span, text)
    if token != "NUM_CONST" or text.startswith("NA"):
        return Name(span, unquote(text))
    if text in ("TRUE", "FALSE"):
        return Constant(span, text == "TRUE")
    return Opaque(span, "complex") if text.endswith("i") else Constant(span, number(text))


def _continued(span: Span, first: Node, rest: list[_ParseRow]) -> Node:
    """An expression that begins with another: a call, a subscript or a binary operator."""
    if not rest:
        return first
    symbol = _text(span, rest[0])
    if symbol == "(":
        return Call(span, _as_name(first), _arguments(span, rest[1:]))
    if symbol in ("[", "[["):
        inside = rest[1:] if symbol == "[" else rest[1:-1]
        nothing = (Argument(Span(span.source, rest[0].end, rest[0].end), None),)
        return Index(span, first, _arguments(span, inside) or nothing, symbol == "[[")
    if symbol in ("$", "@"):
        return Attribute(span, first, unquote(_text(span, rest[1])))
    (second,) = _nodes(rest)
    if symbol in PIPES:
        stage = Stage(second.span, symbol, second)
        if isinstance(first, Pipe):
            return Pipe(span, first.head, (*first.stages, stage))
        return Pipe(span, first, (stage,))
    if symbol in _ASSIGNMENTS:
        target, value = (second, first) if symbol.startswith("->") else (first, second)
        return Assignment(span, (_as_name(target),), value, symbol)
    return Operator(span, "^" if symbol == "**" else symbol, (first, second))


def _as_name(node: Node) -> Node:
    """R takes a string for a name where it is called or assigned to."""
    if isinstance(node, Constant) and isinstance(node.value, str):
        return Name(node.span, node.value)
    return node


def _arguments(span: Span, parts: list[_ParseRow]) -> tuple[Argument, ...]:
    """The arguments or parameters in `parts`, which end with the closing bracket."""
    if len(parts) == 1:
        return ()
    arguments, begun = [], 0
    for at, part in enumerate(parts):
        if part.token != "','" and at < len(parts) - 1:
            continue
        if own := parts[begun:at]:
            name = None if own[0].node else unquote(_text(span, own[0]))
            whole = Span(span.source, own[0].start, own[-1].end)
            arguments.append(Argument(whole, own[-1].node, name))
        else:
            arguments.append(Argument(Span(span.source, part.start, part.start), None))
        begun = at + 1
    return tuple(arguments)
