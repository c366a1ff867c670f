"""Walking an R script to its pipes, knowing at each what stands between it and its statement."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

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
    Operator,
    Pipe,
    Program,
    bare,
    walk,
)
from unwrangle.r_support.nodes import as_call, formula_body
from unwrangle.r_support.unchain.evaluation import (
    Definitions,
    function_name,
    takes_lambda,
    why_not_first,
)
from unwrangle.tracer.naming import Names
from unwrangle.tracer.rewriting import Position, Rewriter, reindented

_LINE_END = re.compile(r"[ \t]*[#\r\n]")


@dataclass(frozen=True)
class RPosition(Position):
    inputs: Mapping[Node, str] = field(default_factory=dict)
    """The placeholders of the stages around, with what takes their place."""
    mask: str | None = None
    """Why no variable may be made here, even in braces."""
    quoted: str | None = None
    """Why the code here must stay as it is written."""
    dot_in_use: bool = False
    prints: bool = False
    """A statement here prints its value."""
    statement: Node | None = None
    target: str = ""

    def masked(self, reason: str) -> RPosition:
        return replace(self.behind(reason), mask=self.mask or reason)

    def verbatim(self, reason: str) -> RPosition:
        return replace(self.masked(reason), quoted=self.quoted or reason)


class Walker(Rewriter):
    """Gives each node's new text. A subclass says what becomes of a pipe."""

    def __init__(self, program: Program, known: Definitions, mask: str | None) -> None:
        super().__init__(program)
        self._mask = mask
        self.known = known
        self._pipes = [found.start() for found in re.finditer(r"%[^%\n]*[>$]%|\|>", self.text)]

    def pipe(self, pipe: Pipe, at: RPosition) -> str:
        raise NotImplementedError

    def whole(self, names: Names) -> str:
        at = RPosition([], "", names, mask=self._mask, prints=True, dot_in_use="." in self.known)
        parts = [(node, self._statement(node, at)) for node in self.program.body.statements]
        return self.spliced(0, len(self.text), parts)

    def render(self, node: Node, at: RPosition) -> str:
        if isinstance(node, Name | Constant):
            return at.inputs.get(node) or self.literal(node.span)
        if not at.inputs and not self._has_pipe(node) and "\n" not in node.span.text:
            return node.span.text
        if isinstance(node, Pipe):
            return self.pipe(node, at)
        if isinstance(node, Assignment):
            return self._assignment(node, at)
        return self.spliced(node.span.start, node.span.end, self._parts(node, at))

    def _has_pipe(self, node: Node) -> bool:
        return bisect_left(self._pipes, node.span.start) < bisect_left(self._pipes, node.span.end)

    def _parts(self, node: Node, at: RPosition) -> list[tuple[Node, str]]:
        if isinstance(node, Call):
            return [(node.function, self.render(node.function, at)), *self.arguments(node, at)]
        if isinstance(node, Block):
            inside = replace(at, prints=False)
            return [(part, self._statement(part, inside)) for part in node.statements]
        if isinstance(node, Function):
            late = at.masked("it is a default, which runs only if it is needed")
            body = replace(at, names=at.names.nested(), mask=self._mask, prints=False, target="")
            defaults = [(p, self.render(p, late)) for p in node.parameters]
            return [*defaults, (node.body, self._body(node.body, body))]
        if isinstance(node, Branch):
            arms = [(arm, self._body(arm, at)) for arm in (node.then, node.otherwise) if arm]
            return [(node.test, self.render(node.test, at)), *arms]
        if isinstance(node, Loop):
            again = at if node.kind == "for" else at.masked("it runs again before every pass")
            head = [(node.over, self.render(node.over, again))] if node.over else []
            return [*head, (node.body, self._body(node.body, at))]
        parts = list(node.children())
        places = [
            self._position_in(node, number, at.after(parts[:number]))
            for number in range(len(parts))
        ]
        return [(part, self.render(part, place)) for part, place in zip(parts, places, strict=True)]

    def _position_in(self, node: Node, number: int, at: RPosition) -> RPosition:
        if isinstance(node, Index) and number:
            return at.masked("it stands in brackets, which may evaluate it among a table's columns")
        if isinstance(node, Operator):
            if node.symbol == "~":
                return at.masked("it stands in a formula")
            if number and node.symbol in ("&&", "||"):
                return at.behind(f"it stands after {node.symbol}, so it may not run there and then")
            if node.symbol == "?":
                return at.verbatim("? takes its code")
            is_function = node.symbol.startswith("%") or node.symbol in self.known.values
            if is_function and self._has_pipe(node.operands[number]):
                call = as_call(node)
                return self._in_argument(call, call.arguments[number], at)
        return at

    def arguments(self, call: Call, at: RPosition) -> list[tuple[Node, str]]:
        """The new text of each argument that is written out, as a pipe's input need not be."""
        values = ((a, a.value) for a in call.arguments if a.value and a.value.span.text)
        return [(value, self._argument(call, argument, value, at)) for argument, value in values]

    def _argument(self, call: Call, argument: Argument, value: Node, at: RPosition) -> str:
        name = function_name(call)
        if not self._has_pipe(value) or isinstance(value, Function):
            return self.render(value, at)
        if formula_body(value) and takes_lambda(name) and self.known.is_familiar(call):
            body = next(value.children())
            inside = replace(at, names=at.names.nested(), mask=None, target="", dot_in_use=True)
            return self.spliced(
                value.span.start, value.span.end, [(body, self._body(body, inside))]
            )
        treatment = self.known.treatment(call, argument)
        if treatment.timing == "late" and not treatment.sees_code:
            return self._body(value, at)
        return self.render(value, self._in_argument(call, argument, at))

    def _in_argument(self, call: Call, argument: Argument, at: RPosition) -> RPosition:
        name, treatment = function_name(call), self.known.treatment(call, argument)
        place = call.arguments.index(argument)
        earlier, later = call.arguments[:place], call.arguments[place + 1 :]
        among_columns = f"{name}() evaluates it among a table's columns"
        if treatment.sees_code:
            if self.known.only_masks(call, argument):
                return at.masked(among_columns)
            if treatment.timing == "unknown":
                return at.verbatim(why_not_first(call, treatment, "its argument"))
            return at.verbatim(f"{name or 'a function'}() may take the code of its argument")
        if name in ("tibble", "lst") and _may_use(argument, earlier):
            return at.masked(among_columns)
        if treatment.timing != "first":
            return at.behind(why_not_first(call, treatment, "its argument"))
        return at.after([*earlier, *(() if treatment.leads else later)])

    def _assignment(self, node: Assignment, at: RPosition) -> str:
        target, value = node.targets[0], node.value
        named = target.id if isinstance(target, Name) else getattr(target, "name", at.target)
        whole = value if at.statement is node else at.statement
        gap_start, joined = target.span.end, None
        if isinstance(value, Pipe) and "\n" in self.text[gap_start : value.span.start]:
            joined = self.comments(gap_start, value.span.start).all
        above = len(at.above)
        new = self.render(value, replace(at, target=named, statement=whole, prints=at.prints))
        left = self.render(target, at.verbatim("it stands in the target of an assignment"))
        if joined is not None and value in self.were_split:
            at.above[above:above] = joined
            return f"{left} {node.operator} {new}"
        return self.spliced(node.span.start, node.span.end, [(target, left), (value, new)])

    def _own_position(self, node: Node, at: RPosition, indent: str) -> RPosition:
        return replace(at, above=[], indent=indent, barrier=at.mask, earlier=(), statement=node)

    def _statement(self, node: Node, at: RPosition) -> str:
        at = self._own_position(node, at, self.indent_at(node.span.start))
        text = self.render(node, at)
        return self.lines_above(at) + text

    def _body(self, node: Node, at: RPosition) -> str:
        """Code that runs apart from its statement gets braces to hold its stages."""
        indent = self.indent_at(node.span.start)
        at = self._own_position(node, replace(at, prints=False), indent)
        text = self.render(node, at)
        if not at.above:
            return text
        if self._needs_parentheses(node):
            text = f"({text})"
        deeper = indent + ("\t" if "\t" in indent else "  ")
        inside = reindented(self.lines_above(at) + text, indent, deeper)
        return f"{{{self.newline}{deeper}{inside}{self.newline}{indent}}}"

    def _needs_parentheses(self, node: Node) -> bool:
        """A line may begin with an operator in a call, but in braces it would be a statement."""
        if node in self.were_split or bare(node) is not node:
            return False
        if not isinstance(node, Operator | Pipe | Assignment | Attribute | Branch):
            return False
        parts = sorted(node.children(), key=lambda part: part.span.start)
        ends = () if isinstance(node, Branch) else (part.span.end for part in parts[:-1] or parts)
        broken = any(end < node.span.end and _LINE_END.match(self.text, end) for end in ends)
        return broken or any(map(self._needs_parentheses, parts))


def _may_use(argument: Argument, columns: Sequence[Argument]) -> bool:
    """Whether it may name one of these columns. One without a name may be a whole table."""
    names = {column.name for column in columns}
    return None in names or any(isinstance(n, Name) and n.id in names for n in walk(argument))
