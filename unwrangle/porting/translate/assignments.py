"""Where a value goes: to a variable, into a part of one, to the caller or to the screen."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, NamedTuple

from unwrangle.core.syntax import Assignment, Attribute, Constant, Index, Name, Node, Pipe, bare
from unwrangle.plan.operation import ROW_NAMES
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate import lists
from unwrangle.porting.translate.marks import NOTE, unmarked
from unwrangle.porting.translate.nodes import callee, is_literal, passed
from unwrangle.porting.translate.reading import Reading
from unwrangle.porting.translate.steps import traced_step, untraced_step
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.variables import Held, Variables
from unwrangle.r_support.paths import edited_path
from unwrangle.r_support.read.expressions import read_assignment, read_expression
from unwrangle.r_support.sites import is_by_reference

_EMPTY = {"table": "pd.DataFrame()", "dict": "{}", "list": "[]", "vector": "[]", "column": "[]"}


class Target(NamedTuple):
    name: str
    outer: bool = False
    value: Node | None = None


To = Literal["show", "drop"] | Target | list[Held]
"""A list takes what a function returns."""


def finished(translation: Translation, text: str) -> str:
    """An expression as it stands in a statement. A chain with comments in it needs parentheses."""
    text = translation.names.uncaptured(text)
    return f"({text})" if NOTE in text else text


def deliver(translation: Translation, held: Held, variables: Variables, to: To) -> list[str]:
    if isinstance(to, Target):
        return _store(translation, held, variables, to)
    if held.closure:
        raise Unreadable("a function as a value is not supported")
    if isinstance(to, list):
        to.append(held)
        return [f"return {finished(translation, held.text)}"]
    if to == "show" and not (held.null or held.lost):
        return [f"print({finished(translation, held.text)})"]
    is_idle = unmarked(held.text).isidentifier() and held.text.isidentifier()
    return [] if is_idle else [finished(translation, held.text)]


def _store(translation: Translation, held: Held, variables: Variables, to: Target) -> list[str]:
    name, home, lessons = to.name, variables, translation.lessons
    if to.outer and variables.parent:
        home = variables.parent.home_of(name) or translation.top
        variables.outer[name] = "global" if home is translation.top else "nonlocal"
    if held.closure:
        home.held[name] = held
        return []
    token, text, old = (
        home.renamed.get(name) or translation.names.token(name),
        held.text,
        home.held.get(name),
    )
    if held.is_empty and (later := lessons.becomes.get((home.owner, name))):
        if text in ("None", "[]") and later.code.shape in _EMPTY:
            text = _EMPTY[later.code.shape]
            held = replace(
                later,
                was_null=held.null,
                loose=later.code.is_series,
                items={},
                item=later.item or next(iter(later.items.values()), None),
            )
            held = replace(held, indexed=False) if held.is_table else held
    elif old and old.is_empty and not held.is_empty:
        lessons.becomes.setdefault((home.owner, name), held)
    if held.edited and held.table and held.table.form == "data.table" and held.edited != token:
        lessons.shared |= {
            name,
            *(n for n, other in home.held.items() if other.text == held.edited),
        }
    if held.is_list and text.isidentifier():
        text += ".copy()"
    if held.indexed and held.is_table and home is translation.top:
        text = f"({text}).set_index({ROW_NAMES!r})"
    keeps_rows = held.code.shape == "column" and held.code.frame == token
    for other, value in home.held.items():
        if value.code.frame == token and not keeps_rows:
            home.held[other] = replace(value, code=replace(value.code, shape="vector", frame=None))
    is_constant = (
        to.value
        and is_literal(to.value)
        and home is translation.top
        and translation.assigned.count(name) == 1
    )
    was_null = held.was_null or bool(old and old.was_null and old.code.shape == held.code.shape)
    home.held[name] = replace(
        held.named(token), edited="", constant=to.value if is_constant else None, was_null=was_null
    )
    return [] if text == token else [f"{token} = {finished(translation, text)}"]


def is_whole(target: Node) -> bool:
    return isinstance(target, Name | Constant)


def edited_part(node: Assignment) -> Node | None:
    return None if is_whole(node.targets[0]) else node.value


def _into(
    translation: Translation, target: Node, held: Held, variables: Variables, outer: bool
) -> list[str]:
    """Sets a variable, or an item of a list."""
    if isinstance(target, Name):
        return _store(translation, held, variables, Target(target.id, outer))
    if not isinstance(target, Attribute | Index):
        raise Unreadable(f"assignment to {target.span.text} is not supported")
    owner = translation.value(target.owner, variables)
    statement, new = lists.set_item(translation, target, owner, held, variables)
    name = getattr(target.owner, "id", "")
    is_own = (
        (outer or name in variables.held)
        and name not in variables.parameters
        and name not in variables.renamed
    )
    lines = _into(translation, target.owner, new, variables, outer)
    if not (statement and is_own):
        return lines
    left, is_set, right = statement.partition("] = ")
    return [
        f"{left}] = {finished(translation, right)}"
        if is_set and not left.count(".append(")
        else finished(translation, statement)
    ]


def into_part(translation: Translation, node: Assignment, variables: Variables) -> list[str]:
    (target,) = node.targets
    outer = node.operator in ("<<-", "->>")
    path, run = edited_path(target), translation.run
    site = next(
        (
            s
            for s in run.steps_in(node)
            if isinstance(s.node, Assignment) and s.statement.span == node.span
        ),
        None,
    )
    site = site or run.site_at(node)
    if site and site in run.passes:
        edited = next(
            part for part in path if site.target in (getattr(part, "id", None), part.span.text)
        )
        return _into(
            translation, edited, traced_step(translation, site, variables), variables, outer
        )
    for part in path:
        owner = translation.value(part, variables)
        if owner.is_table:
            with translation.where(unreached=True):
                return _into(
                    translation, part, untraced_step(translation, node, variables), variables, outer
                )
    is_item = isinstance(target, Attribute) or (isinstance(target, Index) and target.double)
    if is_item and getattr(target, "owner", None) is path[-1] and (owner.is_list or owner.null):
        return _into(
            translation, target, translation.value(node.value, variables), variables, outer
        )
    if callee(target) == "names" and (owner.item or owner.items):
        new = lists.with_new_names(owner, translation.value(node.value, variables))
        return _into(translation, path[-1], new, variables, outer)
    inner = variables.inside({"..value": translation.value(node.value, variables)})
    whole = replace(node, value=Name(node.value.span, "..value"))
    reading = Reading(translation, whole, inner)
    mask = reading.mask()
    name, changed = read_assignment(target, read_expression(whole.value, mask), mask)
    return _store(translation, reading.expression(changed), variables, Target(name, outer))


def _edited_variable(node: Node) -> Name | None:
    """`dt` in `dt[, a := 1][, b := 2][]` and `setkey(dt, a)`."""
    node = bare(node)
    if isinstance(node, Index) and not passed(node):
        return _edited_variable(node.owner) if is_by_reference(bare(node.owner)) else None
    if isinstance(node, Pipe) or not is_by_reference(node):
        return None
    first = bare(node.owner if isinstance(node, Index) else passed(node)[0])
    return first if isinstance(first, Name) else _edited_variable(first)


def by_reference(
    translation: Translation, node: Node, variables: Variables, to: To
) -> list[str] | None:
    """data.table's edit in place is a plain assignment, if the table has no second name."""
    if not (root := _edited_variable(node)) or not isinstance(to, str):
        return None
    with translation.where(edits_alone=True):
        new = translation.value(node, variables)
    is_alone = root.id in variables.held and root.id not in (
        *translation.lessons.shared,
        *variables.parameters,
    )
    if is_alone or callee(node) in ("setDT", "setDF") or not (home := variables.home_of(root.id)):
        return _store(translation, new, variables, Target(root.id))
    home.held[root.id] = new.named(name := home.held[root.id].text)
    return [f"update_in_place({name}, {finished(translation, new.text)})"]
