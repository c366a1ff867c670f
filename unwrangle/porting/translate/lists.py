"""R's lists of tables and settings, as Python's lists and dicts."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from unwrangle.core.syntax import Attribute, Call, Constant, Index, Name, Node, Operator, bare
from unwrangle.emit.context import Code, Shape, common_type
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.marks import unmarked
from unwrangle.porting.translate.nodes import callee, member_key, passed
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.variables import NOTHING, Held, Variables, either

CALLS = "list c append names length setNames set_names unname rev compact seq_along unlist".split()


def item_of(held: Held) -> Held:
    """What one item of a list or vector is like."""
    if held.item:
        return held.item
    if held.items:
        return reduce(either, held.items.values())
    code = held.code
    seen = code.value if code.is_fixed else code.seen
    first = seen[0] if isinstance(seen, list) and seen else None
    if code.type == "list":
        return Held(Code("", "other", "vector"), loose=True)
    return Held(Code("", code.type, seen=first, nullable=not code.is_fixed), borrowed=held.borrowed)


def each_item(held: Held) -> str:
    """Code to loop over."""
    if held.is_table:
        return f"[{held.code}[name] for name in {held.code}]"
    if held.code.shape == "scalar" or held.loose:
        return f"vector({held.code})"
    return f"{held.code}.values()" if held.code.shape == "dict" else held.text


def _container(translation: Translation, node: Node, variables: Variables) -> Held | None:
    """The value, if it is a list of more than single values."""
    node = bare(node)
    if isinstance(node, Name):
        held = variables.find(node.id)
        if not (held and held.is_list):
            return None
    elif (
        not isinstance(node, Attribute | Index)
        and not translation.run.steps_in(node)
        and callee(node) != "list"
    ):
        own = variables.find(callee(node))
        if not (own and own.closure) and callee(node) not in ("lapply", "map", "Map", "split"):
            return None
    elif isinstance(node, Attribute | Index) and not _container(translation, node.owner, variables):
        return None
    held = translation.value(node, variables)
    return held if held.is_list and (held.item or held.items) else None


def member(translation: Translation, node: Attribute | Index, variables: Variables) -> Held | None:
    if len(passed(node)) != len(getattr(node, "arguments", ())) or len(passed(node)) > 1:
        return None
    if not (owner := _container(translation, node.owner, variables)):
        return None
    known = member_key(node)
    key = (
        Code(repr(known), "text")
        if isinstance(node, Attribute)
        else translation.value(passed(node)[0], variables).code
    )
    is_dict = owner.code.shape == "dict"
    if isinstance(node, Index) and not node.double:
        text = f"some_items({owner.text}, {key.text})"
        return replace(owner, item=item_of(owner), items={}).named(text)
    if key.shape != "scalar":
        key = Code(f"vector({key}).item()", key.type)
    item = owner.items.get(known) or item_of(owner)
    if key.type in ("text", "other"):
        if owner.items and known is not None and known not in owner.items and not owner.item:
            return NOTHING
        return replace(item.named(text := f"{owner.code}[{key}]"), edited=unmarked(text))
    place = (
        str(int(known) - 1)
        if known
        else f"{key} - 1"
        if key.type == "integer"
        else f"int({key}) - 1"
    )
    if is_dict and known and not owner.item:
        item = list(owner.items.values())[int(known) - 1]
    text = f"list({owner.code}.values())[{place}]" if is_dict else f"{owner.code}[{place}]"
    return replace(item.named(text), edited=unmarked(text))


def list_call(translation: Translation, node: Call, variables: Variables) -> Held | None:
    name, given = callee(node), passed(node)
    if name == "is.null" and isinstance(given[0], Name | Attribute):
        return _is_null(translation, given[0], variables)
    if name == "list" or (name == "vector" and getattr(given and given[0], "value", "") == "list"):
        return _new_list(translation, node, variables)
    if name == "split" and len(given) == 2 and not any(part.name for part in node.arguments):
        return _split(translation, node, variables)
    if name == "c" and not given:
        return NOTHING
    if name not in CALLS or not given:
        return None
    first = _container(translation, given[0], variables)
    if name in ("c", "append") and (first or any(callee(part) == "list" for part in given)):
        return _joined(translation, node, variables)
    if not first:
        return None
    code, is_dict = first.code, first.code.shape == "dict"
    like = replace(first, item=item_of(first), items={})
    if name in ("setNames", "set_names") and len(given) == 2:
        return with_new_names(first, translation.value(given[1], variables))
    if len(given) > 1:
        return None
    if name == "length":
        return Held(Code(f"len({code})", "integer", nullable=False))
    if name == "seq_along":
        return Held(Code(f"list(range(1, len({code}) + 1))", "integer", "list"))
    if name == "names":
        return Held(Code(f"list({code})", "text", "list")) if is_dict else NOTHING
    if name == "unname":
        return replace(like, code=Code(f"list({each_item(first)})", "other", "list"))
    if name == "rev":
        return like.named(f"dict(reversed({code}.items()))" if is_dict else f"{code}[::-1]")
    if name == "compact":
        kept = (
            f"{{n: x for n, x in {code}.items() if x is not None}}"
            if is_dict
            else f"[x for x in {code} if x is not None]"
        )
        return like.named(kept)
    if name == "unlist" and not first.holds_tables:
        item = item_of(first).code
        text = f"vector({code})" if item.shape == "scalar" else f"concatenate(*{each_item(first)})"
        return Held(Code(text, item.type, "vector"), borrowed=first.borrowed)
    return None


def _split(translation: Translation, node: Call, variables: Variables) -> Held | None:
    if translation.run.site_at(node) in translation.run.passes or not node.span.text:
        return None
    if (values := translation.value(passed(node)[0], variables)).is_table:
        return None
    keys = translation.value(passed(node)[1], variables)
    item = Held(Code("", values.code.type, "vector"))
    return Held(Code(f"split_values({values.text}, {keys.text})", "other", "dict"), item=item)


def with_new_names(items: Held, names: Held) -> Held:
    text = f"dict(zip({each_item(names)}, {each_item(items)}, strict=True))"
    return Held(Code(text, "other", "dict"), item=item_of(items))


def _is_null(translation: Translation, node: Node, variables: Variables) -> Held | None:
    if isinstance(node, Attribute):
        if not (owner := _container(translation, node.owner, variables)):
            return None
        return Held(Code(f"{owner.code}.get({node.name!r}) is None", "boolean", nullable=False))
    held = translation.value(node, variables)
    text = f"{held.code} is None"
    if held.was_null:
        text = f"len({held.code}{'.columns' * held.is_table}) == 0"
    return Held(Code(text, "boolean", nullable=False))


def _new_list(translation: Translation, node: Call, variables: Variables) -> Held:
    if callee(node) == "vector" and len(node.arguments) > 1:
        length = translation.value(passed(node)[1], variables).code
        return Held(
            Code(f"[None] * {length if length.is_fixed else f'int({length})'}", "other", "list"),
            item=NOTHING,
        )
    if callee(node) == "vector" or not node.arguments:
        return Held(Code("[]", "other", "list", seen=[]))
    items = [translation.value(part, variables) for part in passed(node)]
    if any(item.closure for item in items):
        raise Unreadable("a list of functions is not supported")
    translation.lessons.shared |= {
        part.id
        for part, item in zip(passed(node), items, strict=True)
        if isinstance(part, Name) and item.table and item.table.form == "data.table"
    }
    keys = [part.name for part in node.arguments if part.value]
    kinds = {(item.code.shape, item.code.type == "text") for item in items}
    plain = len(kinds) == 1 and items[0].code.shape == "scalar"
    type = common_type(*(item.code for item in items)) if plain else "other"
    borrowed = any(item.borrowed for item in items)
    if not any(keys):
        code = Code(f"[{', '.join(item.text for item in items)}]", type, "list")
        return Held(code, items=dict(enumerate(items, 1)), borrowed=borrowed)
    if not all(keys) or len(set(keys)) < len(keys):
        raise Unreadable(
            "a list in which only some items have a name of their own is not supported"
        )
    named = dict(zip(keys, items, strict=True))
    code = Code(f"{{{', '.join(f'{k!r}: {v.text}' for k, v in named.items())}}}", type, "dict")
    return Held(code, items=named, borrowed=borrowed)


def _joined(translation: Translation, node: Call, variables: Variables) -> Held:
    parts = [translation.value(part, variables) for part in passed(node)]
    filled = [part for part in parts if not part.is_empty]
    if any(part.name for part in node.arguments) or not all(p.is_list or p.null for p in parts):
        raise Unreadable(f"{callee(node)}() is supported on lists only if all its parts are lists")
    item = reduce(either, map(item_of, filled or parts))
    if all(part.code.shape == "dict" for part in filled):
        return Held(Code(" | ".join(str(part.code) for part in parts), "other", "dict"), item=item)
    return Held(
        Code(f"[{', '.join(f'*({each_item(p)})' for p in parts)}]", "other", "list"), item=item
    )


def set_item(
    translation: Translation,
    target: Attribute | Index,
    owner: Held,
    value: Held,
    variables: Variables,
) -> tuple[str | None, Held]:
    """`owner[[key]] <- value`: a statement that does it in place if one can, and the new list."""
    known = member_key(target)
    key = (
        Code(repr(known), "text")
        if isinstance(target, Attribute)
        else translation.value(passed(target)[0], variables).code
    )
    is_name = key.type in ("text", "category")
    shape: Shape = (
        "dict" if is_name or (owner.code.shape == "dict" and not owner.is_empty) else "list"
    )
    statement: str | None = None
    if is_name and value.null:
        text = f"{{name: item for name, item in {owner.code}.items() if name != {key}}}"
        return None, replace(
            owner, items={k: v for k, v in owner.items.items() if k != known}
        ).named(text)
    if is_name and owner.code.shape == "dict":
        text, statement = (
            f"{{**{owner.code}, {key}: {value.code}}}",
            f"{owner.text}[{key.text}] = {value.text}",
        )
    elif _is_next_place(target) and shape == "list":
        text, statement = f"[*{owner.code}, {value.code}]", f"{owner.text}.append({value.text})"
    else:
        text = f"with_item({owner.code}, {key}, {value.code})"
    if known is not None and not owner.item:
        items, item = {**owner.items, known: value}, None
    else:
        items, item = (
            {},
            value if owner.is_empty or owner.one.null else either(value, item_of(owner)),
        )
    type = value.code.type if value.code.shape == "scalar" else "other"
    borrowed = owner.borrowed or value.borrowed
    return statement, Held(Code(text, type, shape), item=item, items=items, borrowed=borrowed)


def _is_next_place(target: Attribute | Index) -> bool:
    match passed(target):
        case [Operator(_, "+", (Call() as count, Constant(_, 1)))] if callee(count) == "length":
            return passed(count)[0].span.text == target.owner.span.text
    return False
