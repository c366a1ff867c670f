"""The neutral syntax tree that both languages are parsed into."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from unwrangle.core.source import Source, Span


@dataclass(frozen=True, eq=False)
class Node:
    span: Span

    def children(self) -> Iterator[Node]:
        """The nodes directly inside this one, in the order of their fields."""
        return iter(_inside(self))


def _inside(node: Node) -> list[Node]:
    found: list[Node] = []
    if type(node) is not Name:
        for part in vars(node).values():
            if type(part) is tuple:
                found += [item for item in part if isinstance(item, Node)]
            elif isinstance(part, Node):
                found.append(part)
    return found


@dataclass(frozen=True, eq=False)
class Name(Node):
    """A variable, without backticks. R's `NA`, `NA_real_`, `T` and `...` are names too."""

    id: str
    package: str | None = None
    """`dplyr` in `dplyr::filter`."""


@dataclass(frozen=True, eq=False)
class Constant(Node):
    """None stands for `NULL` too. R's `1` is a float and its `1L` an int."""

    value: bool | int | float | str | None


@dataclass(frozen=True, eq=False)
class Argument(Node):
    """An argument or a parameter. The value is None in `x[, 1]` and where there is no default."""

    value: Node | None
    name: str | None = None
    stars: int = 0


@dataclass(frozen=True, eq=False)
class Call(Node):
    function: Node
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, eq=False)
class Attribute(Node):
    """`owner.name`, `owner$name` or `owner@name`."""

    owner: Node
    name: str


@dataclass(frozen=True, eq=False)
class Index(Node):
    """`owner[a, b]`, with one argument for each position; `double` for `owner[[a]]` in R."""

    owner: Node
    arguments: tuple[Argument, ...]
    double: bool = False


@dataclass(frozen=True, eq=False)
class Slice(Node):
    lower: Node | None
    upper: Node | None
    step: Node | None


@dataclass(frozen=True, eq=False)
class Operator(Node):
    """A unary or binary operator as it is spelt (`-`, `not in`, `%in%`, `~`, `:=`).

    `~` is R's formula. Python's `~` is another thing, and has the symbol `invert`.
    R's parentheses are the unary operator `(`, since they make a value visible. Python's leave no
    node and lie outside the span of what they enclose.
    """

    symbol: str
    operands: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Collection(Node):
    """A Python display. A dict has a key for each item, None beside `**other`."""

    kind: Literal["list", "tuple", "set", "dict"]
    items: tuple[Node, ...]
    keys: tuple[Node | None, ...] = ()


@dataclass(frozen=True, eq=False)
class Stage(Node):
    """One stage of an R pipe, as written. Its span is its body's."""

    operator: str
    body: Node


@dataclass(frozen=True, eq=False)
class Pipe(Node):
    """A run of R pipes, of any kinds. A pandas chain is calls nested in each other's owners."""

    head: Node
    stages: tuple[Stage, ...]


@dataclass(frozen=True, eq=False)
class Assignment(Node):
    """`operator` is as spelt: `<-`, `<<-`, `->`, `=`, `+=`, or Python's `:=`."""

    targets: tuple[Node, ...]
    value: Node
    operator: str


@dataclass(frozen=True, eq=False)
class Function(Node):
    """A definition or a lambda. Only Python's `def` has a name of its own."""

    parameters: tuple[Argument, ...]
    body: Node
    name: str | None = None
    decorators: tuple[Node, ...] = ()


@dataclass(frozen=True, eq=False)
class Loop(Node):
    """`over` is what a `for` runs through, or the condition of a `while`."""

    kind: Literal["for", "while", "repeat"]
    target: Node | None
    over: Node | None
    body: Node
    otherwise: Node | None = None


@dataclass(frozen=True, eq=False)
class Branch(Node):
    """An `if`, as a statement or as an expression."""

    test: Node
    then: Node
    otherwise: Node | None


@dataclass(frozen=True, eq=False)
class Block(Node):
    statements: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Opaque(Node):
    """Any other construct (`return`, `try`, `class`, a comprehension) with the nodes inside it."""

    kind: str
    parts: tuple[Node, ...] = ()


@dataclass(frozen=True, eq=False)
class Program:
    source: Source
    body: Block
    comments: tuple[Span, ...]


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is inside it, parents first."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += _inside(node)[::-1]


def bare(node: Node) -> Node:
    """The node without R's parentheses around it."""
    while isinstance(node, Operator) and node.symbol == "(":
        node = node.operands[0]
    return node


def called_name(node: Node) -> str | None:
    """The function or method that a call names: `merge` in `merge(a, b)` and in `a.merge(b)`."""
    if isinstance(node, Call):
        if isinstance(node.function, Name):
            return node.function.id
        if isinstance(node.function, Attribute):
            return node.function.name
    return None


def targets_in(node: Node) -> Iterator[Node]:
    """The single targets of an assignment that may unpack."""
    if isinstance(node, Collection) or (isinstance(node, Opaque) and node.kind == "starred"):
        for item in node.children():
            yield from targets_in(item)
    else:
        yield node


def assigned_names(body: Node) -> set[str]:
    targets: list[Node] = []
    for node in walk(body):
        match node:
            case Assignment():
                targets += node.targets
            case Loop(target=Node() as target):
                targets.append(target)
            case Opaque(kind="for", parts=(target, *_)) | Opaque(kind="as", parts=(_, target)):
                targets.append(target)
    return {name.id for target in targets for name in targets_in(target) if isinstance(name, Name)}
