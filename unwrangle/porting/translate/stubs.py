"""What stands in the port for code that could not be ported: its R code, and a `raise`."""

from __future__ import annotations

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

from unwrangle.core.edit import Edit, apply_edits
from unwrangle.core.event import StepRan, reference
from unwrangle.core.source import Span
from unwrangle.core.syntax import Assignment, Name, Node, walk
from unwrangle.emit.context import Code
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.idioms import nearest_idioms
from unwrangle.porting.translate.marks import NEVER, STATEMENT, STEP, comment, indented, plain_name
from unwrangle.porting.translate.nodes import calls_in, last_call, names_in
from unwrangle.porting.translate.omissions import has_effects, is_understood
from unwrangle.porting.translate.translation import Stub, TranslatedStep, Translation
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
    site, given, edits = ran.site, dict[str, Translated](), list[Edit]()
    piped = next((name for name in "._" if site.piped and name in ran.values), None)
    if piped:
        given["piped"] = translation.value(Name(site.span, piped), variables)
    done = site.span.start
    for part in () if isinstance(site.node, Assignment) else list(walk(site.node))[1:]:
        if (
            part.span.start >= done
            and translation.recording.steps_in(part)
            and reference(part) in ran.values
        ):
            try:
                given[name := f"table{len(edits) + 1}"] = translation.value(part, variables)
            except Unreadable:
                continue
            edits.append(
                Edit(part.span.start - site.span.start, part.span.end - site.span.start, name)
            )
            done = part.span.end
    code = apply_edits(site.span.text, edits)
    if piped:
        code = f"piped {'|>' if piped == '_' else '%>%'} {code}"
    if isinstance(site.node, Assignment) and site.target:
        code += f"\n{site.target}"
    names = [name for name in names_in(site.node) if name in ran.values or variables.find(name)]
    text = _stub(translation, site.node, variables, reason, code, given, names, ran)
    if len(ran.outputs) == 1:
        result = table_value(text, ran.outputs[0], has_row_names=ran.outputs[0].index > 0)
        edited = variables.find(site.target or "") if isinstance(site.node, Assignment) else None
        if edited and edited.row_numbers == "kept":
            result = replace(
                result,
                has_row_names=edited.has_row_names,
                row_numbers="kept",
                numbered_at=edited.numbered_at,
            )
    elif ran.outputs:
        item = table_value("", ran.outputs[0])
        result = Translated(
            Code(text, "other", "dict" if callee(site.node) == "split" else "list"), item=item
        )
    else:
        result = value_like(text, ran.inputs[0] if ran.inputs else None)
    edited = variables.find(site.target or "")
    if (
        is_by_reference(site.node)
        and edited
        and site.target in names
        and not translation.edits_alone
    ):
        text = f"update_in_place({edited.text}, {text})"
    step = TranslatedStep(
        site, tuple(translation.recording.passes[site]), result=result, is_stub=True
    )
    return result.with_code(f"{text}.{STEP}({translation.number(step)})")


def stub_value(
    translation: Translation,
    node: Node,
    variables: Variables,
    reason: str,
    like: Any = None,
    sets: str | None = None,
    made: bool = False,
) -> Translated:
    """A statement's value, or that of the variable which it `sets`, or has already `made`."""
    if made and sets:
        text = f"run_in_r({backticked(sets)!r}, {{}})" if translation.options.keep_r else "None"
    else:
        code = node.span.text + (f"\n{backticked(sets)}" if sets else "")
        plain = isinstance(node, Assignment) and isinstance(node.targets[0], Name)
        names = names_in(node.value if isinstance(node, Assignment) and plain else node)
        text = _stub(translation, node, variables, reason, code, {}, names)
    value = value_like(text, like) if like is not None else Translated(Code(text))
    return replace(value, unreproducible=True)


def _stub(
    translation: Translation,
    node: Node,
    variables: Variables,
    reason: str,
    code: str,
    given: dict[str, Translated],
    names: list[str],
    ran: StepRan | None = None,
) -> str:
    """Defines a function above the statement, and gives the call to it."""
    span, definitions = node.span, []
    for name in names:
        value = variables.find(name)
        if value and value.omitted:
            translation.hints.required.add(value.omitted[0].span)
        elif value and value.closure:
            definitions.append(f"{backticked(name)} <- {value.closure.node.span.text}")
            names += [inner for inner in names_in(value.closure.node) if inner not in names]
        elif value and name not in "._":
            given[name] = translation.value(Name(span, name), variables)
    place = replace(span.place, file=Path(span.place.file).name)
    idioms = nearest_idioms(ran.site) if ran else ()
    translation.stubs[span] = Stub(span, reason, idioms)
    parameters = {name: translation.names.token(name) for name in given}
    stem = plain_name(callee(last_call(node)) or "step")
    function = translation.names.token(f"{stem}_line_{span.place.line}", span)
    body = [
        *comment(f"NOT PORTED ({place}): {reason}"),
        *comment(textwrap.indent(r_code(span), "  ")),
    ]
    if idioms:
        body += ["# The nearest pandas idioms:", *comment(textwrap.indent("\n".join(idioms), "  "))]
    if translation.options.keep_r:
        whole = "\n".join([*definitions, *_restored(given), code.replace("\r\n", "\n")])
        values = ", ".join(f"{name!r}: {token}" for name, token in parameters.items())
        packages = [
            *translation.packages,
            *["magrittr"] * ("%>%" in code and not translation.packages),
        ]
        if has_effects(translation, node) or not (ran or all(map(is_understood, calls_in(node)))):
            body.append(f"{STATEMENT}({NEVER})")
        body.append(f"return run_in_r({whole!r}, {{{values}}}, {packages!r})")
    else:
        body.append(f"raise NotImplementedError({f'{place} is not ported: {reason}'!r})")
    if not any(line.startswith(f"def {function}(") for line in translation.opening):
        translation.opening += [
            f"def {function}({', '.join(parameters.values())}):",
            *indented(body),
        ]
    first, *others = [value.text for value in given.values()] or [""]
    if "piped" in given and given["piped"].is_table:
        return f"({first}).pipe({', '.join([function, *others])})"
    return f"{function}({', '.join([first, *others])})"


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
