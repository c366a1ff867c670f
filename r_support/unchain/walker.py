"""Walking an R script to its pipes, knowing at each what stands between it and its statement."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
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
from unwrangle.r_support.unchain import evaluation
from unwrangle.r_support.unchain.evaluation import Definitions, function_name
from unwrangle.r_support.unchain.stages import fits_model, names_column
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
            if node.symbol in self.known.values:
                call = evaluation.as_call(node)
                return self._for_own(call, call.arguments[number], at, piped=False)
            if number and node.symbol in ("&&", "||", "%||%", "%do%", "%dopar%", "%<-%"):
                return at.behind(f"it stands after {node.symbol}, so it may not run there and then")
        return at

    def arguments(self, call: Call, at: RPosition, piped: bool = False) -> list[tuple[Node, str]]:
        """With `piped`, the call's first argument is a pipe's input and is not among these."""
        name, parts = function_name(call), []
        for number, argument in enumerate(call.arguments):
            if (value := argument.value) is None:
                continue
            first = number == 0 and not piped
            if not self._has_pipe(value):
                text = self.render(value, at)
            elif self.known.functions(call):
                text = self.render(value, self._for_own(call, argument, at, piped))
            elif self.known.is_wrapper(call) and not (name == "switch" and first):
                text = self._body(value, replace(at, prints=name == "capture.output"))
            elif evaluation.takes_lambda(name) and _is_lambda(value):
                body = next(value.children())
                inside = replace(at, names=at.names.nested(), mask=None, target="", dot_in_use=True)
                text = self.spliced(
                    value.span.start, value.span.end, [(body, self._body(body, inside))]
                )
            else:
                text = self.render(value, self._for_library(call, argument, at, first))
            parts.append((value, text))
        return parts

    def _for_own(self, call: Call, argument: Argument, at: RPosition, piped: bool) -> RPosition:
        arguments = (Argument(call.span, None),) * piped + call.arguments
        if self.known.is_lazy_in(call, arguments, argument):
            return at.verbatim(f"{function_name(call)}() may not evaluate it, or not at once")
        return at.after(other for other in call.arguments if other is not argument)

    def _for_library(self, call: Call, argument: Argument, at: RPosition, first: bool) -> RPosition:
        name, value = function_name(call), argument.value
        assert value is not None
        labels = name in evaluation.LABELLING and not (argument.name or self.known.is_table(value))
        if (
            name in evaluation.QUOTING
            or evaluation.records(name)
            or fits_model(call)
            or labels
            or names_column(name, argument, first)
        ):
            return at.verbatim(f"{name}() keeps the code of its argument")
        siblings = {other.name for other in call.arguments}
        uses_sibling = any(isinstance(node, Name) and node.id in siblings for node in walk(value))
        if (name in evaluation.SELF_MASKING and uses_sibling) or (
            name in evaluation.MASKING and not first
        ):
            return at.masked(f"{name}() evaluates it among a table's columns")
        if name in evaluation.CONDITIONAL and not (first and name in ("ifelse", "stopifnot")):
            return at.masked(f"{name}() may not evaluate it")
        if not first and self._may_be_column(value):
            return at.masked(f"{name or 'the function'}() may evaluate it among a table's columns")
        return at.after(call.arguments[: call.arguments.index(argument)])

    def _may_be_column(self, value: Node) -> bool:
        """Whether a pipe begins with a name that the script never makes, and not as a table."""
        return any(
            isinstance(head := bare(pipe.head), Name)
            and head.id != "."
            and head.id not in self.known
            and function_name(pipe.stages[0].body) not in evaluation.MASKING
            for pipe in walk(value)
            if isinstance(pipe, Pipe)
        )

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


def _is_lambda(node: Node) -> bool:
    return isinstance(node, Operator) and node.symbol == "~" and len(node.operands) == 1
