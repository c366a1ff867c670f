"""Operations that pick, move and rename columns."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.emit.context import Code, literal
from unwrangle.emit.expressions import emit_expression
from unwrangle.emit.frame import Frame
from unwrangle.emit.selections import emit_names
from unwrangle.emit.verbs.writer import Writer, dictionary, keywords, one_or_list, renamed
from unwrangle.plan.expression import (
    Combined,
    Current,
    Everything,
    Expression,
    Fixed,
    Named,
    Selection,
    terms,
)
from unwrangle.plan.operation import (
    ROW_LABELS,
    Relocate,
    Rename,
    ResetIndex,
    Same,
    Select,
    SetIndex,
)
from unwrangle.plan.scope import Unreadable


def same(operation: Same, writer: Writer) -> Frame:
    return writer.frame.then(".copy()" if operation.kind == "copy" else "")


def select(operation: Select, writer: Writer) -> Frame:
    frame, selection = writer.frame, operation.columns
    picked = writer.picked(selection)
    extra = [name for name in frame.hidden if name not in frame.index]
    front = [name for name in frame.index if name not in (picked or ())]
    columns = frame.columns if picked is None else frame.types([*front, *picked, *extra])
    names = writer.names(selection)
    match selection:
        case Combined("without", (Everything(), *removed)):
            optional = any(isinstance(part, Named) and part.optional for part in removed)
            plain = (replace(p, optional=False) if isinstance(p, Named) else p for p in removed)
            gone = one_or_list(writer.names(Combined("union", tuple(plain))))
            call = f".drop(columns={gone.text}{', errors=' + repr('ignore') if optional else ''})"
        case _ if front or extra:
            # `filter` passes over row names that R made up and the port does not have.
            kept = ", ".join(map(repr, front + extra))
            listed = [*front, *names.value, *extra] if names.is_fixed else None
            call = f".filter({listed or f'[{kept}, *{names}]'})"
        case _:
            call = f"[{names.text}]"
    return frame.then(writer.method(call), columns, known=picked is not None)


def relocate(operation: Relocate, writer: Writer) -> Frame:
    frame, before, after = writer.frame, operation.before, operation.after
    if before is None and after is None and frame.index:
        after = Named(frame.index, optional=True)
    anchor = before or after
    arguments = [writer.names(operation.columns).text]
    if anchor is not None:
        arguments.append(f"{'before' if before else 'after'}={writer.names(anchor).text}")
    moved, beside = writer.picked(operation.columns), writer.picked(anchor) if anchor else []
    call = writer.helper("relocate", *arguments)
    if moved is None or beside is None or not frame.has(beside):
        return frame.then(call, known=False)
    from unwrangle.emit.runtime.selecting import relocated

    order = relocated(
        list(frame.columns), moved, beside if before else (), () if before else beside
    )
    return frame.then(call, frame.types(order))


def new_names(old: Code, new: Expression, writer: Writer) -> Code:
    """The new names as a list, where `Current` stands for all the old ones at once."""
    names = Code(f"vector({old}, 'string')", "text", "vector")
    context = replace(writer.context, current=names, current_name=names)
    code = emit_expression(new, context)
    if code.type not in ("text", "other"):
        return Code(f"list(as_text(vector({code})))", "text", "list")
    return emit_names(new, context)


def rename(operation: Rename, writer: Writer) -> Frame:
    frame = writer.frame
    pairs: list[tuple[Code | None, str]] = []
    changes: dict[str, str] = {}
    known = True
    for selection, expression in operation.pairs:
        old = writer.names(selection)
        if isinstance(selection, Named) and isinstance(expression, Fixed):
            old = writer.names(Named(selection.names))  # pandas passes over a name that is lacking
        new = new_names(old, expression, writer)
        if old.is_fixed and new.is_fixed and len(old.value) == len(new.value):
            pairs += [(literal(a), repr(b)) for a, b in zip(old.value, new.value, strict=True)]
        elif _is_whole(selection, frame) and len(operation.pairs) == 1:
            call = writer.method(f".set_axis({new.text}, axis='columns')")
            after = _seen_changes(selection, expression, writer)
            return frame.then(call, renamed(frame.columns, after or {}), known=after is not None)
        else:
            pairs.append((None, f"dict(zip({old.text}, {new.text}, strict=True))"))
        seen = _seen_changes(selection, expression, writer)
        changes |= seen or {}
        known &= seen is not None
    call = writer.method(f".rename(columns={dictionary(pairs)})") if pairs else ""
    index = tuple(changes.get(name, name) for name in frame.index)
    return frame.then(call, renamed(frame.columns, changes), known=known)._replace(index=index)


def _is_whole(selection: Selection, frame: Frame) -> bool:
    return isinstance(selection, Everything) and not frame.hidden


def _seen_changes(selection: Selection, new: Expression, writer: Writer) -> dict[str, str] | None:
    if any(isinstance(term, Current) for term in terms(new)):
        return None
    before, after = writer.picked(selection), writer.picked(Named((new,)))
    return None if before is None or after is None else dict(zip(before, after, strict=False))


def set_index(operation: SetIndex, writer: Writer) -> Frame:
    frame, keys = writer.frame, writer.picked(operation.keys)
    if keys is None:
        raise Unreadable("the columns that become the index are not known")
    if operation.keep_columns:
        raise Unreadable("an index that also stays a column is not supported")
    kept = [name for name in frame.index if operation.append and name not in keys]
    frame = drop_index(frame, [name for name in frame.index if name not in (*kept, *keys)])
    moved = Combined("union", (Named(tuple(kept)), operation.keys))
    frame = relocate(Relocate(moved), writer.on(frame._replace(index=())))
    if operation.name is None:
        return frame._replace(index=(*kept, *keys))
    name = operation.name
    if keys != [name]:
        frame = frame.then(
            f".rename(columns={{{keys[0]!r}: {name!r}}})", renamed(frame.columns, {keys[0]: name})
        )
    if frame.columns[name] != "text":
        as_text = keywords([(literal(name), writer.function(f"as_text({writer.d}[{name!r}])"))])
        frame = frame.then(f".assign({as_text})", {**frame.columns, name: "text"})
    return frame._replace(index=(name,))


def drop_index(frame: Frame, levels: list[str] | None = None) -> Frame:
    gone = list(frame.index) if levels is None else levels
    if not gone:
        return frame
    columns = frame.types(name for name in frame.columns if name not in gone)
    return frame.then(f".drop(columns={gone}, errors='ignore')", columns)


def row_labels(writer: Writer) -> str:
    """The code of the whole numbers that label the rows of a table without an index."""
    if ROW_LABELS in writer.frame.columns:
        return f"{writer.d}[{ROW_LABELS!r}]"
    return f"{writer.d}.index.astype('Int64')"


def reset_index(operation: ResetIndex, writer: Writer) -> Frame:
    frame = writer.frame
    if not frame.index:
        if operation.drop or operation.name is None:
            return frame
        name = writer.name(operation.name)
        added = keywords([(name, writer.function(row_labels(writer)))])
        call = f".assign({added})" + writer.helper("relocate", f"[{name.text}]")
        return frame.then(
            call, {writer.picked_name(operation.name) or "": "integer", **frame.columns}
        )
    levels = (writer.picked(operation.levels) if operation.levels else None) or list(frame.index)
    levels = [name for name in frame.index if name in levels]
    if operation.drop:
        return drop_index(frame, levels)
    rest = [name for name in frame.index if name not in levels]
    if rest:
        order = frame.types(dict.fromkeys([*rest, *levels, *frame.columns]))
        frame = frame.then(writer.helper("relocate", rest + levels), order)
    frame = frame._replace(index=tuple(rest))
    if operation.name is None or len(levels) > 1:
        return frame
    call = f".rename(columns={{{levels[0]!r}: {writer.name(operation.name).text}}})"
    changes = {levels[0]: writer.picked_name(operation.name) or levels[0]}
    return frame.then(call, renamed(frame.columns, changes))


EMITTERS = {
    Same: same,
    Select: select,
    Relocate: relocate,
    Rename: rename,
    SetIndex: set_index,
    ResetIndex: reset_index,
}
