"""R's statements as Python's, with the author's comments between them."""

from __future__ import annotations

import textwrap
from dataclasses import replace

from unwrangle.core.source import Span
from unwrangle.core.syntax import Assignment, Block, Branch, Function, Node, Operator, Pipe, bare
from unwrangle.emit.context import Code
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate import assignments, control, effects, functions, omissions
from unwrangle.porting.translate.document import Excerpt
from unwrangle.porting.translate.marks import NOTE_MARK, STATEMENT, comment
from unwrangle.porting.translate.nodes import assigned_in, names_in, target_name
from unwrangle.porting.translate.stubs import r_code, stub_value
from unwrangle.porting.translate.translation import Translation, contained
from unwrangle.porting.translate.values import PASSING_ON
from unwrangle.porting.translate.variables import Destination, Target, Translated, Variables
from unwrangle.r_support.nodes import callee, passed, statements_of
from unwrangle.r_support.read.expressions import embraced_name
from unwrangle.wording.escaping import one_line


def author_comment(span: Span) -> str:
    """Python gives `# type:`, `# fmt:` and `coding:` a meaning that they did not have in R."""
    text = (
        one_line(span.text.expandtabs(4))
        .replace("coding:", "coding :")
        .replace("coding=", "coding =")
    )
    if text.startswith("<<"):  # a reference to another chunk
        return f"# {text}"
    return (
        text.replace("fmt: ", "fmt : ").removeprefix("#!")
        if not text.startswith("#!")
        else f"# {text[2:]}"
    )


def block(translation: Translation, node: Node, variables: Variables, to: Destination) -> list[str]:
    """The statements in braces. The value of the last goes to `to`."""
    statements, source = statements_of(node), node.span.source
    is_whole = node is translation.programs[source].body
    is_top = variables is translation.top and (is_whole or isinstance(node, Excerpt))
    start, stop = (0, len(source.text)) if is_top and is_whole else (node.span.start, node.span.end)
    lines: list[str] = []

    def between(start: int, end: int) -> None:
        for span in [*translation.comments_between(source, start, end), None]:
            gap = source.text[start : span.start if span else end]
            if gap.count("\n") > 1 and lines and lines[-1]:
                lines.append("")
            if span:
                translation.placed.add(span)
                if (
                    "\n" not in gap
                    and lines
                    and lines[-1]
                    and "#" not in lines[-1]
                    and "@function" not in lines[-1]
                ):
                    lines[-1] += f"  {author_comment(span)}"
                else:
                    lines.append(author_comment(span))
                start = span.end

    for statement in statements:
        between(start, statement.span.start)
        own = to if is_top or statement is statements[-1] else "drop"
        if is_top:
            with translation.within(opening=[]):
                written = _statement(translation, statement, variables, own)
                lines += [*translation.opening, *written]
        else:
            lines += _statement(translation, statement, variables, own)
        start = statement.span.end
    between(start, stop)
    return lines


def _statement(
    translation: Translation, node: Node, variables: Variables, to: Destination
) -> list[str]:
    value = dict(variables.defined)
    found = (variables.find(name) for name in names_in(node))
    is_unreproducible = any(
        each and each.unreproducible for each in found
    ) or omissions.draws_or_reads_clock(node)
    with translation.within(before=[], edits_alone=False, target=""):
        kept = dict(translation.stubs), list(translation.opening)
        try:
            if reason := translation.hints.rejected.get(
                Span(node.span.source, node.span.start, -1)
            ):
                raise Unreadable(reason)
            if (
                isinstance(node, Branch)
                and node.test.span.text in ("FALSE", "F")
                and not node.otherwise
            ):
                translation.omissions[node.span] = "it never runs"
                return _as_comment(translation, node, "it never runs")
            if omissions.is_plot(node, variables) and omissions.reason_to_omit(
                translation, node, variables
            ):
                raise Unreadable("plots are not supported")
            with contained():
                lines = _translated(translation, node, variables, to)
        except Unreadable as reason:
            variables.defined, translation.before = value, []
            translation.stubs = kept[0]
            translation.opening[:] = [
                line for line in translation.opening if line in kept[1] or "EXPORTED" in line
            ]
            why = omissions.reason_to_omit(translation, node, variables, not isinstance(to, str))
            may_fail = translation.recording.trace.may_fail(node.span.source)
            if may_fail and not translation.recording.steps_in(node) and not why:
                why = "it may fail in R, and made no table"
            if why:
                return _omit(translation, node, variables, to, why)
            lines, is_unreproducible = (
                _not_ported(translation, node, variables, to, str(reason)),
                True,
            )
        before = translation.before
    if not any(line and not line.startswith(("#", "@", "from ")) for line in lines):
        return [*before, *lines]
    if (node, is_unreproducible) not in translation.statements:
        translation.statements.append((node, is_unreproducible))
    mark = f"{STATEMENT}({translation.statements.index((node, is_unreproducible))})"
    return [*before, *_comments_inside(translation, node, lines), mark, *lines]


def _comments_inside(translation: Translation, node: Node, lines: list[str]) -> list[str]:
    """Those that have no place of their own go above the statement."""
    in_chains = {translation.comments[int(n)] for line in lines for n in NOTE_MARK.findall(line)}
    inside = translation.comments_between(node.span.source, node.span.start, node.span.end)
    left = [span for span in inside if span not in in_chains and span not in translation.placed]
    if isinstance(node, Assignment) and isinstance(node.value, Function):
        return []
    translation.placed.update(in_chains)
    return [author_comment(span) for span in left]


def _translated(
    translation: Translation, node: Node, variables: Variables, to: Destination
) -> list[str]:
    if (
        isinstance(node, Operator)
        and node.symbol == "("
        and isinstance(inner := bare(node), Assignment)
    ):
        lines = _translated(translation, inner, variables, "drop")
        return lines + assignments.deliver(
            translation, translation.value(inner.targets[0], variables), variables, to
        )
    node = bare(node)
    if callee(node) in PASSING_ON and len(passed(node)) == 1:
        quiet = "drop" if to == "show" and callee(node) == "invisible" else to
        return _translated(translation, passed(node)[0], variables, quiet)
    if callee(node) == "system.time" and isinstance(to, str):
        return [
            "# R timed this with system.time().",
            *block(translation, passed(node)[0], variables, "drop"),
        ]
    if isinstance(node, Block) and not embraced_name(node):
        return block(translation, node, variables, to)
    if isinstance(node, Pipe) and node.stages[0].operator == "%<>%":
        node = Assignment(node.span, (node.head,), node, "<-")
    if isinstance(node, Assignment):
        lines = _assignment(translation, node, variables)
        if isinstance(to, str):
            return lines
        target = (
            (assignments.edited_part(node) or node.targets[0])
            if isinstance(to, list)
            else node.targets[0]
        )
        return lines + assignments.deliver(
            translation, translation.value(target, variables), variables, to
        )
    for way in (control.control, effects.effect, assignments.by_reference):
        if (written := way(translation, node, variables, to)) is not None:
            return written
    return assignments.deliver(
        translation,
        translation.value(node, variables),
        variables,
        effects.shown_unless_quiet(translation, node, to),
    )


def _assignment(translation: Translation, node: Assignment, variables: Variables) -> list[str]:
    (target,) = node.targets
    name = target_name(target)
    if name is None:
        raise Unreadable(f"assignment to {target.span.text} is not supported")
    translation.target = name
    if not assignments.is_whole(target):
        return assignments.into_part(translation, node, variables)
    if function := functions.function_in(node.value):
        return functions.define(translation, name, function, variables)
    to = Target(name, node.operator in ("<<-", "->>"), node.value)
    value = node.value
    names = {part.name for part in getattr(value, "arguments", ())}
    if callee(value) == "table" and names - {None, "useNA", "exclude"}:
        raise Unreadable("a Series cannot keep the names of a table()'s dimensions")
    if isinstance(value, Pipe) and value.span == node.span:
        return assignments.deliver(translation, translation.value(value, variables), variables, to)
    return _translated(translation, value, variables, to)


def _omit(
    translation: Translation, node: Node, variables: Variables, to: Destination, why: str
) -> list[str]:
    if node.span in translation.hints.inlined_values:
        why = "written out where it is used"
    translation.omissions[node.span] = why
    omitted = Translated(Code("None"), omitted=(node, why))
    is_plain = isinstance(node, Assignment) and assignments.is_whole(node.targets[0])
    if (
        is_plain
        and isinstance(node, Assignment)
        and not omissions.draws_or_reads_clock(node)
        and not translation.recording.steps_in(node)
    ):
        omitted = replace(
            omitted, made_of={name: variables.find(name) for name in names_in(node.value)}
        )
    variables.defined |= dict.fromkeys(assigned_in(node), omitted)
    if isinstance(to, list):
        to.append(omitted)
    elif isinstance(to, Target):
        variables.defined[to.name] = omitted
    return _as_comment(translation, node, why)


def _as_comment(translation: Translation, node: Node, why: str) -> list[str]:
    span = node.span
    translation.placed.update(translation.comments_between(span.source, span.start, span.end))
    return comment(f"NOT PORTED ({why}):\n{textwrap.indent(r_code(span), '  ')}")


def _not_ported(
    translation: Translation, node: Node, variables: Variables, to: Destination, reason: str
) -> list[str]:
    inner = bare(node)
    translation.placed.update(
        translation.comments_between(node.span.source, node.span.start, node.span.end)
    )
    names = list(dict.fromkeys(assigned_in(node)))
    if isinstance(inner, Assignment) and (name := target_name(inner.targets[0])):
        value = stub_value(
            translation, node, variables, reason, _like(translation, node, name), name
        )
        return assignments.deliver(translation, value, variables, Target(name))
    lines = assignments.deliver(
        translation,
        stub_value(translation, node, variables, reason),
        variables,
        "drop" if to == "show" else to,
    )
    for name in names:
        like = _like(translation, node, name)
        value = stub_value(translation, node, variables, reason, like, name, made=True)
        lines += assignments.deliver(translation, value, variables, Target(name))
    return lines


def _like(translation: Translation, node: Node, name: str) -> object:
    """What the variable held in the run."""
    recording = translation.recording
    made = [
        recording.passes[site][0].outputs
        for site in recording.steps_in(node)
        if site.target == name
    ]
    return made[-1][0] if made and len(made[-1]) == 1 else recording.seen.get(name)
