"""What a statement that is no step, such as `total <- sum(sales$kg)`, reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from unwrangle.core.source import Span
from unwrangle.core.syntax import Assignment, Attribute, Block, Constant, Name, Node, Program, walk
from unwrangle.inference.target import Target


class SimpleStatements:
    """The simple statements of a run's code, in the order in which they are written."""

    def __init__(self, programs: Sequence[Program]) -> None:
        self._all = [statement for program in programs for statement in _simple(program.body)]

    def at(self, target: Target) -> Node | None:
        return next((node for node in reversed(self._all) if target.covers(node.span)), None)

    def place_of(self, span: Span) -> int:
        found = (place for place, node in enumerate(self._all) if node.span.contains(span))
        return next(found, len(self._all))

    def assigning(self, name: str, before: Span) -> Node | None:
        for node in reversed(self._all[: self.place_of(before)]):
            targets = node.targets if isinstance(node, Assignment) else ()
            if any(isinstance(target, Name) and target.id == name for target in targets):
                return node
        return None


def _simple(node: Node) -> Iterator[Node]:
    blocks = [inner for inner in walk(node) if isinstance(inner, Block)]
    statements = [statement for block in blocks for statement in block.statements]
    for statement in sorted(statements, key=lambda each: each.span.start):
        if not any(isinstance(inner, Block) for inner in walk(statement)):
            yield statement


def mentioned(statement: Node) -> tuple[list[str], set[str]]:
    """The variables that a statement reads, and every word in it that may be a column's name."""
    nodes = list(walk(statement.value if isinstance(statement, Assignment) else statement))
    variables = [node.id for node in nodes if isinstance(node, Name)]
    words = {node.name for node in nodes if isinstance(node, Attribute)}
    words |= {n.value for n in nodes if isinstance(n, Constant) and isinstance(n.value, str)}
    return variables, words | set(variables)
