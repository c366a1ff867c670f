"""Branches, loops and error handling."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace

from unwrangle.core.syntax import (
    Branch,
    Call,
    Constant,
    Function,
    Loop,
    Name,
    Node,
    Opaque,
    Operator,
    bare,
)
from unwrangle.emit.context import Code
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate import lists
from unwrangle.porting.translate.assignments import deliver
from unwrangle.porting.translate.marks import StatementMark, is_code
from unwrangle.porting.translate.nodes import assigned_in, matched
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.tree import Statements, compound, expression
from unwrangle.porting.translate.values import test_of
from unwrangle.porting.translate.variables import (
    NOTHING,
    AssignTo,
    Destination,
    Translated,
    Variables,
    either,
)
from unwrangle.r_support.nodes import callee, passed, statements_of


def control(
    translation: Translation, node: Node, variables: Variables, to: Destination
) -> Statements | None:
    if isinstance(node, Branch):
        return _branch(translation, node, variables, to)
    if isinstance(node, Loop):
        return _loop(translation, node, variables)
    if isinstance(node, Opaque) and node.kind in ("break", "next"):
        return [ast.Break() if node.kind == "break" else ast.Continue()]
    if not isinstance(node, Call) or variables.find(name := callee(node)):
        return None
    if name == "return":
        returned = variables.returns
        if returned is None:
            raise Unreadable("return() stands outside a function")
        if not passed(node):
            return deliver(translation, NOTHING, variables, returned)
        code = translation.block(passed(node)[0], variables, returned)
        return [each for each in code if not isinstance(each, StatementMark)]
    if name == "switch":
        return _switch(translation, node, variables, to)
    if name in ("tryCatch", "try"):
        return _try(translation, node, variables, to)
    return None


def _alternatives(
    translation: Translation, bodies: Sequence[Node | None], variables: Variables, to: Destination
) -> list[Statements]:
    """Blocks of which one runs. A variable may then come from any that does not jump away."""
    before, ends, blocks = dict(variables.defined), list[dict[str, Translated]](), []
    for body in bodies:
        variables.defined = dict(before)
        has_run = bool(body and translation.recording.steps_in(body))
        with translation.within(unreached=not has_run):
            code = translation.block(body, variables, to) if body else []
            if not body and isinstance(to, AssignTo):
                code = deliver(translation, NOTHING, variables, to)
        blocks.append(code)
        last = next(filter(is_code, reversed(code)), None)
        if not isinstance(last, ast.Return | ast.Raise | ast.Break | ast.Continue):
            # The branch that the run took knows best what its tables are like.
            ends.insert(0 if has_run else len(ends), variables.defined)
    variables.defined = {}
    for end in ends or [before]:
        for name, value in end.items():
            variables.defined[name] = either(variables.defined.get(name, value), value)
    _require_same_groups(ends)
    return blocks


def _if_chain(tests: Sequence[str], blocks: Sequence[Statements]) -> Statements:
    """The last block is the `else`."""
    code = blocks[-1]
    for test, body in reversed(list(zip(tests, blocks, strict=False))):
        code = [ast.If(expression(test), body, code)]
    return code


def _require_same_groups(ends: list[dict[str, Translated]]) -> None:
    """The port keeps a table's groups in the code that follows, not in the table."""
    for name in ends[0] if ends else ():
        tables = [value.table for end in ends if (value := end.get(name)) and value.table]
        if len({table.groups for table in tables}) > 1:
            raise Unreadable(f"how {name} is grouped depends on the branch, which is not supported")


def _branch(
    translation: Translation, node: Branch, variables: Variables, to: Destination
) -> Statements:
    tests, bodies = [], []
    rest: Node | None = node
    while isinstance(rest, Branch):
        tests.append(test_of(translation, rest.test, variables).text)
        bodies.append(rest.then)
        rest = rest.otherwise
    return _if_chain(tests, _alternatives(translation, [*bodies, rest], variables, to))


def _switch(
    translation: Translation, node: Call, variables: Variables, to: Destination
) -> Statements:
    subject = translation.value(passed(node)[0], variables).code
    tests, bodies, default = [], [], None
    keys: list[object] = []  # a case without a value falls through to the next
    for place, case in enumerate(node.arguments[1:], 1):
        if subject.type == "text" and not case.name:
            default = case.value
            continue
        keys.append(case.name if subject.type == "text" else place)
        if case.value:
            tests.append(
                f"{subject} in {tuple(keys)!r}" if keys[1:] else f"{subject} == {keys[0]!r}"
            )
            bodies.append(case.value)
            keys = []
    if subject.shape != "scalar" or not tests:
        raise Unreadable("switch() is supported on one text or number")
    return _if_chain(tests, _alternatives(translation, [*bodies, default], variables, to))


def _try(translation: Translation, node: Call, variables: Variables, to: Destination) -> Statements:
    is_try = callee(node) == "try"
    given = matched(node, "expr, silent" if is_try else "expr, error, finally").given
    if is_try and not isinstance(to, str):
        raise Unreadable("the value of try() is not supported; use tryCatch()")
    bodies: list[Node | None] = [given["expr"], None] if is_try else [given["expr"]]
    error = None
    if handler := given.get("error"):
        name, body = _handler(handler)
        error = translation.names.token(name)
        variables.defined[name] = Translated(Code(f"str({error})", "text"))
        bodies.append(body)
    results = variables.returns
    variables.returns = to if isinstance(to, list) else None
    try:
        code, *handlers = _alternatives(translation, bodies, variables, to)
    finally:
        variables.returns = results
    final = translation.block(given["finally"], variables, "drop") if "finally" in given else []
    clauses = [ast.ExceptHandler(expression("Exception"), error, each) for each in handlers]
    return [ast.Try(code, clauses, [], final)] if clauses or final else code


def _handler(handler: Node) -> tuple[str, Node]:
    """The name of the error, and the code that handles it."""
    if not isinstance(handler, Function):
        raise Unreadable("the handler of tryCatch() must be written out")
    returns_early = any(callee(part) == "return" for part in statements_of(handler.body)[:-1])
    if returns_early or assigned_in(handler.body):
        raise Unreadable("a handler that sets variables or returns early is not supported")
    return handler.parameters[0].name or "" if handler.parameters else "error", handler.body


def _as_range(translation: Translation, node: Node, variables: Variables) -> str | None:
    """`1:n`, `seq_len(n)` and `seq_along(x)` as a range."""
    node = bare(node)
    match node:  # with a computed end it may count down
        case Operator(_, ":", (Constant(_, float(a) | int(a)), Constant(_, float(b) | int(b)))):
            return f"range({int(a)}, {int(b) + 1})" if a <= b and a % 1 == 0 else None
    if callee(node) == "seq_len":
        count = translation.value(passed(node)[0], variables).code
        whole = count if count.type == "integer" else f"int({count})"
        return f"range(1, {whole} + 1)" if count.shape == "scalar" else None
    if callee(node) == "seq_along":
        over = translation.value(passed(node)[0], variables)
        is_sized = over.is_list or over.code.is_series
        return f"range(1, len({over.code if is_sized else lists.each_item(over)}) + 1)"
    return None


def _loop_body(
    translation: Translation,
    loop: Node,
    body: Node,
    variables: Variables,
    own: dict[str, Translated],
) -> Statements:
    """A loop's body, in which a variable may hold what an earlier pass gave it."""
    later_values = translation.hints.later_values
    changed = [name for name in dict.fromkeys(assigned_in(body)) if name in variables.defined]
    for name in changed:
        value = variables.defined[name]
        variables.defined[name] = later_values.get(
            (loop, name), replace(value, constant=None)
        ).with_code(value.text)
    before = dict(variables.defined)
    variables.defined |= own
    with translation.within(unreached=not translation.recording.steps_in(body)):
        lines = translation.block(body, variables, "drop")
    for name in changed:
        first, later = before[name], variables.defined.get(name, before[name])
        variables.defined[name] = both = (
            either(later, first) if later.is_table or later.item else either(first, later)
        )
        kinds = {
            (value.code.shape, value.code.type, value.unreproducible) for value in (first, both)
        }
        if len(kinds) > 1 and not first.is_empty:
            later_values.setdefault((loop, name), both)
    return lines


def _loop(translation: Translation, node: Loop, variables: Variables) -> Statements:
    if not isinstance(node.target, Name) or node.over is None:
        lines = _loop_body(translation, node, node.body, variables, {})
        test = test_of(translation, node.over, variables).text if node.over else "True"
        return [compound(f"while {test}", lines)]
    name = node.target.id
    token = variables.renamed.get(name) or translation.names.token(name)
    item = Translated(Code("", "integer", nullable=False))
    if not (over := _as_range(translation, node.over, variables)):
        value = translation.value(node.over, variables)
        over, item = lists.each_item(value), lists.item_of(value)
        if value.is_table:
            item = Translated(Code("", "other", "vector"))
        elif item.code.type == "category":
            item = replace(item, code=replace(item.code, type="text"))
        elif item.code.type in ("date", "datetime"):
            raise Unreadable("a loop over dates, which R turns into numbers, is not supported")
        elif item.is_data_table:
            translation.hints.aliased.add(name)
    lines = _loop_body(translation, node, node.body, variables, {name: item.with_code(token)})
    return [compound(f"for {token} in {over}", lines)]
