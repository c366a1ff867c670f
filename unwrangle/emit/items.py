"""Values that are written side by side, as a list, a dict or a vector."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from unwrangle.emit.context import Code, Context, literal
from unwrangle.emit.templates import commas
from unwrangle.plan.expression import Expression, Fixed, Items
from unwrangle.plan.types import ValueType


def emit_parts(
    items: Items, context: Context, emit: Callable[[Expression, Context], Code]
) -> tuple[list[Code], list[Code]]:
    """The values, and their keys if any has one."""
    parts = [emit(item, context) for item in items.items]
    return parts, [emit(key or Fixed(""), context) for key in items.keys if any(items.keys)]


def container(parts: Sequence[Code], keys: Sequence[Code], whole: ValueType) -> Code:
    if whole.is_fixed:
        return literal(whole.value, whole.type)
    values, pairs = commas(parts), list(zip(keys, parts, strict=False))
    if whole.shape == "list":
        text = f"[{values}]"
    elif whole.shape == "dict":
        text = "{" + ", ".join(f"{key}: {part}" for key, part in pairs) + "}"
    elif keys and all(code.is_fixed and code.shape == "scalar" for code in (*parts, *keys)):
        text = f"with_names([{values}], {literal([key.value for key in keys])})"
    else:
        named = (f"{{{key}: {part}}}" if key.value != "" else str(part) for key, part in pairs)
        text = f"concatenate({', '.join(named) or values})"
    return Code.of(text, whole)
