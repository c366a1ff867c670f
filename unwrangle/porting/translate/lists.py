"""R's lists of tables and settings, as Python's lists and dicts."""

from __future__ import annotations

import ast
from dataclasses import replace
from functools import reduce

from unwrangle.core.syntax import Attribute, Call, Constant, Index, Name, Node, Operator, bare
from unwrangle.emit.context import Code
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import Shape, common_type
from unwrangle.porting.translate.marks import plain_python
from unwrangle.porting.translate.nodes import member_key
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.tree import expression
from unwrangle.porting.translate.variables import NOTHING, Translated, Variables, either
from unwrangle.r_support.nodes import callee, passed

CALLS = "list c append names length setNames set_names unname rev compact seq_along unlist".split()


def item_of(value: Translated) -> Translated:
    """What one item of a list or vector is like."""
    if value.item:
        return value.item
    if value.items:
        return reduce(either, value.items.values())
    code = value.code
    first = code.known[0] if isinstance(code.known, list) and code.known else None
    if code.type == "list":
        return Translated(Code("", "other", "vector"), any_shape=True)
    return Translated(
        Code("", code.type, seen=first, nullable=not code.is_fixed),
        unreproducible=value.unreproducible,
    )


def each_item(value: Translated) -> str:
    """Code to loop over."""
    if value.is_table:
        return f"[{value.code}[name] for name in {value.code}]"
    if value.code.shape == "scalar" or value.any_shape:
        return f"vector({value.code})"
    return f"{value.code}.values()" if value.code.shape == "dict" else value.text


def _container(translation: Translation, node: Node, variables: Variables) -> Translated | None:
    """The value, if it is a list of more than single values."""
    node = bare(node)
    if isinstance(node, Name):
        value = variables.find(node.id)
        if not (value and value.is_list):
            return None
    elif (
        not isinstance(node, Attribute | Index)
        and not translation.recording.steps_in(node)
        and callee(node) != "list"
    ):
        own = variables.find(callee(node))
        if not (own and own.closure) and callee(node) not in ("lapply", "map", "Map", "split"):
            return None
    elif isinstance(node, Attribute | Index) and not _container(translation, node.owner, variables):
        return None
    value = translation.value(node, variables)
    return value if value.is_list and (value.item or value.items) else None


def member(
    translation: Translation, node: Attribute | Index, variables: Variables
) -> Translated | None:
    if len(passed(node)) != len(getattr(node, "arguments", ())) or len(passed(node)) > 1:
        return None
    if not (owner := _container(translation, node.owner, variables)):
        return None
    known = member_key(node)
    key = _key(translation, node, variables)
    is_dict = owner.code.shape == "dict"
    if isinstance(node, Index) and not node.double:
        text = f"some_items({owner.text}, {key.text})"
        return replace(owner, item=item_of(owner), items={}).with_code(text)
    if key.shape != "scalar":
        key = Code(f"vector({key}).item()", key.type)
    item = owner.items.get(known) or item_of(owner)
    if key.type in ("text", "other"):
        if owner.items and known is not None and known not in owner.items and not owner.item:
            return NOTHING
        return replace(item.with_code(text := f"{owner.code}[{key}]"), stored_in=_plain(text))
    whole = key if key.type == "integer" else f"int({key})"
    place = int(known) - 1 if known else f"{whole} - 1"
    if is_dict and known and not owner.item:
        item = list(owner.items.values())[int(known) - 1]
    text = f"list({owner.code}.values())[{place}]" if is_dict else f"{owner.code}[{place}]"
    return replace(item.with_code(text), stored_in=_plain(text))


def _plain(code: str) -> str:
    return ast.unparse(plain_python(expression(code)))


def _key(translation: Translation, node: Attribute | Index, variables: Variables) -> Code:
    if isinstance(node, Attribute):
        return Code(repr(node.name), "text")
    return translation.value(passed(node)[0], variables).code


def list_call(translation: Translation, node: Call, variables: Variables) -> Translated | None:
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
    if name in ("setNames", "set_names") and len(given) == 2:
        return with_new_names(first, translation.value(given[1], variables))
    return _function_of_list(name, first) if len(given) == 1 else None


def _function_of_list(name: str, first: Translated) -> Translated | None:
    code, is_dict = first.code, first.code.shape == "dict"
    like = replace(first, item=item_of(first), items={})
    if name == "length":
        return Translated(Code(f"len({code})", "integer", nullable=False))
    if name == "seq_along":
        return Translated(Code(f"list(range(1, len({code}) + 1))", "integer", "list"))
    if name == "names":
        return Translated(Code(f"list({code})", "text", "list")) if is_dict else NOTHING
    if name == "unname":
        return replace(like, code=Code(f"list({each_item(first)})", "other", "list"))
    if name == "rev":
        return like.with_code(f"dict(reversed({code}.items()))" if is_dict else f"{code}[::-1]")
    if name == "compact":
        kept = (
            f"{{n: x for n, x in {code}.items() if x is not None}}"
            if is_dict
            else f"[x for x in {code} if x is not None]"
        )
        return like.with_code(kept)
    if name == "unlist" and not first.holds_tables:
        item = item_of(first).code
        text = f"vector({code})" if item.shape == "scalar" else f"concatenate(*{each_item(first)})"
        return Translated(Code(text, item.type, "vector"), unreproducible=first.unreproducible)
    return None


def _split(translation: Translation, node: Call, variables: Variables) -> Translated | None:
    if translation.recording.step_at(node) or not node.span.text:
        return None
    if (values := translation.value(passed(node)[0], variables)).is_table:
        return None
    keys = translation.value(passed(node)[1], variables)
    item = Translated(Code("", values.code.type, "vector"))
    return Translated(Code(f"split_values({values.text}, {keys.text})", "other", "dict"), item=item)


def with_new_names(items: Translated, names: Translated) -> Translated:
    text = f"dict(zip({each_item(names)}, {each_item(items)}, strict=True))"
    return Translated(Code(text, "other", "dict"), item=item_of(items))


def _is_null(translation: Translation, node: Node, variables: Variables) -> Translated | None:
    if isinstance(node, Attribute):
        if not (owner := _container(translation, node.owner, variables)):
            return None
        return Translated(
            Code(f"{owner.code}.get({node.name!r}) is None", "boolean", nullable=False)
        )
    value = translation.value(node, variables)
    text = f"{value.code} is None"
    if value.was_null:
        text = f"len({value.code}{'.columns' * value.is_table}) == 0"
    return Translated(Code(text, "boolean", nullable=False))


def _new_list(translation: Translation, node: Call, variables: Variables) -> Translated:
    if callee(node) == "vector" and len(node.arguments) > 1:
        length = translation.value(passed(node)[1], variables).code
        return Translated(
            Code(f"[None] * {length if length.is_fixed else f'int({length})'}", "other", "list"),
            item=NOTHING,
        )
    if callee(node) == "vector" or not node.arguments:
        return Translated(Code("[]", "other", "list", seen=[]))
    items = [translation.value(part, variables) for part in passed(node)]
    if any(item.closure for item in items):
        raise Unreadable("a list of functions is not supported")
    translation.hints.aliased |= {
        part.id
        for part, item in zip(passed(node), items, strict=True)
        if isinstance(part, Name) and item.is_data_table
    }
    keys = [part.name for part in node.arguments if part.value]
    kinds = {(item.code.shape, item.code.type == "text") for item in items}
    plain = len(kinds) == 1 and items[0].code.shape == "scalar"
    type = common_type(*(item.code for item in items)) if plain else "other"
    unreproducible = any(item.unreproducible for item in items)
    if not any(keys):
        code = Code(f"[{', '.join(item.text for item in items)}]", type, "list")
        return Translated(code, items=dict(enumerate(items, 1)), unreproducible=unreproducible)
    if not all(keys) or len(set(keys)) < len(keys):
        raise Unreadable(
            "a list in which only some items have a name of their own is not supported"
        )
    named = dict(zip(keys, items, strict=True))
    code = Code(f"{{{', '.join(f'{k!r}: {v.text}' for k, v in named.items())}}}", type, "dict")
    return Translated(code, items=named, unreproducible=unreproducible)


def _joined(translation: Translation, node: Call, variables: Variables) -> Translated:
    parts = [translation.value(part, variables) for part in passed(node)]
    filled = [part for part in parts if not part.is_empty]
    if any(part.name for part in node.arguments) or not all(p.is_list or p.null for p in parts):
        raise Unreadable(f"{callee(node)}() is supported on lists only if all its parts are lists")
    item = reduce(either, map(item_of, filled or parts))
    if all(part.code.shape == "dict" for part in filled):
        return Translated(
            Code(" | ".join(str(part.code) for part in parts), "other", "dict"), item=item
        )
    return Translated(
        Code(f"[{', '.join(f'*({each_item(p)})' for p in parts)}]", "other", "list"), item=item
    )


def set_item(
    translation: Translation,
    target: Attribute | Index,
    owner: Translated,
    value: Translated,
    variables: Variables,
) -> tuple[str | None, Translated]:
    """`owner[[key]] <- value`: a statement that does it in place if one can, and the new list."""
    known = member_key(target)
    key = _key(translation, target, variables)
    is_name = key.type in ("text", "category")
    shape: Shape = (
        "dict" if is_name or (owner.code.shape == "dict" and not owner.is_empty) else "list"
    )
    in_place: str | None = None
    if is_name and value.null:
        text = f"{{name: item for name, item in {owner.code}.items() if name != {key}}}"
        return None, replace(
            owner, items={k: v for k, v in owner.items.items() if k != known}
        ).with_code(text)
    if is_name and owner.code.shape == "dict":
        text = f"{{**{owner.code}, {key}: {value.code}}}"
        in_place = f"{owner.text}[{key.text}] = {value.text}"
    elif _appends(target) and shape == "list":
        text, in_place = f"[*{owner.code}, {value.code}]", f"{owner.text}.append({value.text})"
    else:
        text = f"with_item({owner.code}, {key}, {value.code})"
    if known is not None and not owner.item:
        items, item = {**owner.items, known: value}, None
    else:
        is_first = owner.is_empty or owner.element.null
        items, item = {}, value if is_first else either(value, item_of(owner))
    type = value.code.type if value.code.shape == "scalar" else "other"
    unreproducible = owner.unreproducible or value.unreproducible
    return in_place, Translated(
        Code(text, type, shape), item=item, items=items, unreproducible=unreproducible
    )


def _appends(target: Attribute | Index) -> bool:
    match passed(target):
        case [Operator(_, "+", (Call() as count, Constant(_, 1)))] if callee(count) == "length":
            return passed(count)[0].span.text == target.owner.span.text
    return False
