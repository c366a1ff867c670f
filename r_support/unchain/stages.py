"""What it takes to write one stage of a pipe as a call of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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
    bare,
    walk,
)
from unwrangle.r_support.callees import named
from unwrangle.r_support.nodes import as_call, is_formula, passed
from unwrangle.r_support.pipes import is_functional_sequence, placeholder, stage_call
from unwrangle.r_support.unchain.evaluation import (
    Definitions,
    function_name,
    input_of,
    takes_lambda,
    why_not_first,
)
from unwrangle.r_support.unchain.functions import Treatment

# R's own ways to act on the frame of a call, which in a magrittr pipe is not the script's.
_FRAME_BOUND = named("""
    return assign delayedAssign makeActiveBinding environment parent.frame sys.call sys.function
    on.exit eval evalq eval.parent rm remove load source attach list2env
""")
_FINDS_BY_NAME = named("get get0 mget exists eval")
_LONE_DOT = re.compile(r"(?<![\w.])\.(?![\w.])")
_DOT_IN_TEMPLATE = re.compile(r"\{[^}]*" + _LONE_DOT.pattern)
# Inside these the dot is their own, and so it is in the formulas that the next ones take.
_OWN_DOT = frozenset(["funs", "all_vars", "any_vars", "do"])
_FORMULA_TAKERS = re.compile(
    r"^(across|if_any|if_all|where|list|c|aggregate|[ad]cast|facet_\w+|recipe|\w+_(at|if|all|with))$"
)
_CASES = frozenset(["case_when", "case_match"])


@dataclass(frozen=True)
class StageInput:
    """How a stage takes its input."""

    uses: tuple[Name, ...]
    """The placeholders that stand for the input."""
    inserted: bool
    """The input also goes in as a first argument."""
    obstacle: str | None
    """Why the stage cannot be written as a call of its own."""
    lazy: str | None
    """Why the input cannot be computed beforehand."""
    sees_name: bool
    """The result depends on what the input is called."""
    needs_environment: bool
    """It may use the environment that magrittr makes for it, or go back to it later."""
    masked: bool
    """A placeholder is evaluated among a table's columns."""


def read_stage(pipe: Pipe, number: int, known: Definitions) -> StageInput:
    stage = pipe.stages[number]
    before = input_of(pipe, number)
    body, mark = stage.body, placeholder(stage)
    uses = tuple(_uses(body, mark))
    call = stage_call(stage)
    arguments = call.arguments if isinstance(call, Call) else ()
    direct = next((a for a in arguments if isinstance(a.value, Name) and a.value.id == mark), None)
    inserted = direct is not None and direct.value not in uses
    if isinstance(call, Call) and direct:
        treatment = known.treatment(call, direct, before)
    elif isinstance(body, Block):  # what it does with the dot's code is seen further down
        treatment = replace(known.treatment_of_dot(body), sees_code=False, sees_caller=False)
    else:
        treatment = Treatment("first", sees_code=False, sees_caller=False, leads=True)

    obstacle, lazy = _frame_obstacle(stage), None
    odd = mark == "." and isinstance(body, Attribute | Index) and body.owner not in uses
    if odd or not (inserted or uses or isinstance(body, Block)):
        obstacle = "a stage is not a plain call"
    if treatment.timing != "first":
        lazy = why_not_first(call, treatment, "its input")
        if isinstance(body, Block):
            lazy = "a stage in braces decides when the earlier stages run"
    elif not treatment.leads and _may_clash(
        before, [a for a in arguments if a is not direct], known
    ):
        lazy = "an argument may run before the earlier stages, and one of them has a side effect"

    taken = [(c, a) for c, a in _calls_around(call, uses) if a is not direct]
    taken = [
        (c, a) for c, a in taken if known.takes_code(c, a, before if a.value in uses else None)
    ]
    keeps_dot = mark == "." and (
        not all(known.only_masks(*pair) for pair in taken) or _may_find_dot(body, uses)
    )
    has_formula = any(map(is_formula, walk(body)))
    environment = keeps_dot or treatment.sees_caller or (treatment.sees_code and has_formula)
    environment = environment and mark == "."
    sees_name = treatment.sees_code or environment
    return StageInput(uses, inserted, obstacle, lazy, sees_name, environment, bool(taken))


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
    elif is_formula(node) or (
        isinstance(node, Function) and any(p.name == mark for p in node.parameters)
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
    return tuple(node.children()) if is_formula(node) else (node,)


def _frame_obstacle(stage: Stage) -> str | None:
    calls = walk(stage.body) if isinstance(stage.body, Block) else ()
    names = {function_name(stage.body), *(function_name(c) for c in calls if isinstance(c, Call))}
    if stage.operator != "|>" and (bound := names & _FRAME_BOUND):
        return f"{min(bound)}() acts on the pipe's own environment"
    return None


def has_calls(node: Node) -> bool:
    return any(isinstance(part, Call | Index | Assignment | Pipe) for part in walk(node))


def _may_clash(before: Node, others: Sequence[Argument], known: Definitions) -> bool:
    """Whether it may matter which is evaluated first: the input, or the other arguments."""
    # Making a function or a formula runs nothing.
    values = [bare(other.value) for other in others if other.value]
    values = [v for v in values if has_calls(v) and not (isinstance(v, Function) or is_formula(v))]
    return bool(values) and has_calls(before) and any(map(known.acts, [before, *values]))


def _calls_around(body: Node, uses: Sequence[Name]) -> Iterator[tuple[Call, Argument]]:
    """Each call that has one of these placeholders somewhere in an argument, with that argument."""
    for node in walk(body) if uses else ():
        call = as_call(node) if isinstance(node, Operator) and node.symbol[0] == "%" else node
        if isinstance(call, Call) and function_name(call) != ".":
            for argument in call.arguments:
                if argument.value and any(use in uses for use in walk(argument.value)):
                    yield call, argument


def _may_find_dot(body: Node, uses: Sequence[Name]) -> bool:
    """Whether the stage may get at the dot by its name, or after the stage has run."""
    for node in walk(body):
        if isinstance(node, Function) and any(part in uses for part in walk(node)):
            return True
        if isinstance(node, Constant) and _DOT_IN_TEMPLATE.search(str(node.value)):
            return True
        if isinstance(node, Call):
            name, values = function_name(node), passed(node)
            if name in _FINDS_BY_NAME and any(_LONE_DOT.search(v.span.text) for v in values):
                return True
            if any(_is_doubtful_formula(name, value) for value in values):
                return True
    return False


def _is_doubtful_formula(function: str, value: Node) -> bool:
    """A dot in a formula that an unknown function takes may be the pipe's or not."""
    if not is_formula(value) or function in _CASES:
        return False
    if _FORMULA_TAKERS.match(function) or takes_lambda(function):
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
