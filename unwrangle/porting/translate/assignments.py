"""Where a value goes: to a variable, into a part of one, to the caller or to the screen."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.syntax import Assignment, Attribute, Constant, Index, Name, Node, Pipe, bare
from unwrangle.plan.operation import ROW_NAMES
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate import lists
from unwrangle.porting.translate.fragment import Fragment
from unwrangle.porting.translate.marks import NOTE, unmarked
from unwrangle.porting.translate.nodes import is_literal
from unwrangle.porting.translate.steps import traced_step, untraced_step
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.variables import Destination, Target, Translated, Variables
from unwrangle.r_support.nodes import callee, passed
from unwrangle.r_support.paths import edited_path
from unwrangle.r_support.read.functions.indexing import read_replacement
from unwrangle.r_support.sites import is_by_reference

_EMPTY = {"table": "pd.DataFrame()", "dict": "{}", "list": "[]", "vector": "[]", "column": "[]"}


def finished(translation: Translation, text: str) -> str:
    """An expression as it stands in a statement. A chain with comments in it needs parentheses."""
    text = translation.names.uncaptured(text)
    return f"({text})" if NOTE in text else text


def deliver(
    translation: Translation, value: Translated, variables: Variables, to: Destination
) -> list[str]:
    if isinstance(to, Target):
        return _store(translation, value, variables, to)
    if value.closure:
        raise Unreadable("a function as a value is not supported")
    if isinstance(to, list):
        to.append(value)
        return [f"return {finished(translation, value.text)}"]
    if to == "show" and not (value.null or value.omitted):
        return [f"print({finished(translation, value.text)})"]
    is_idle = unmarked(value.text).isidentifier() and value.text.isidentifier()
    return [] if is_idle else [finished(translation, value.text)]


def _store(
    translation: Translation, translated: Translated, variables: Variables, to: Target
) -> list[str]:
    name, home, hints = to.name, variables, translation.hints
    if to.outer and variables.parent:
        home = variables.parent.home_of(name) or translation.top
        variables.outer[name] = "global" if home is translation.top else "nonlocal"
    if translated.closure:
        home.defined[name] = translated
        return []
    token, text, old = (
        home.renamed.get(name) or translation.names.token(name),
        translated.text,
        home.defined.get(name),
    )
    if translated.is_empty and (later := hints.later_values.get((home.owner, name))):
        if text in ("None", "[]") and later.code.shape in _EMPTY:
            text = _EMPTY[later.code.shape]
            translated = replace(
                later,
                was_null=translated.null,
                any_shape=later.code.is_series,
                items={},
                item=later.item or next(iter(later.items.values()), None),
            )
            translated = (
                replace(translated, has_row_names=False) if translated.is_table else translated
            )
    elif old and old.is_empty and not translated.is_empty:
        hints.later_values.setdefault((home.owner, name), translated)
    if (
        translated.stored_in
        and translated.table
        and translated.table.form == "data.table"
        and translated.stored_in != token
    ):
        hints.aliased |= {
            name,
            *(n for n, other in home.defined.items() if other.text == translated.stored_in),
        }
    if translated.is_list and text.isidentifier():
        text += ".copy()"
    if translated.has_row_names and translated.is_table and home is translation.top:
        text = f"({text}).set_index({ROW_NAMES!r})"
    keeps_rows = translated.code.shape == "column" and translated.code.frame == token
    for other, value in home.defined.items():
        if value.code.frame == token and not keeps_rows:
            home.defined[other] = replace(
                value, code=replace(value.code, shape="vector", frame=None)
            )
    is_constant = (
        to.value
        and is_literal(to.value)
        and home is translation.top
        and translation.assigned.count(name) == 1
    )
    was_null = translated.was_null or bool(
        old and old.was_null and old.code.shape == translated.code.shape
    )
    home.defined[name] = replace(
        translated.with_code(token),
        stored_in="",
        constant=to.value if is_constant else None,
        was_null=was_null,
    )
    return [] if text == token else [f"{token} = {finished(translation, text)}"]


def is_whole(target: Node) -> bool:
    return isinstance(target, Name | Constant)


def edited_part(node: Assignment) -> Node | None:
    return None if is_whole(node.targets[0]) else node.value


def _into(
    translation: Translation, target: Node, value: Translated, variables: Variables, outer: bool
) -> list[str]:
    """Sets a variable, or an item of a list."""
    if isinstance(target, Name):
        return _store(translation, value, variables, Target(target.id, outer))
    if not isinstance(target, Attribute | Index):
        raise Unreadable(f"assignment to {target.span.text} is not supported")
    owner = translation.value(target.owner, variables)
    statement, new = lists.set_item(translation, target, owner, value, variables)
    name = getattr(target.owner, "id", "")
    is_own = (
        (outer or name in variables.defined)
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
    path, recording = edited_path(target), translation.recording
    site = next(
        (
            s
            for s in recording.steps_in(node)
            if isinstance(s.node, Assignment) and s.statement.span == node.span
        ),
        None,
    )
    site = site or recording.site_at(node)
    if site and site in recording.passes:
        edited = next(
            part for part in path if site.target in (getattr(part, "id", None), part.span.text)
        )
        return _into(
            translation, edited, traced_step(translation, site, variables), variables, outer
        )
    for part in path:
        owner = translation.value(part, variables)
        if owner.is_table:
            with translation.within(unreached=True):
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
    fragment = Fragment(translation, whole, inner)
    mask = fragment.mask()
    name, changed = read_replacement(target, mask.read(whole.value), mask)
    return _store(translation, fragment.expression(changed), variables, Target(name, outer))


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
    translation: Translation, node: Node, variables: Variables, to: Destination
) -> list[str] | None:
    """data.table's edit in place is a plain assignment, if the table has no second name."""
    if not (root := _edited_variable(node)) or not isinstance(to, str):
        return None
    with translation.within(edits_alone=True):
        new = translation.value(node, variables)
    is_alone = root.id in variables.defined and root.id not in (
        *translation.hints.aliased,
        *variables.parameters,
    )
    if is_alone or callee(node) in ("setDT", "setDF") or not (home := variables.home_of(root.id)):
        return _store(translation, new, variables, Target(root.id))
    home.defined[root.id] = new.with_code(name := home.defined[root.id].text)
    return [f"update_in_place({name}, {finished(translation, new.text)})"]
