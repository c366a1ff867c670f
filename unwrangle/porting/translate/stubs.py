"""What stands in the port for code that could not be ported: its R code, and a `raise`."""

from __future__ import annotations

import ast
import textwrap
from dataclasses import replace
from pathlib import Path

from unwrangle.core.edit import Edit, apply_edits
from unwrangle.core.event import StepRan, reference
from unwrangle.core.source import Span
from unwrangle.core.syntax import Assignment, Name, Node, walk
from unwrangle.emit.context import Code
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.idioms import nearest_idioms
from unwrangle.porting.translate.marks import NEVER, StatementMark
from unwrangle.porting.translate.naming import plain_name
from unwrangle.porting.translate.nodes import calls_in, last_call, names_in, names_read_by
from unwrangle.porting.translate.omissions import has_effects, is_understood
from unwrangle.porting.translate.translation import Stub, TranslatedStep, Translation
from unwrangle.porting.translate.tree import comment, compound, expression, statement
from unwrangle.porting.translate.variables import Translated, Variables, table_value, value_like
from unwrangle.r_support.literals import backticked
from unwrangle.r_support.nodes import callee
from unwrangle.r_support.sites import is_by_reference

_CONVERSIONS = {"tibble": "tibble::as_tibble", "data.table": "data.table::as.data.table"}


def r_code(span: Span) -> str:
    """The code as it would stand at the left margin."""
    line = span.source.text[: span.start].rpartition("\n")[2]
    margin = line[: len(line) - len(line.lstrip())]
    return textwrap.dedent(margin + span.text.replace("\r\n", "\n"))


def stub_step(
    translation: Translation, ran: StepRan, variables: Variables, reason: str
) -> Translated:
    site = ran.site
    code, arguments = _step_alone(translation, ran, variables)
    names = [name for name in names_in(site.node) if name in ran.values or variables.find(name)]
    call = _stub(
        translation, site.node, variables, reason, code=code, given=arguments, names=names, ran=ran
    )
    result, target = _result_like(ran), variables.find(site.target or "")
    is_edit = isinstance(site.node, Assignment) and len(ran.outputs) == 1
    if is_edit and target and target.row_numbers == "kept":
        result = replace(
            result,
            has_row_names=target.has_row_names,
            row_numbers="kept",
            numbered_at=target.numbered_at,
        )
    if (
        is_by_reference(site.node)
        and target
        and site.target in names
        and not translation.edits_alone
    ):
        call = f"update_in_place({target.text}, {call})"
    step = TranslatedStep(
        site, tuple(translation.recording.passes[site]), result=result, is_stub=True
    )
    return result.with_code(translation.marked(expression(call), step))


def _step_alone(
    translation: Translation, ran: StepRan, variables: Variables
) -> tuple[str, dict[str, Translated]]:
    """The step's R code with a name for each table that another step gives it, and those tables."""
    site, tables, edits = ran.site, dict[str, Translated](), list[Edit]()
    piped = next((name for name in "._" if site.piped and name in ran.values), None)
    if piped:
        tables["piped"] = translation.value(Name(site.span, piped), variables)
    start = done = site.span.start
    for part in () if isinstance(site.node, Assignment) else list(walk(site.node))[1:]:
        is_step = translation.recording.steps_in(part) and reference(part) in ran.values
        if is_step and part.span.start >= done:
            try:
                tables[name := f"table{len(edits) + 1}"] = translation.value(part, variables)
            except Unreadable:
                continue
            edits.append(Edit(part.span.start - start, part.span.end - start, name))
            done = part.span.end
    code = apply_edits(site.span.text, edits)
    if piped:
        code = f"piped {'|>' if piped == '_' else '%>%'} {code}"
    if isinstance(site.node, Assignment) and site.target:
        code += f"\n{site.target}"
    return code, tables


def _result_like(ran: StepRan) -> Translated:
    if not ran.outputs:
        return value_like("", ran.inputs[0] if ran.inputs else None)
    if len(ran.outputs) == 1:
        return table_value("", ran.outputs[0], has_row_names=ran.outputs[0].index > 0)
    code = Code("", "other", "dict" if callee(ran.site.node) == "split" else "list")
    return Translated(code, item=table_value("", ran.outputs[0]))


def stub_statement(
    translation: Translation, node: Node, variables: Variables, reason: str, sets: str | None = None
) -> str:
    """The call that gives the statement's value, or that of the variable which it `sets`."""
    code = node.span.text + (f"\n{backticked(sets)}" if sets else "")

    return _stub(
        translation, node, variables, reason, code=code, given={}, names=names_read_by(node)
    )


def variable_of_stub(translation: Translation, name: str) -> str:
    """The code for a variable that a stub has set on its way."""
    return f"run_in_r({backticked(name)!r}, {{}})" if translation.options.keep_r else "None"


def _stub(
    translation: Translation,
    node: Node,
    variables: Variables,
    reason: str,
    *,
    code: str,
    given: dict[str, Translated],
    names: list[str],
    ran: StepRan | None = None,
) -> str:
    """Defines a function above the statement, and gives the call to it."""
    span, token = node.span, translation.names.token
    used, functions = _inputs(translation, span, variables, names)
    given, reason = given | used, translation.names.in_message(reason)
    place = replace(span.place, file=Path(span.place.file).name)
    idioms = nearest_idioms(ran.site) if ran else ()
    translation.stubs[span] = Stub(reason, idioms)
    parameters = ", ".join(map(token, given))
    function = token(f"{plain_name(callee(last_call(node)) or 'step')}_line_{place.line}", span)
    body = comment(f"NOT PORTED ({place}): {reason}") + comment(textwrap.indent(r_code(span), "  "))
    if idioms:
        body += comment("The nearest pandas idioms:\n" + textwrap.indent("\n".join(idioms), "  "))
    if translation.options.keep_r:
        if has_effects(translation, node) or not (ran or all(map(is_understood, calls_in(node)))):
            body.append(StatementMark(NEVER))
        body.append(_run_in_r(translation, functions, code, given))
    else:
        body.append(statement(f"raise NotImplementedError({f'{place} is not ported: {reason}'!r})"))
    translation.top_definitions.setdefault(
        function, compound(f"def {function}({parameters})", body)
    )
    first, *others = [value.text for value in given.values()] or [""]
    if "piped" in given and given["piped"].is_table:
        return f"({first}).pipe({', '.join([function, *others])})"
    return f"{function}({', '.join([first, *others])})"


def _inputs(
    translation: Translation, span: Span, variables: Variables, names: list[str]
) -> tuple[dict[str, Translated], list[str]]:
    """The variables that code with these names uses, and the R code of the functions it calls."""
    values, functions, waiting = {}, [], list(names)
    for name in waiting:
        value = variables.find(name)
        if value and value.omitted:
            translation.hints.required.add(value.omitted.statement.span)
        elif value and value.closure:
            functions.append(f"{backticked(name)} <- {value.closure.node.span.text}")
            waiting += [inner for inner in names_in(value.closure.node) if inner not in waiting]
        elif value and name not in (".", "_"):
            values[name] = translation.value(Name(span, name), variables)
    return values, functions


def _run_in_r(
    translation: Translation, functions: list[str], code: str, given: dict[str, Translated]
) -> ast.stmt:
    whole = "\n".join([*functions, *_restored(given), code.replace("\r\n", "\n")])
    values = ", ".join(f"{name!r}: {translation.names.token(name)}" for name in given)
    packages = translation.packages or (["magrittr"] if "%>%" in code else [])
    return statement(f"return run_in_r({whole!r}, {{{values}}}, {packages!r})")


def _restored(given: dict[str, Translated]) -> list[str]:
    """R code that gives each table the class and the groups that it had."""
    lines = []
    for name, value in given.items():
        code = name = backticked(name)
        if value.table and value.table.form in _CONVERSIONS:
            code = f"{_CONVERSIONS[value.table.form]}({code})"
        if value.table and (value.table.groups or value.table.rowwise):
            verb = "rowwise" if value.table.rowwise else "group_by"
            code = f"dplyr::{verb}({', '.join([code, *map(backticked, value.table.groups)])})"
        if value.table and (key := value.table.key):
            code = f"data.table::setkey({', '.join([code, *map(backticked, key)])})"
        lines += [f"{name} <- {code}"] * (code != name)
    return lines
