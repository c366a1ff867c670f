"""What it takes to write one stage of a pipe as a call of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Attribute,
    Block,
    Call,
    Constant,
    Function,
    Index,
    Name,
    Node,
    Operator,
    Pipe,
    Stage,
    walk,
)
from unwrangle.r_support.pipes import is_functional_sequence, placeholder, stage_call
from unwrangle.r_support.unchain import evaluation
from unwrangle.r_support.unchain.evaluation import Definitions, function_name

# Inside these the dot is their own, and so it is in the formulas that the next ones take.
_OWN_DOT = frozenset(["funs", "all_vars", "any_vars", "do"])
_FORMULA_TAKERS = re.compile(
    r"^(across|if_any|if_all|where|list|c|aggregate|[ad]cast|facet_\w+|recipe|\w+_(at|if|all|with))$"
)
_PICKS = frozenset(["across", "pick"])
_CASES = frozenset(["case_when", "case_match"])


@dataclass(frozen=True)
class Reading:
    """How a stage takes its input."""

    uses: tuple[Name, ...]
    """The placeholders that stand for the input."""
    inserted: bool
    """The input also goes in as a first argument."""
    obstacle: str | None
    """Why the input cannot be computed beforehand."""
    sees_name: bool
    """The result depends on what the input is called."""


def read_stage(stage: Stage, before: Sequence[Node], known: Definitions) -> Reading:
    """`before` is the pipe's head and the bodies of the earlier stages."""
    body, mark = stage.body, placeholder(stage)
    uses = tuple(_uses(body, mark))
    call = stage_call(stage)
    arguments = call.arguments if isinstance(call, Call) else ()
    direct = next((a for a in arguments if isinstance(a.value, Name) and a.value.id == mark), None)
    inserted = direct is not None and direct.value not in uses
    obstacle = _obstacle(stage, arguments, direct, before, known)
    odd = mark == "." and isinstance(body, Attribute | Index) and body.owner not in uses
    if odd or not (inserted or uses or isinstance(body, Block)):
        obstacle = "a stage is not a plain call"
    return Reading(uses, inserted, obstacle, _sees_name(stage, uses, direct, before[-1], known))


def _uses(node: Node, mark: str) -> Iterator[Name]:
    if isinstance(node, Name):
        if node.id == mark:
            yield node
        return
    parts = list(node.children())
    if isinstance(node, Pipe):
        if is_functional_sequence(node):
            return
        parts = [node.head, *(s for s in node.stages if placeholder(s) != mark)]
    elif (isinstance(node, Function) and any(p.name == mark for p in node.parameters)) or (
        isinstance(node, Operator) and node.symbol == "~"
    ):
        return
    elif isinstance(node, Call):
        name = function_name(node)
        if name in _OWN_DOT:
            return
        if name in _CASES:
            parts = [p for a in node.arguments if a.value for p in _sides(a.value)]
        elif name == mark:  # data.table's .()
            parts = list(node.arguments)
    for part in parts:
        yield from _uses(part, mark)


def _sides(node: Node) -> tuple[Node, ...]:
    return node.operands if isinstance(node, Operator) and node.symbol == "~" else (node,)


def _obstacle(
    stage: Stage,
    arguments: Sequence[Argument],
    direct: Argument | None,
    before: Sequence[Node],
    known: Definitions,
) -> str | None:
    body, name = stage.body, function_name(stage.body)
    shown = f"{name}()" if name else "a function"
    inner = {function_name(node) for node in walk(body) if isinstance(node, Call)}
    bound = ({name} | inner if isinstance(body, Block) else {name}) & evaluation.FRAME_BOUND
    if bound and stage.operator != "|>":
        return f"{min(bound)}() acts on the pipe's own environment"
    if isinstance(body, Block):
        first = body.statements[0] if body.statements else body
        wraps = any(known.is_wrapper(node) for node in walk(body) if isinstance(node, Call))
        lazy = wraps or (known.acts(first) and not any(_uses(first, ".")))
        if lazy and (len(before) > 1 or not isinstance(before[0], Name)):
            return "a stage in braces decides when the earlier stages run"
        return None
    if known.functions(body):
        if direct and known.is_lazy_in(body, arguments, direct):
            return f"{shown} may act before it touches its input, so the stages' order would change"
    elif name in evaluation.QUOTING or (known.is_wrapper(body) and name != "switch"):
        return f"{shown} decides how and when the earlier stages run"
    others = arguments[: arguments.index(direct)] if direct else ()
    if any(map(known.acts, others)) and any(map(known.acts, before)):
        return "an argument with a side effect may run before the earlier stages"
    return None


def _sees_name(
    stage: Stage, uses: Sequence[Name], direct: Argument | None, before: Node, known: Definitions
) -> bool:
    name = function_name(stage.body)
    if direct and (_records(name, direct, before, known) or fits_model(stage.body)):
        return True
    for call in (node for node in walk(stage.body) if isinstance(node, Call)):
        called = function_name(call)
        for argument in call.arguments:
            value = argument.value
            if value is None or placeholder(stage) not in argument.span.text:
                continue
            if isinstance(value, Constant) and "glue" in called:
                return True
            if _is_doubtful_formula(called, value):
                return True
            first = argument is call.arguments[0] and (call is not stage.body or argument is direct)
            if any(value.span.contains(use.span) for use in uses) and (
                _records(called, argument, before if value in uses else value, known)
                or called in evaluation.QUOTING - {"vars"}
                or names_column(called, argument, first, renamed=True)
            ):
                return True
    return False


def _records(function: str, argument: Argument, value: Node, known: Definitions) -> bool:
    if function in evaluation.LABELLING:
        return not argument.name and not known.is_table(value)
    return evaluation.records(function)


def fits_model(call: Node) -> bool:
    """A function that takes `y ~ x` most likely keeps its call, to print it with the model."""
    name = function_name(call)
    if not isinstance(call, Call) or name in _CASES or _FORMULA_TAKERS.match(name):
        return False
    return any(len(_sides(a.value)) == 2 for a in call.arguments if a.value)


def names_column(function: str, argument: Argument, first: bool, renamed: bool = False) -> bool:
    """Whether the argument's code becomes the name of a column.

    A mere variable does too, which matters only if it is to be `renamed`.
    """
    naming = ("mutate", "transmute", "summarise", "summarize", "reframe", "group_by", "count")
    value = argument.value
    whole = not renamed if isinstance(value, Name) else value and function_name(value) in _PICKS
    return function in (*naming, "distinct") and not (argument.name or first or whole)


def _is_doubtful_formula(function: str, value: Node) -> bool:
    """A dot in a formula that an unknown function takes may be the pipe's or not."""
    if not (isinstance(value, Operator) and value.symbol == "~") or function in _CASES:
        return False
    if _FORMULA_TAKERS.match(function) or evaluation.takes_lambda(function):
        return False
    return any(isinstance(node, Name) and node.id == "." for node in walk(value))


def assigns(block: Node) -> bool:
    """Whether a stage makes variables, which magrittr keeps to the pipe."""
    if isinstance(block, Assignment) and block.operator not in ("<<-", "->>"):
        return True
    if isinstance(block, Function) or function_name(block) in ("within", "local"):
        return False
    return any(map(assigns, block.children()))


def subject(stage: Stage) -> tuple[str, list[str]]:
    """The stage's verb, and the things that its arguments name."""
    body = stage.body
    if isinstance(body, Index):
        first, *rest = (*body.arguments, None)
        if any(argument and argument.name in ("by", "keyby") for argument in rest):
            return "summarise", []
        if first and first.value and rest[0] is None and not body.double:
            return ("arrange" if function_name(first.value) == "order" else "filter"), []
        return "part", []
    verb = function_name(body)
    arguments = body.arguments if isinstance(body, Call) else ()
    if verb in ("mutate", "transform", "add_column"):
        return verb, [argument.name for argument in arguments if argument.name][:1]
    named = [a.value.id for a in arguments if not a.name and isinstance(a.value, Name)]
    if not named and arguments:
        tested = (n for n in _operands(arguments[0]) if isinstance(n, Name))
        named = [n.id for n in tested][:1] if verb not in ("pull", "group_by") else []
    return verb or getattr(body, "name", None) or "step", [n for n in named if n not in (".", "_")]


def _operands(node: Node) -> Iterator[Node]:
    yield node
    for part in node.arguments if isinstance(node, Call) else node.children():
        yield from _operands(part)
