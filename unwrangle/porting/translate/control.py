"""Branches, loops and error handling."""

from __future__ import annotations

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
from unwrangle.porting.translate.assignments import deliver, finished
from unwrangle.porting.translate.marks import STATEMENT, indented
from unwrangle.porting.translate.nodes import assigned_in, matched
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.values import test_of
from unwrangle.porting.translate.variables import (
    NOTHING,
    Destination,
    Translated,
    Variables,
    either,
)
from unwrangle.r_support.nodes import callee, passed


def control(
    translation: Translation, node: Node, variables: Variables, to: Destination
) -> list[str] | None:
    if isinstance(node, Branch):
        return _branch(translation, node, variables, to)
    if isinstance(node, Loop):
        return _loop(translation, node, variables)
    if isinstance(node, Opaque) and node.kind in ("break", "next"):
        return ["break" if node.kind == "break" else "continue"]
    if not isinstance(node, Call) or variables.find(name := callee(node)):
        return None
    if name == "return":
        returned = variables.returns
        if returned is None:
            raise Unreadable("return() stands outside a function")
        if not passed(node):
            return deliver(translation, NOTHING, variables, returned)
        return _unmarked(translation.block(passed(node)[0], variables, returned))
    if name == "switch":
        return _switch(translation, node, variables, to)
    if name in ("tryCatch", "try"):
        return _try(translation, node, variables, to)
    return None


def _unmarked(lines: list[str]) -> list[str]:
    return [line for line in lines if not line.startswith(STATEMENT)]


def _ways(
    translation: Translation,
    ways: Sequence[tuple[str, Node | None]],
    variables: Variables,
    to: Destination,
) -> list[str]:
    """Blocks of which one runs, each under its head. A variable may then come from any."""
    before, ends, lines = dict(variables.defined), list[dict[str, Translated]](), []
    for head, body in ways:
        variables.defined = dict(before)
        with translation.within(unreached=not (body and translation.recording.steps_in(body))):
            written = translation.block(body, variables, to) if body else []
            if not body and not isinstance(to, str):
                written = (
                    [] if isinstance(to, list) else deliver(translation, NOTHING, variables, to)
                )
        if written or head != "else:":
            lines += [head, *indented(written)]
        if not (written and written[-1].startswith(("return", "raise", "break", "continue"))):
            # The way that the run took knows best what its tables are like.
            ends.insert(
                0 if body and translation.recording.steps_in(body) else len(ends), variables.defined
            )
    variables.defined = {}
    for end in ends or [before]:
        for name, value in end.items():
            variables.defined[name] = either(variables.defined.get(name, value), value)
    _compare_groups(ends)
    return lines


def _compare_groups(ends: list[dict[str, Translated]]) -> None:
    """The port keeps a table's groups in the code that follows, not in the table."""
    for name in ends[0] if ends else ():
        tables = [value.table for end in ends if (value := end.get(name)) and value.table]
        if len({table.groups for table in tables}) > 1:
            raise Unreadable(f"how {name} is grouped depends on the branch, which is not supported")


def _branch(
    translation: Translation, node: Branch, variables: Variables, to: Destination
) -> list[str]:
    ways: list[tuple[str, Node | None]] = []
    rest: Node | None = node
    while isinstance(rest, Branch):
        test = finished(translation, test_of(translation, rest.test, variables).text)
        ways.append((f"{'elif' if ways else 'if'} {test}:", rest.then))
        rest = rest.otherwise
    return _ways(translation, [*ways, ("else:", rest)], variables, to)


def _switch(
    translation: Translation, node: Call, variables: Variables, to: Destination
) -> list[str]:
    subject = translation.value(passed(node)[0], variables).code
    ways: list[tuple[str, Node | None]] = []
    waiting: list[object] = []
    default = None
    for place, case in enumerate(node.arguments[1:], 1):
        if subject.type == "text" and not case.name:
            default = case.value
            continue
        waiting.append(case.name if subject.type == "text" else place)
        if case.value:
            test = (
                f"{subject} == {waiting[0]!r}"
                if len(waiting) == 1
                else f"{subject} in {tuple(waiting)!r}"
            )
            ways.append((f"{'elif' if ways else 'if'} {finished(translation, test)}:", case.value))
            waiting = []
    if subject.shape != "scalar" or not ways:
        raise Unreadable("switch() is supported on one text or number")
    return _ways(translation, [*ways, ("else:", default)], variables, to)


def _try(translation: Translation, node: Call, variables: Variables, to: Destination) -> list[str]:
    given = matched(node, "expr, silent" if callee(node) == "try" else "expr, error, finally").given
    handler = given.get("error")
    if callee(node) == "try" and not isinstance(to, str):
        raise Unreadable("the value of try() is not supported; use tryCatch()")
    if handler and not isinstance(handler, Function):
        raise Unreadable("the handler of tryCatch() must be written out")
    ways: list[tuple[str, Node | None]] = [("try:", given["expr"])]
    if isinstance(handler, Function):
        if any(
            callee(part) == "return" for part in getattr(handler.body, "statements", ())[:-1]
        ) or assigned_in(handler.body):
            raise Unreadable("a handler that sets variables or returns early is not supported")
        name = handler.parameters[0].name or "" if handler.parameters else "error"
        token = translation.names.token(name)
        variables.defined[name] = Translated(Code(f"str({token})", "text"))
        ways.append((f"except Exception as {token}:", handler.body))
    elif callee(node) == "try":
        ways.append(("except Exception:", None))
    results = variables.returns
    variables.returns = to if isinstance(to, list) else None
    try:
        lines = _ways(translation, ways, variables, to)
    finally:
        variables.returns = results
    if "finally" in given:
        lines += ["finally:", *indented(translation.block(given["finally"], variables, "drop"))]
    return lines if len(ways) > 1 or "finally" in given else [line[4:] for line in lines[1:]]


def _counted(translation: Translation, node: Node, variables: Variables) -> str | None:
    """`1:n`, `seq_len(n)` and `seq_along(x)` as a range."""
    node, start = bare(node), 1
    if (
        isinstance(node, Operator)
        and node.symbol == ":"
        and isinstance(first := node.operands[0], Constant)
    ):
        stop = node.operands[1]
        if not (
            isinstance(stop, Constant)
            and isinstance(stop.value, float | int)
            and isinstance(first.value, float | int)
        ):
            return None  # with a computed end it may count down
        if first.value <= stop.value and first.value % 1 == 0:
            return f"range({int(first.value)}, {int(stop.value) + 1})"
        return None
    if callee(node) == "seq_len":
        count = translation.value(passed(node)[0], variables).code
        return (
            f"range({start}, {count if count.type == 'integer' else f'int({count})'} + 1)"
            if count.shape == "scalar"
            else None
        )
    if callee(node) == "seq_along":
        over = translation.value(passed(node)[0], variables)
        is_sized = over.is_list or over.code.is_series
        return f"range(1, len({over.code if is_sized else lists.each_item(over)}) + 1)"
    return None


def repeated(
    translation: Translation,
    loop: Node,
    body: Node,
    variables: Variables,
    own: dict[str, Translated],
) -> list[str]:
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
    return indented(lines)


def _loop(translation: Translation, node: Loop, variables: Variables) -> list[str]:
    if not isinstance(node.target, Name) or node.over is None:
        lines = repeated(translation, node, node.body, variables, {})
        test = test_of(translation, node.over, variables).text if node.over else "True"
        return [f"while {finished(translation, test)}:", *lines]
    name = node.target.id
    token = variables.renamed.get(name) or translation.names.token(name)
    item = Translated(Code("", "integer", nullable=False))
    if not (over := _counted(translation, node.over, variables)):
        value = translation.value(node.over, variables)
        over, item = lists.each_item(value), lists.item_of(value)
        if value.is_table:
            item = Translated(Code("", "other", "vector"))
        elif item.code.type == "category":
            item = replace(item, code=replace(item.code, type="text"))
        elif item.code.type in ("date", "datetime"):
            raise Unreadable("a loop over dates, which R turns into numbers, is not supported")
        elif item.table and item.table.form == "data.table":
            translation.hints.aliased.add(name)
    lines = repeated(translation, node, node.body, variables, {name: item.with_code(token)})
    return [f"for {token} in {finished(translation, over)}:", *lines]
