"""The script's own functions. Each body is translated for the kinds of value that a call gives."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Block,
    Branch,
    Call,
    Constant,
    Function,
    Loop,
    Name,
    Node,
    Operator,
    Pipe,
    bare,
    walk,
)
from unwrangle.emit.context import Code, Context
from unwrangle.emit.expressions import emit_part
from unwrangle.plan.expression import Invoke
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.marks import comment, indented
from unwrangle.porting.translate.nodes import assigned_in, is_literal, names_in, own_parts
from unwrangle.porting.translate.quoting import COLUMN_NAMES, are_column_names, quoted_parameters
from unwrangle.porting.translate.stubs import r_code
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.variables import Closure, Quotation, Translated, Variables, either
from unwrangle.r_support.nodes import callee, made_call, passed, statements_of
from unwrangle.r_support.pipes import is_functional_sequence
from unwrangle.r_support.read.expressions import embraced_name
from unwrangle.r_support.read.signature import match_names

_PLACE = re.compile(r"( *)@function (\d+)")
_SELF = "@name"


def closure_for(translation: Translation, node: Node, variables: Variables) -> Closure | None:
    node = bare(node)
    if isinstance(node, Function):
        name = f"{translation.target}_part" if translation.target else "do_each"
        return Closure(node, variables, translation.names.token(name, node.span))
    value = variables.find(node.id) if isinstance(node, Name) and not node.package else None
    return value.closure if value else None


def function_in(node: Node) -> Function | None:
    """The function that the code is, also as magrittr's `. %>% f()`."""
    if isinstance(node := bare(node), Pipe) and is_functional_sequence(node):
        return Function(node.span, (Argument(node.head.span, None, "."),), node)
    if callee(node) in ("Negate", "negate") and len(given := passed(node)) == 1:
        of = Name(node.span, str(getattr(given[0], "id", getattr(given[0], "value", ""))))
        names = ("x", "values") if of.id.startswith("%") else ("x",)
        parameters = tuple(Argument(node.span, None, name) for name in names)
        test = made_call(of, node, *(Name(node.span, name) for name in names))
        return Function(node.span, parameters, Operator(test.span, "!", (test,))) if of.id else None
    return node if isinstance(node, Function) else None


def define(translation: Translation, name: str, node: Function, variables: Variables) -> list[str]:
    """Holds the place of the definition, until the calls have been seen."""
    closure = Closure(node, variables, translation.names.token(name))
    variables.defined[name] = Translated(Code(closure.name), closure=closure)
    translation.closures.append(closure)
    return [f"@function {len(translation.closures) - 1}"]


def with_definitions(translation: Translation, lines: Iterable[str]) -> list[str]:
    result = []
    for line in lines:
        if not (place := _PLACE.match(line)):
            result.append(line)
            continue
        closure = translation.closures[int(place[2])]
        written = _definitions(closure)
        if not written:
            why = "a function that no ported code calls"
            translation.omissions[closure.node.span] = why
            statement = closure.node.span.source.text[: closure.node.span.start].rpartition("\n")[2]
            written = comment(
                f"NOT PORTED ({why}):\n{statement.lstrip()}{r_code(closure.node.span)}"
            )
        result += [place[1] + each if each else "" for each in written]
    return result


def _definitions(closure: Closure) -> list[str]:
    texts = (text.replace(_SELF, name, 1) for text, name in closure.versions.items())
    return [line for text in texts for line in text.split("\n")]


def is_one_expression(function: Function) -> bool:
    parts = list(own_parts(function.body))
    plain = not any(
        isinstance(p, Assignment | Loop | Branch)
        or callee(p) in ("return", "print", "cat", "message")
        for p in parts
    )
    return plain and len(statements_of(function.body)) == 1


def _argument(
    translation: Translation, node: Node, variables: Variables, quoted: bool
) -> Translated:
    inner = embraced_name(node)
    if isinstance(node, Operator) and node.span.text.startswith("!!"):
        inner = next((part for part in walk(node) if isinstance(part, Name)), None)
    if inner and (value := variables.find(inner.id)):
        return value
    if quoted and not isinstance(node, Constant):
        label = node.id if isinstance(node, Name) else node.span.text
        code = Code(repr(label), "text", seen=label, nullable=False)
        return Translated(code, quotation=Quotation(node, variables))
    if isinstance(node, Function):
        closure = closure_for(translation, node, variables)
        return Translated(Code("None"), closure=closure)
    if (
        isinstance(node, Name)
        and not variables.find(node.id)
        and node.id
        not in translation.recording.seen.keys() - translation.recording.library_functions.keys()
    ):
        try:
            return translation.value(node, variables)
        except Unreadable:
            return _library_function(translation, node, variables)
    return translation.value(node, variables)


def _library_function(translation: Translation, node: Name, variables: Variables) -> Translated:
    """A function such as `mean` that is passed on, as a function of the script's own."""
    span = replace(node.span, end=node.span.start)
    x, dots = Argument(span, Name(span, "x")), Argument(span, Name(span, "..."))
    parameters = (Argument(span, None, "x"), Argument(span, None, "..."))
    function = Function(span, parameters, Call(span, node, (x, dots)))
    name = translation.names.token(f"{node.id}_of", "function")
    return Translated(Code("None"), closure=Closure(function, variables, name))


def call(
    translation: Translation, closure: Closure, node: Call, variables: Variables
) -> Translated:
    names = tuple(parameter.name or "" for parameter in closure.node.parameters)
    given, dots = match_names(callee(node) or "the function", names, node.arguments)
    quoted = quoted_parameters(closure.node)
    arguments = {
        n: _argument(translation, part, variables, n in quoted) for n, part in given.items()
    }
    for name, part in given.items():
        value = arguments[name]
        if isinstance(part, Name) and value.table and value.table.form == "data.table":
            translation.hints.aliased.add(part.id)
    if dots and are_column_names(closure.node, dots, variables):
        columns = [getattr(dot.value, "id", "") for dot in dots]
        arguments[COLUMN_NAMES] = Translated(Code(repr(columns), "text", "list", seen=columns))
    else:
        for name in (name for dot in dots for name in names_in(dot)):
            if (home := variables.home_of(name)) and home is not closure.variables.home_of(name):
                if name in names:
                    raise Unreadable(f"{name} is passed in ... and is also the name of a parameter")
                arguments[name] = translation.value(Name(node.span, name), variables)
    with translation.within(callers=(*translation.callers, node.span)):
        return _called(
            translation, closure, arguments, dots, {part.name for part in node.arguments}
        )


def call_block(translation: Translation, node: Block, variables: Variables) -> Translated:
    """Several statements where Python wants an expression."""
    if any(variables.find(name) for name in assigned_in(node)) and not variables.find("."):
        raise Unreadable("braces inside an expression that set a variable are not supported")
    dot = {".": piped} if (piped := variables.find(".")) else {}
    function = Function(node.span, tuple(Argument(node.span, None, name) for name in dot), node)
    closure = closure_for(translation, function, variables)
    assert closure
    return _called(translation, closure, dot, (), set())


def call_on_columns(
    translation: Translation, closure: Closure, invoke: Invoke, context: Context, place: Node
) -> Code:
    """A call inside a verb. The function gets Series, and its result lines up with them."""
    codes = [emit_part(value, context) for _, value in invoke.arguments]
    span = place.span
    stand_ins = [
        Argument(span, Name(span, str(n)), key) for n, (key, _) in enumerate(invoke.arguments)
    ]
    names = tuple(parameter.name or "" for parameter in closure.node.parameters)
    given, dots = match_names(invoke.function, names, stand_ins)
    if dots or quoted_parameters(closure.node):
        raise Unreadable(f"{invoke.function}() takes code or ..., and is called inside a verb")
    chosen = {name: codes[int(getattr(node, "id", 0))] for name, node in given.items()}
    arguments = {
        name: Translated(code, code.seen if code.shape == "table" else None)
        for name, code in chosen.items()
    }
    result = _called(translation, closure, arguments, (), {key for key, _ in invoke.arguments})
    if result.omitted:
        translation.hints.required.add(result.omitted[0].span)
    return replace(result.code, text=f"vector({result.code})") if result.any_shape else result.code


def _read_first(function: Function, variables: Variables) -> list[str]:
    """The outer variables that the body reads, and then sets for itself."""
    own = {part.name for part in function.parameters}
    found, assigned = [], set(assigned_in(function.body)) - own
    for statement in statements_of(function.body):
        plain = isinstance(statement, Assignment) and isinstance(statement.targets[0], Name)
        read = names_in(
            statement.value if isinstance(statement, Assignment) and plain else statement
        )
        loops = {
            getattr(part.target, "id", "") for part in walk(statement) if isinstance(part, Loop)
        }
        found += [name for name in read if name in assigned - loops and variables.find(name)]
        assigned -= {*found, *assigned_in(statement)}
    return found


def _called(
    translation: Translation,
    closure: Closure,
    arguments: dict[str, Translated],
    dots: tuple[Argument, ...],
    by_name: set[str | None],
) -> Translated:
    function, token = closure.node, translation.names.token
    inner = Variables(closure.variables, function)
    inner.dots = dots if any(part.name == "..." for part in function.parameters) else None
    tokens = {
        name: token("columns", "dots")
        if name == COLUMN_NAMES
        else token("table" if name == "." else name)
        for name in arguments
    }
    first = next(
        (name for name, value in arguments.items() if value.code.shape in ("column", "groups")),
        None,
    )
    for name, value in arguments.items():
        if value.null:
            value = translation.hints.later_values.get((function, name), value)
        elif any(
            part.name == name and getattr(part.value, "value", 0) is None
            for part in function.parameters
        ):
            translation.hints.later_values.setdefault((function, name), value)
        value = replace(value.with_code(tokens[name]), constant=None)
        if first and value.code.shape in ("column", "groups"):
            same = value.code.frame == arguments[first].code.frame
            code = replace(
                value.code,
                shape="column" if same else "vector",
                frame=tokens[first] if same else None,
            )
            value = replace(value, code=code)
        inner.defined[name] = value
    if closure.is_in_progress:
        result, name = Translated(Code(""), any_shape=False), closure.name
        result = next((value for value in arguments.values() if value.is_table), result)
    else:
        result, name = _body(translation, closure, inner)
    texts, in_order = [], True
    declared = [part.name or "" for part in function.parameters]
    for parameter in dict.fromkeys([*declared, *arguments]):
        given = arguments.get(parameter)
        if given and given.closure:
            continue
        if given is None:
            in_order &= parameter == "..."
            continue
        is_own = given.quotation and given.quotation.function and given.text.startswith(("'", '"'))
        text = given.quotation.function if given.quotation and is_own else given.text
        in_order &= parameter not in by_name and parameter in declared
        texts.append(f"{text}" if in_order else f"{tokens[parameter]}={text}")
    result = result.with_code(f"{name}({', '.join(texts)})")
    if result.code.shape == "column":
        like = (
            arguments[first].code
            if first and result.code.frame == tokens[first]
            else Code("", shape="vector")
        )
        result = replace(result, code=replace(result.code, shape=like.shape, frame=like.frame))
    return replace(result, constant=None, stored_in="", grouping=None)


def _signature(
    translation: Translation, function: Function, inner: Variables
) -> tuple[str, list[str]]:
    """The parameters, and the statements that compute the defaults which are no constants."""
    written, opening, has_default = [], [], False
    quoted = quoted_parameters(function)
    for parameter in function.parameters:
        name, default = parameter.name or "", parameter.value
        translated = inner.defined.get(name)
        if name == "..." or (translated and translated.closure):
            continue
        token = translated.text if translated else translation.names.token(name)
        if default is None:
            written.append(f"{token}=None" if has_default or not translated else token)
            has_default |= not translated
            if not translated:
                inner.defined[name] = translation.hints.later_values.get(
                    (function, name), Translated(Code(token), null=True)
                ).with_code(token)
            continue
        value = _argument(translation, default, inner, name in quoted)
        if value.closure:
            inner.defined[name] = value
            continue
        has_default = True
        if (is_literal(default) or value.quotation or value.code.is_fixed) and not value.is_list:
            written.append(f"{token}={value.text}")
        else:
            written.append(f"{token}=None")
            opening += [
                f"if {token} is None:",
                f"    {token} = {translation.names.uncaptured(value.text)}",
            ]
        if value.null:
            value = translation.hints.later_values.get((function, name), value)
        inner.defined[name] = translated or value.with_code(token)
    declared = {part.name for part in function.parameters}
    written += [
        f"{translated.text}=None"
        for name, translated in inner.defined.items()
        if name not in declared and not translated.closure
    ]
    inner.parameters = set(inner.defined)
    return ", ".join(written), opening


def _body(translation: Translation, closure: Closure, inner: Variables) -> tuple[Translated, str]:
    function = closure.node
    results: list[Translated] = []
    closure.is_in_progress, inner.returns = True, results
    try:
        unreached = not translation.recording.steps_in(function) and translation.unreached
        with translation.within(unreached=unreached, edits_alone=False, before=[], target=""):
            signature, opening = _signature(translation, function, inner)
            for name in _read_first(function, closure.variables):
                outer = translation.value(Name(function.span, name), closure.variables)
                inner.renamed[name] = translation.names.token(f"own_{name}", "local")
                inner.defined[name] = outer.with_code(inner.renamed[name])
                opening.append(f"{inner.renamed[name]} = {outer.text}")
            lines = with_definitions(translation, translation.block(function.body, inner, results))
    finally:
        closure.is_in_progress = False
    declared = [f"{word} {translation.names.token(name)}" for name, word in inner.outer.items()]
    text = "\n".join([f"def {_SELF}({signature}):", *indented([*declared, *opening, *lines])])
    if text not in closure.versions:
        stem = translation.names.stem(closure.name)
        closure.versions[text] = (
            translation.names.token(stem, (function, text)) if closure.versions else closure.name
        )
        if closure not in translation.closures:
            translation.before += text.replace(_SELF, closure.versions[text], 1).split("\n")
    result = results[0] if results else Translated(Code(""), null=True)
    for other in results[1:]:
        result = either(result, other)
    return result, closure.versions[text]
