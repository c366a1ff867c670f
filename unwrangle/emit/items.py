"""Values that are written side by side, as a list, a dict or a vector."""

from __future__ import annotations

from unwrangle.emit.context import Code, common_type, literal, tidy
from unwrangle.emit.functions.entry import Call
from unwrangle.plan.expression import Items


def emit_items(items: Items, call: Call) -> Code:
    context = call.context
    parts = [call.emit(item, context) for item in items.items]
    type = common_type(*parts)
    keys = [literal("") if key is None else call.emit(key, context) for key in items.keys]
    call.refuse_groups(*parts)
    if all(part.shape == "table" for part in parts) and parts:
        type = "other"
    elif any(part.shape != "scalar" for part in parts) or (_is_mixed(parts) and not keys):
        if any(items.keys):
            pieces = [
                f"{{{key}: {part}}}" if key.value != "" else str(part)
                for key, part in zip(keys, parts, strict=True)
            ]
            return Code(tidy(f"concatenate({', '.join(pieces)})"), type, "vector")
        is_plain = all(part.shape in ("scalar", "list") and part.is_fixed for part in parts)
        if is_plain and not _is_mixed(parts):
            lists = [part.value if part.shape == "list" else [part.value] for part in parts]
            return literal([value for values in lists for value in values], type)
        return Code(tidy(f"concatenate({', '.join(map(str, parts))})"), type, "vector")
    if all(part.is_fixed for part in (*parts, *keys)):
        values = [part.value for part in parts]
        if not any(items.keys):
            return literal(values, type)
        if len({key.value for key in keys}) < len(keys):
            text = f"with_names({literal(values)}, {literal([key.value for key in keys])})"
            return Code(tidy(text), type, "vector")
        return literal(dict(zip((key.value for key in keys), values, strict=True)), type)
    if any(items.keys):
        pairs = ", ".join(f"{key}: {part}" for key, part in zip(keys, parts, strict=True))
        return Code(tidy(f"{{{pairs}}}"), type, "dict")
    return Code(tidy(f"[{', '.join(map(str, parts))}]"), type, "list")


def _is_mixed(parts: list[Code]) -> bool:
    """Whether some of the values must be converted to stand in one vector."""
    types = {"number" if p.type == "integer" else p.type for p in parts if p.value is not None}
    return len(types) > 1 and types <= {"number", "boolean", "text"}
