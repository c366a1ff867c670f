"""From a node of the syntax tree to the operand that it stands for."""

from __future__ import annotations

import builtins
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap
from typing import TypeGuard

from unwrangle.core.event import Deferred, OwnFunction, Scalar, Unseen, Value, Vector, reference
from unwrangle.core.syntax import (
    Argument,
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
    called_name,
    walk,
)
from unwrangle.core.table import Table
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Field, Given, Quoted, Variable, terms
from unwrangle.plan.operation import Plan
from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas import own_functions
from unwrangle.tracer.read.pandas.alignment import CurrentRow, RowLoop, elementwise, views_in
from unwrangle.tracer.read.pandas.applying import pieces_of
from unwrangle.tracer.read.pandas.attributes import Accessor, attribute, library
from unwrangle.tracer.read.pandas.column_index import ColumnIndex
from unwrangle.tracer.read.pandas.columns import isin
from unwrangle.tracer.read.pandas.computing import column_type, computed
from unwrangle.tracer.read.pandas.formats import formatted, joined, joined_label
from unwrangle.tracer.read.pandas.indexing import subscript
from unwrangle.tracer.read.pandas.library import fixed_items, items_of
from unwrangle.tracer.read.pandas.materialising import Materialiser
from unwrangle.tracer.read.pandas.operands import (
    Callee,
    Captured,
    Computed,
    Operand,
    Plain,
    Symbolic,
    as_constant,
    as_dict,
    as_label,
    as_sequence,
    captured,
    constant,
    folded,
    is_constant,
    is_list,
    not_constant,
)
from unwrangle.tracer.read.pandas.operators import ON_CONSTANTS, operate, truth, unary
from unwrangle.tracer.read.pandas.summaries import Totals
from unwrangle.tracer.read.pandas.views import View
from unwrangle.tracer.worker.labels import name_of

MOST_NODES = 200_000
"""Functions are read anew for each column and each call, so the work needs a bound."""
_COMPARISON = re.compile(r"not\s+in|is\s+not|[<>=!]=|[<>]|in|is")
_ON_ONE_CONSTANT: dict[str, Callable[..., Plain]] = {
    "-": operator.neg,
    "+": operator.pos,
    "invert": operator.inv,
    "not": operator.not_,
}
_GIVEN_THE_READER = ("query", "eval")
"""These methods read a text, which may name the variables."""
_ON_FLAGS = {"&": operator.and_, "|": operator.or_}


class NodeReader(Symbolic):
    """Reads code among a step's captured values and the local names of the functions around it."""

    def __init__(self, values: Mapping[str, Value], around: NodeReader | Materialiser) -> None:
        self.values = values
        self.materialise: Materialiser = (
            around.materialise if isinstance(around, NodeReader) else around
        )
        outer = around if isinstance(around, NodeReader) else None
        self.for_each_row: bool = bool(outer and outer.for_each_row)
        """It reads a function that is called with one value or row at a time."""
        self.for_each_group: bool = bool(outer and outer.for_each_group)
        self.locals: dict[str, Operand] = {}
        self.in_step = outer is None
        """Whether the values are the step's own, so that a plan can name them."""
        self.in_query = False
        self._receiver: View | None = None
        """The first table that the last call or subscript was given."""
        self.open_calls: list[Function] = outer.open_calls if outer else []
        self._sources: dict[int, Expression] = outer._sources if outer else {}
        self._budget: list[int] = outer._budget if outer else [MOST_NODES]

    def inner(self, names: Mapping[str, Operand]) -> NodeReader:
        reader = NodeReader(self.values, self)
        reader.locals = {**self.locals, **names}
        reader.in_step, reader.in_query = self.in_step, self.in_query
        return reader

    def read(self, node: Node) -> Operand:
        """The operand. What is not understood is a quoted cell."""
        try:
            if isinstance(node, Name) and node.id in self.locals:
                return self.locals[node.id]
            if self._is_captured(node):
                name = reference(node)
                value = self.values[name]
                return self.operand_of(
                    value, Variable(name, node) if self.in_step else Given(name, value)
                )
            result = self.read_form(node)
            return self._materialised(node, result) if isinstance(result, Plan) else result
        except Unreadable as fault:
            return Computed(Quoted(node.span.text, str(fault), self._mentioned(node)))

    def _materialised(self, node: Node, made: Plan) -> View | Plan:
        if self.for_each_group:
            return made
        if (like := self._receiver) is None or self.for_each_row:
            raise Unreadable("a table is made inside an expression")
        return self.materialise(made, like, False if called_name(node) == "to_frame" else None)

    def _is_captured(self, node: Node) -> bool:
        if isinstance(node, Constant) or reference(node) not in self.values:
            return False
        if isinstance(node, Name):
            return True
        local = self.locals and any(
            isinstance(part, Name) and part.id in self.locals for part in walk(node)
        )
        value = self.values[reference(node)]
        # The code may say more than what it gave: that these are names, or a slice, or a type.
        is_vague = isinstance(value, Vector) or _holds_unseen(value)
        return not local and not (is_vague and self._is_understood(node))

    def _is_understood(self, node: Node) -> bool:
        try:
            result = self.read_form(node)
        except Unreadable:
            return False
        return not isinstance(result, Computed) or not any(
            isinstance(term, Quoted) for term in terms(result.expression)
        )

    def operand_of(self, value: Value, source: Variable | Given) -> Operand:
        if isinstance(value, Table):
            return self._view(value, source)
        if isinstance(value, OwnFunction):
            return own_functions.own_function(value.node, NodeReader(value.values, self))
        if isinstance(value, Unseen):
            return library(value.name, captured=True)
        if isinstance(value, Deferred):
            raise Unreadable(f"the value of {source.name} is not known")
        if isinstance(value, Vector) or _is_plain(value):
            return value if value is None or isinstance(value, bool) else Captured(source, value)

        def part(key: Scalar, item: Value) -> Operand:
            return self.operand_of(item, Given(f"{source.name}[{key!r}]", item))

        if isinstance(value, dict):
            return {key: part(key, item) for key, item in value.items()}
        return list(starmap(part, enumerate(value))) if isinstance(value, list) else value

    def _view(self, table: Table, source: Expression) -> View:
        """A table goes by one name, however many it has."""
        return View.of(table, self._sources.setdefault(id(table), source), self.materialise)

    def _mentioned(self, node: Node) -> tuple[Expression, ...]:
        """The columns that some code names plainly."""
        found: list[Expression] = []
        for part in walk(node):
            owner = part.owner if isinstance(part, Attribute | Index) else part
            if not isinstance(owner, Name) or self._budget[0] < 0:
                continue
            known = self.locals.get(owner.id, self.values.get(owner.id))
            if isinstance(known, Table):
                known = self._view(known, Variable(owner.id, owner))
            table = known.table if isinstance(known, CurrentRow) else known
            if isinstance(table, View):
                inside = [one.value for one in walk(part) if isinstance(one, Constant)]
                labels = [part.name] if isinstance(part, Attribute) else inside
                names = table.columns if table.series else map(table.find, labels)
                cells = [table.columns[name] for name in names if name]
            else:
                cells = [known] if isinstance(known, Computed) else []
            fields = (term for one in cells for term in terms(one.expression))
            found += [field for field in fields if isinstance(field, Field) and field not in found]
        return tuple(found)

    def read_form(self, node: Node) -> Operand:
        """The operand, from the node's parts. Raises `Unreadable` if the node itself is unknown."""
        self._budget[0] -= 1
        if self._budget[0] < 0:
            raise Unreadable("the code is too long to follow")
        match node:
            case Constant(value=value):
                return value
            case Name(id=name) if hasattr(builtins, name):
                return library(f"builtins.{name}")
            case Name(id=name):
                raise Unreadable(f"the value of {name} is not known")
            case Attribute(owner=owner, name=name):
                subject = self.read(owner)
                self._note_receiver(
                    node,
                    subject.table if isinstance(subject, Totals) else subject,
                )
                return attribute(subject, name)
            case Index(owner=owner, arguments=arguments):
                subject, key = self.read(owner), self.key(arguments)
                self._note_receiver(
                    node, subject.owner if isinstance(subject, Accessor) else subject
                )
                return self._as_written(node, subscript(subject, key))
            case Slice(lower=lower, upper=upper, step=step):
                return slice(*(part and self.read(part) for part in (lower, upper, step)))
            case Call():
                return self._as_written(node, self._call(node))
            case Operator():
                return self._as_written(node, self._operator(node))
            case Collection():
                return self._collection(node)
            case Function():
                return own_functions.own_function(node, self)
            case Branch(test=test, then=then, otherwise=Node() as otherwise):
                return own_functions.either(
                    self.read(test), lambda: self.read(then), lambda: self.read(otherwise)
                )
            case Opaque(kind="fstring", parts=parts):
                return self._as_written(node, joined([self._formatted(part) for part in parts]))
            case Opaque(kind="comparison"):
                return self._comparisons(node)
            case Opaque(kind="comprehension"):
                return self._comprehension(node)
        raise Unreadable("this kind of code is not understood")

    def _note_receiver(self, node: Node, operands: Operand) -> None:
        self._receiver = next(views_in(operands), None)
        self.materialise.code = node.span.text

    def _as_written(self, node: Node, result: Operand) -> Operand:
        """A value worked out from variables goes by the code that gives it."""
        if isinstance(result, Captured) and isinstance(result.expression, Given):
            return captured(node.span.text, result.value, result.label)
        return result

    def key(self, arguments: tuple[Argument, ...]) -> Operand:
        parts = tuple(self.read(one.value) for one in arguments if one.value)
        return parts[0] if len(parts) == 1 else parts

    def arguments(self, call: Call) -> tuple[list[Operand], dict[str, Operand]]:
        given: list[Operand] = []
        options: dict[str, Operand] = {}
        for argument in call.arguments:
            value = self._argument(argument.value) if argument.value else None
            if argument.stars == 2:
                options |= {name_of(as_label(key)): item for key, item in as_dict(value).items()}
            elif argument.name:
                options[argument.name] = value
            else:
                given += fixed_items(value) if argument.stars else [value]
        return given, options

    def _argument(self, node: Node) -> Operand:
        """A part of a column's dates may be captured too, but its code says how it was made."""
        is_part = isinstance(node, Attribute) and getattr(node.owner, "name", "") in ("dt", "cat")
        return self.read_form(node) if is_part and self._is_understood(node) else self.read(node)

    def _call(self, node: Call) -> Operand:
        function = self.read(node.function)
        if not isinstance(function, Callee):
            raise not_constant(function, "an unknown call")
        if function.name == "builtins.zip" and [one.stars for one in node.arguments] == [1]:
            lists = self.read(node.arguments[0].value or node.function)
            if isinstance(lists, View) and lists.value.type == "list":
                return [lists.column(piece) for piece in pieces_of(lists, lists.value, min)]
        receiver = self._receiver if isinstance(node.function, Attribute) else None
        given, options = self.arguments(node)
        self._note_receiver(node, [receiver, given, options])
        if function.name in _GIVEN_THE_READER:
            options["reader"] = self
        return function(*given, **options)

    def _operator(self, node: Operator) -> Operand:
        left, symbol = self.read(node.operands[0]), node.symbol
        if len(node.operands) == 1:
            if isinstance(left, ColumnIndex):
                return left.each(operator.not_)
            if is_constant(left):
                return folded(symbol, _ON_ONE_CONSTANT[symbol], left)
            return elementwise(lambda x: unary(symbol, x), left)
        if symbol in ("and", "or"):
            return self._connective(symbol, left, node.operands[1])
        return self.operate(symbol, left, self.read(node.operands[1]))

    def _connective(self, symbol: str, left: Operand, second: Node) -> Operand:
        if is_constant(left):
            return self.read(second) if bool(left) == (symbol == "and") else left
        right = self.read(second)
        if not self.in_query and column_type(right) not in ("boolean", None):
            yes, no = (right, left) if symbol == "and" else (left, right)
            return own_functions.either(left, lambda: yes, lambda: no)
        connective = fn.and_ if symbol == "and" else fn.or_
        return elementwise(lambda x, y: computed(connective(truth(x), truth(y))), left, right)

    def operate(self, symbol: str, left: Operand, right: Operand) -> Operand:
        on_constants = ON_CONSTANTS.get(symbol) or _ON_FLAGS.get(symbol)
        if on_constants and "in" not in symbol and (header := _header_among(left, right)):
            sides = (as_sequence(x) if is_list(x) else [x] * len(header) for x in (left, right))
            return header.like(map(constant, map(partial(folded, symbol, on_constants), *sides)))
        if symbol in ("in", "not in") and isinstance(right, View) and not right.series:
            right = ColumnIndex.of(right)
        if on_constants and _are_plain(left, right):
            result = folded(symbol, on_constants, left, right)
            if symbol == "+" and isinstance(result, Captured) and _are_names(result.value):
                result.label = joined_label([left, right])
            return result
        if self.for_each_row and {type(left), type(right)} == {View, Computed}:
            raise Unreadable("a whole table is searched for each row")
        if symbol == "+" and is_list(left) and is_list(right):
            return [*as_sequence(left), *as_sequence(right)]
        if self.in_query and symbol in ("==", "!=") and is_list(right):
            symbol = "in" if symbol == "==" else "not in"
        if self.in_query and "in" in symbol.split() and isinstance(left, View):
            among = isin(left, right if column_type(right) is None or is_list(right) else [right])
            return among if symbol == "in" else among.each(lambda x: unary("invert", x))
        return operate(symbol, left, right)

    def _comparisons(self, node: Opaque) -> Operand:
        values, text = [self.read(part) for part in node.parts], node.span.source.text
        result: Operand = None
        for place, (first, second) in enumerate(pairwise(node.parts)):
            spelt = _COMPARISON.findall(text[first.span.end : second.span.start])
            if len(spelt) != 1:
                raise Unreadable("this comparison is not understood")
            test = self.operate(" ".join(spelt[0].split()), values[place], values[place + 1])
            result = test if place == 0 else self.operate("&", result, test)
        return result

    def _collection(self, node: Collection) -> Operand:
        if node.kind == "dict":
            pairs: dict[Operand, Operand] = {}
            for key, item in zip(node.keys, node.items, strict=True):
                value = self.read(item)
                pairs |= as_dict(value) if key is None else {_hashable(self.read(key)): value}
            return pairs
        items: list[Operand] = []
        for item in node.items:
            if isinstance(item, Opaque) and item.kind == "starred":
                items += fixed_items(self.read(item.parts[0]))
            else:
                items.append(self.read(item))
        return tuple(items) if node.kind == "tuple" else items

    def _formatted(self, part: Node) -> Operand:
        if not (isinstance(part, Opaque) and part.kind == "format"):
            return formatted(self.read(part), "")
        value, *specification = part.parts
        if part.span.source.text[value.span.end : part.span.end].lstrip(") ")[0] != ":":
            raise Unreadable("this conversion is not understood")
        text = joined([self._formatted(piece) for piece in specification])
        return formatted(self.read(value), as_constant(text, str))

    def _comprehension(self, node: Opaque) -> Operand:
        clauses = [part for part in node.parts if isinstance(part, Opaque) and part.kind == "for"]
        elements = node.parts[: -len(clauses)]
        target, over, *conditions = clauses[0].parts
        items = items_of(self.read(over))
        if isinstance(items, RowLoop):
            if conditions or len(clauses) > 1 or len(elements) > 1:
                raise Unreadable("this comprehension over rows is not understood")
            value = self.inner(own_functions.unpacked(target, items.item)).read(elements[0])
            return replace(items.rows.column(value), array=True)
        made = [[inner.read(part) for part in elements] for inner in self._passes(clauses)]
        if len(elements) == 2:
            return {_hashable(key): item for key, item in made}
        return [item for (item,) in made]

    def _passes(self, clauses: list[Opaque]) -> Iterator[NodeReader]:
        if not clauses:
            yield self
            return
        target, over, *conditions = clauses[0].parts
        for item in fixed_items(self.read(over)):
            inner = self.inner(own_functions.unpacked(target, item))
            if all(constant(inner.read(condition)) for condition in conditions):
                yield from inner._passes(clauses[1:])


def _hashable(key: Operand) -> Operand:
    """A dict's key as it was read, if it is a label."""
    as_label(key)
    return key


def _are_names(value: Plain | Vector) -> bool:
    return all(isinstance(one, str) for one in (value if isinstance(value, list) else [value]))


def _are_plain(*operands: Operand) -> bool:
    """Constants that Python's own operators apply to, which numpy's arrays are not."""
    arrays = (isinstance(one, Captured) and isinstance(one.value, Vector) for one in operands)
    return is_constant(operands) and not any(arrays)


def _is_plain(value: Value) -> TypeGuard[Plain]:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Scalar)


def _holds_unseen(value: Value) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_unseen, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Unseen)


def _header_among(*operands: Operand) -> ColumnIndex | None:
    return next((one for one in operands if isinstance(one, ColumnIndex)), None)
