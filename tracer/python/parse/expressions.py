"""libcst's expressions as neutral nodes."""

from __future__ import annotations

import ast
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Attribute,
    Branch,
    Call,
    Collection,
    Constant,
    Function,
    Index,
    Name,
    Node,
    Opaque,
    Operator,
    Slice,
)
from unwrangle.tracer.python.parse.cursor import Cursor
from unwrangle.tracer.python.parse.grammar import Concrete

_KEYWORDS = {"True": True, "False": False, "None": None}
_SYMBOLS = {
    "Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//",
    "Modulo": "%", "Power": "**", "MatrixMultiply": "@", "LeftShift": "<<", "RightShift": ">>",
    "BitOr": "|", "BitAnd": "&", "BitXor": "^", "BitInvert": "~", "Plus": "+", "Minus": "-",
    "And": "and", "Or": "or", "Not": "not", "Equal": "==", "NotEqual": "!=",
    "LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">", "GreaterThanEqual": ">=",
    "In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not",
}  # fmt: skip


class Expressions(Cursor):
    """Each method takes the tokens of one kind of node, and is told where the node starts."""

    def expression(self, node: Any) -> Node:
        # A tuple or a generator owns its innermost parentheses.
        own = node.kind in ("Tuple", "GeneratorExp")
        parentheses = max(0, len(node.lpar) - own)
        self.take(*"(" * parentheses)
        made: Node = _METHODS[node.kind](self, node, self.next())
        self.take(*")" * parentheses)
        return made

    def optional(self, node: Any, *before: str) -> Node | None:
        if node is None:
            return None
        self.take(*before)
        return self.expression(node)

    def identifier(self, node: Concrete) -> str:
        self.take(node.value)
        return node.value if node.value.isascii() else unicodedata.normalize("NFKC", node.value)

    def symbol(self, operator: Concrete) -> str:
        name = operator.kind
        symbol = _SYMBOLS[name.removesuffix("Assign")] + "=" * name.endswith("Assign")
        self.take(*symbol.split())
        return symbol

    def arguments(self, arguments: Sequence[Concrete]) -> tuple[Argument, ...]:
        made = []
        for argument in arguments:
            start = self.next()
            self.take(argument.star)
            name = self.identifier(argument.keyword) if argument.keyword else None
            value = self.optional(argument.value, "=" if name else "")
            made.append(Argument(self.since(start), value, name, len(argument.star)))
        return tuple(made)

    def parameters(self, node: Concrete) -> tuple[Argument, ...]:
        made = [self._parameter(parameter) for parameter in node.posonly_params]
        if made:
            self.take("/")
        made += map(self._parameter, node.params)
        if node.star_arg and node.star_arg.kind == "Param":
            made.append(self._parameter(node.star_arg, 1))
        elif node.kwonly_params:
            self.take("*")
        made += map(self._parameter, node.kwonly_params)
        if node.star_kwarg:
            made.append(self._parameter(node.star_kwarg, 2))
        return tuple(made)

    def _parameter(self, node: Concrete, stars: int = 0) -> Argument:
        start = self.next()
        self.take("*" * stars)
        name = self.identifier(node.name)
        self.optional(node.annotation and node.annotation.annotation, ":")
        default = self.optional(node.default, "=")
        return Argument(self.since(start), default, name, stars)

    def _name(self, node: Concrete, start: int) -> Node:
        name = self.identifier(node)
        if name in _KEYWORDS:
            return Constant(self.since(start), _KEYWORDS[name])
        return Name(self.since(start), name)

    def _literal(self, node: Concrete, start: int) -> Node:
        self.take_here(node.value)
        value = _evaluate(node.value)
        if isinstance(value, (bytes, complex)):
            return Opaque(self.since(start), type(value).__name__)
        return Constant(self.since(start), value)

    def _ellipsis(self, node: Concrete, start: int) -> Node:
        self.take("...")
        return Opaque(self.since(start), "ellipsis")

    def _concatenation(self, node: Concrete, start: int) -> Node:
        pieces = [self.expression(node.left), self.expression(node.right)]
        if isinstance(pieces[0], Opaque) and pieces[0].kind == "bytes":
            return Opaque(self.since(start), "bytes")
        texts = [str(piece.value) for piece in pieces if isinstance(piece, Constant)]
        if len(texts) == len(pieces):
            return Constant(self.since(start), "".join(texts))
        parts = [p for piece in pieces for p in getattr(piece, "parts", (piece,))]
        return Opaque(self.since(start), "fstring", tuple(parts))

    def _fstring(self, node: Concrete, start: int) -> Node:
        self.take_here(node.start)
        parts = self._fstring_parts(node.parts, raw="r" in node.start.lower())
        self.take_here(node.end)
        return Opaque(self.since(start), "fstring", parts)

    def _fstring_parts(self, parts: Sequence[Any], raw: bool) -> tuple[Node, ...]:
        made: list[Node] = []
        for part in parts:
            start = self.end
            if part.value is not None:
                self.take_here(part.value)
                text = part.value.replace("{{", "{").replace("}}", "}")
                made.append(Constant(self.since(start), text if raw else _unescape(text)))
                continue
            self.take_here("{")
            inside: tuple[Node, ...] = (self.expression(part.expression),)
            formatted = [self.take_if("="), self.take_if("!"), part.format_spec]
            self.take(part.conversion or "")
            if self.take_if(":"):
                inside += self._fstring_parts(part.format_spec or (), raw)
            self.take("}")
            made += [Opaque(self.since(start), "format", inside)] if any(formatted) else inside
        return tuple(made)

    def _attribute(self, node: Concrete, start: int) -> Node:
        owner = self.expression(node.value)
        self.take(".")
        name = self.identifier(node.attr)
        return Attribute(self.since(start), owner, name)

    def _call(self, node: Concrete, start: int) -> Node:
        function = self.expression(node.func)
        self.take("(")
        arguments = self.arguments(node.args)
        self.take(")")
        return Call(self.since(start), function, arguments)

    def _subscript(self, node: Concrete, start: int) -> Node:
        owner = self.expression(node.value)
        self.take("[")
        positions = tuple(self._position_in_subscript(element.slice) for element in node.slice)
        self.take("]")
        return Index(self.since(start), owner, positions)

    def _position_in_subscript(self, node: Any) -> Argument:
        start = self.next()
        if node.kind == "Index":
            value = self.optional(node.value, node.star or "")
            return Argument(self.since(start), value, stars=len(node.star or ""))
        lower = self.optional(node.lower)
        self.take(":")
        upper = self.optional(node.upper)
        if node.second_colon is not None:
            self.take(":")
        step = self.optional(node.step)
        return Argument(self.since(start), Slice(self.since(start), lower, upper, step))

    def _binary(self, node: Concrete, start: int) -> Node:
        left, symbol = self.expression(node.left), self.symbol(node.operator)
        right = self.expression(node.right)
        return Operator(self.since(start), symbol, (left, right))

    def _unary(self, node: Concrete, start: int) -> Node:
        symbol, operand = self.symbol(node.operator), self.expression(node.expression)
        return Operator(self.since(start), "invert" if symbol == "~" else symbol, (operand,))

    def _comparison(self, node: Concrete, start: int) -> Node:
        operands = [self.expression(node.left)]
        for comparison in node.comparisons:
            symbol = self.symbol(comparison.operator)
            operands.append(self.expression(comparison.comparator))
        if len(operands) == 2:
            return Operator(self.since(start), symbol, tuple(operands))
        return Opaque(self.since(start), "comparison", tuple(operands))

    def _starred(self, node: Concrete, start: int) -> Node:
        self.take("*")
        value = self.expression(node.value)
        return Opaque(self.since(start), "starred", (value,))

    def _items(self, elements: Sequence[Any]) -> tuple[Node, ...]:
        return tuple(
            self.expression(element.value if element.kind == "Element" else element)
            for element in elements
        )

    def _tuple(self, node: Concrete, start: int) -> Node:
        self.take("(" if node.lpar else "")
        items = self._items(node.elements)
        if node.lpar:
            self.take(")")
        elif node.elements[-1].comma is not None:
            self.take_comma()
        return Collection(self.since(start), "tuple", items)

    def _list_or_set(self, node: Concrete, start: int) -> Node:
        is_list = node.kind == "List"
        self.take("[" if is_list else "{")
        items = self._items(node.elements)
        self.take("]" if is_list else "}")
        return Collection(self.since(start), "list" if is_list else "set", items)

    def _dict(self, node: Concrete, start: int) -> Node:
        self.take("{")
        keys, items = [], []
        for element in node.elements:
            keys.append(self.optional(element.key))
            self.take("**" if keys[-1] is None else ":")
            items.append(self.expression(element.value))
        self.take("}")
        return Collection(self.since(start), "dict", tuple(items), tuple(keys))

    def _comprehension(self, node: Concrete, start: int) -> Node:
        if node.kind == "GeneratorExp":
            brackets = "()" if node.lpar else ""
        else:
            brackets = "[]" if node.kind == "ListComp" else "{}"
        self.take(*brackets[:1])
        if node.kind == "DictComp":
            parts = [self.expression(node.key), self.optional(node.value, ":")]
        else:
            parts = [self.expression(node.elt)]
        clause = node.for_in
        while clause:
            begin = self.next()
            self.take_if("async")
            inside = [self.optional(clause.target, "for"), self.optional(clause.iter, "in")]
            inside += [self.optional(condition.test, "if") for condition in clause.ifs]
            parts.append(self.opaque(begin, "for", inside))
            clause = clause.inner_for_in
        self.take(*brackets[1:])
        return self.opaque(start, "comprehension", parts)

    def _conditional(self, node: Concrete, start: int) -> Node:
        then = self.expression(node.body)
        self.take("if")
        test, otherwise = self.expression(node.test), self.optional(node.orelse, "else")
        return Branch(self.since(start), test, then, otherwise)

    def _lambda(self, node: Concrete, start: int) -> Node:
        self.take("lambda")
        parameters = self.parameters(node.params)
        self.take(":")
        body = self.expression(node.body)
        return Function(self.since(start), parameters, body)

    def _walrus(self, node: Concrete, start: int) -> Node:
        target = self.expression(node.target)
        self.take(":=")
        value = self.expression(node.value)
        return Assignment(self.since(start), (target,), value, ":=")

    def _await(self, node: Concrete, start: int) -> Node:
        return self.opaque(start, "await", [self.optional(node.expression, "await")])

    def _yield(self, node: Concrete, start: int) -> Node:
        self.take("yield")
        if node.value and node.value.kind == "From":
            return self.opaque(start, "yield", [self.optional(node.value.item, "from")])
        return self.opaque(start, "yield", [self.optional(node.value)])

    def opaque(self, start: int, kind: str, parts: Sequence[Node | None] = ()) -> Node:
        return Opaque(self.since(start), kind, tuple(part for part in parts if part))


_METHODS: dict[str, Any] = {
    kind: method
    for kinds, method in {
        "Name": Expressions._name,
        "Integer Float Imaginary SimpleString": Expressions._literal,
        "Ellipsis": Expressions._ellipsis,
        "ConcatenatedString": Expressions._concatenation,
        "FormattedString TemplatedString": Expressions._fstring,
        "Attribute": Expressions._attribute,
        "Call": Expressions._call,
        "Subscript": Expressions._subscript,
        "BinaryOperation BooleanOperation": Expressions._binary,
        "UnaryOperation": Expressions._unary,
        "Comparison": Expressions._comparison,
        "StarredElement": Expressions._starred,
        "Tuple": Expressions._tuple,
        "List Set": Expressions._list_or_set,
        "Dict": Expressions._dict,
        "GeneratorExp ListComp SetComp DictComp": Expressions._comprehension,
        "IfExp": Expressions._conditional,
        "Lambda": Expressions._lambda,
        "NamedExpr": Expressions._walrus,
        "Await": Expressions._await,
        "Yield": Expressions._yield,
    }.items()
    for kind in kinds.split()
}


def _evaluate(literal: str) -> Any:
    if literal[0] in "'\"" and literal[1] != literal[0] and "\\" not in literal:
        return literal[1:-1]
    if literal.isdigit():
        return int(literal)
    with warnings.catch_warnings(action="ignore"):  # an invalid escape is the script's to warn of
        return ast.literal_eval(literal)


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    # The space keeps a backslash at the end, as before a brace, from escaping nothing.
    escaped = f"{text} ".encode("latin-1", "backslashreplace")
    with warnings.catch_warnings(action="ignore"):
        return escaped.decode("unicode_escape", "replace")[:-1]
