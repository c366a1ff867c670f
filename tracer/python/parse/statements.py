"""libcst's statements as neutral nodes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Assignment, Block, Branch, Function, Loop, Node, Opaque, Program
from unwrangle.tracer.python.magics import Magic
from unwrangle.tracer.python.parse.expressions import Expressions
from unwrangle.tracer.python.parse.grammar import Concrete

_TOKEN = re.compile(
    r"""[rRbBuU]{0,2}(?:(\"\"\"|''')(?:\\.|[^\\])*?\1|(["'])(?:\\.|[^\\])*?\2)|\w+|.""", re.DOTALL
)


class Statements(Expressions):
    def __init__(self, source: Source, text: str, magics: Mapping[int, Magic]) -> None:
        super().__init__(source, text)
        self._magics = magics

    def program(self, module: Concrete) -> Program:
        statements = self._statements(module.body)
        self.next()
        whole = Span(self.source, 0, len(self.text))
        return Program(self.source, Block(whole, statements), tuple(self.comments))

    def _statements(self, nodes: Sequence[Any]) -> tuple[Node, ...]:
        made: list[Node] = []
        for node in nodes:
            if node.kind == "SimpleStatementLine":
                made += self._statements(node.body)
            else:
                made.append(_METHODS[node.kind](self, node, self.next()))
        return tuple(made)

    def _suite(self, node: Any, *before: str) -> Block:
        self.take(*before, ":")
        start = self.next()
        statements = self._statements(node.body)
        return Block(self.since(start), statements)

    def _else(self, node: Any, word: str = "else") -> Block | None:
        return self._suite(node.body, word) if node else None

    def _pass_over(self, *stops: str) -> None:
        """Move past code that never runs on tables, up to one of `stops` outside brackets."""
        depth = 0
        while token := _TOKEN.match(self.text, self.next()):
            if not depth and token[0] in stops:
                return
            depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
            self.take_here(token[0])

    def _expression_statement(self, node: Concrete, start: int) -> Node:
        made = self.expression(node.value)
        if magic := self._magics.get(start):
            return Opaque(Span(self.source, start, magic.end), "magic")
        return made

    def _assign(self, node: Concrete, start: int) -> Node:
        targets = []
        for target in node.targets:
            targets.append(self.expression(target.target))
            self.take("=")
        value = self.expression(node.value)
        return Assignment(self.since(start), tuple(targets), value, "=")

    def _annotated(self, node: Concrete, start: int) -> Node:
        target = self.expression(node.target)
        self.optional(node.annotation.annotation, ":")
        if value := self.optional(node.value, "="):
            return Assignment(self.since(start), (target,), value, "=")
        return self.opaque(start, "annotation", [target])

    def _augmented(self, node: Concrete, start: int) -> Node:
        target, symbol = self.expression(node.target), self.symbol(node.operator)
        value = self.expression(node.value)
        return Assignment(self.since(start), (target,), value, symbol)

    def _keyword(self, node: Concrete, start: int) -> Node:
        word = node.kind.lower()
        self.take(word)
        parts = [getattr(node, field) for field in ("value", "target", "test", "msg", "exc")]
        parts += [item.name for item in node.names or ()]
        made = [self.optional(part) for part in parts]
        if cause := node.cause:
            made.append(self.optional(cause.item, "from"))
        return self.opaque(start, word, made)

    def _import(self, node: Concrete, start: int) -> Node:
        if node.kind == "ImportFrom":
            self.take("from", *"." * len(node.relative))
            self.optional(node.module)
        self.take("import")
        bracketed = self.take_if("(")
        if not self.take_if("*"):
            for alias in node.names:
                self.expression(alias.name)
                self.optional(alias.asname and alias.asname.name, "as")
        if bracketed:
            self.take(")")
        return self.opaque(start, "import")

    def _type_alias(self, node: Concrete, start: int) -> Node:
        self._pass_over("=")
        self.optional(node.value, "=")
        return self.opaque(start, "type")

    def _if(self, node: Concrete, start: int, word: str = "if") -> Node:
        self.take(word)
        test, then = self.expression(node.test), self._suite(node.body)
        if node.orelse and node.orelse.kind == "If":
            otherwise: Node | None = self._if(node.orelse, self.next(), "elif")
        else:
            otherwise = self._else(node.orelse)
        return Branch(self.since(start), test, then, otherwise)

    def _for(self, node: Concrete, start: int) -> Node:
        self.take_if("async")
        target, over = self.optional(node.target, "for"), self.optional(node.iter, "in")
        body, otherwise = self._suite(node.body), self._else(node.orelse)
        return Loop(self.since(start), "for", target, over, body, otherwise)

    def _while(self, node: Concrete, start: int) -> Node:
        test = self.optional(node.test, "while")
        body, otherwise = self._suite(node.body), self._else(node.orelse)
        return Loop(self.since(start), "while", None, test, body, otherwise)

    def _try(self, node: Concrete, start: int) -> Node:
        parts: list[Node | None] = [self._suite(node.body, "try")]
        for handler in node.handlers:
            begin = self.next()
            self.take("except")
            self.take_if("*")
            caught = self.optional(handler.type)
            name = self.optional(handler.name and handler.name.name, "as")
            parts.append(self.opaque(begin, "except", [caught, name, self._suite(handler.body)]))
        parts += [self._else(node.orelse), self._else(node.finalbody, "finally")]
        return self.opaque(start, "try", parts)

    def _with(self, node: Concrete, start: int) -> Node:
        self.take_if("async")
        bracketed = node.lpar is not None
        self.take("with", *"(" * bracketed)
        parts = []
        for item in node.items:
            begin = self.next()
            value = self.expression(item.item)
            target = self.optional(item.asname and item.asname.name, "as")
            parts.append(self.opaque(begin, "as", [value, target]))
        return self.opaque(start, "with", [*parts, self._suite(node.body, *")" * bracketed)])

    def _match(self, node: Concrete, start: int) -> Node:
        parts = [self.optional(node.subject, "match")]
        self.take(":")
        for case in node.cases:
            begin = self.next()
            self._pass_over("if", ":")
            guard = self.optional(case.guard, "if")
            parts.append(self.opaque(begin, "case", [guard, self._suite(case.body)]))
        return self.opaque(start, "match", parts)

    def _decorators(self, node: Concrete) -> tuple[Node, ...]:
        made = [self.optional(decorator.decorator, "@") for decorator in node.decorators]
        return tuple(decorator for decorator in made if decorator)

    def _def(self, node: Concrete, start: int) -> Node:
        decorators = self._decorators(node)
        self.take_if("async")
        self.take("def")
        name = self.identifier(node.name)
        self._pass_over("(")
        self.take("(")
        parameters = self.parameters(node.params)
        self.take(")")
        self.optional(node.returns and node.returns.annotation, "->")
        body = self._suite(node.body)
        return Function(self.since(start), parameters, body, name, decorators)

    def _class(self, node: Concrete, start: int) -> Node:
        parts: list[Node] = [*self._decorators(node)]
        self._pass_over("(", ":")
        if self.take_if("("):
            parts += self.arguments([*node.bases, *node.keywords])
            self.take(")")
        return self.opaque(start, "class", [*parts, self._suite(node.body)])


_METHODS: dict[str, Any] = {
    kind: method
    for kinds, method in {
        "Expr": Statements._expression_statement,
        "Assign": Statements._assign,
        "AnnAssign": Statements._annotated,
        "AugAssign": Statements._augmented,
        "Return Raise Assert Del Pass Break Continue Global Nonlocal": Statements._keyword,
        "Import ImportFrom": Statements._import,
        "TypeAlias": Statements._type_alias,
        "If": Statements._if,
        "For": Statements._for,
        "While": Statements._while,
        "Try TryStar": Statements._try,
        "With": Statements._with,
        "Match": Statements._match,
        "FunctionDef": Statements._def,
        "ClassDef": Statements._class,
    }.items()
    for kind in kinds.split()
}
