"""Operations that put tables, or new rows, together."""

from __future__ import annotations

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, common_type
from unwrangle.emit.frame import Columns, Frame
from unwrangle.emit.verbs.columns import drop_index
from unwrangle.emit.verbs.computing import emit_values, write_values
from unwrangle.emit.verbs.groups import real_groups, sort_groups
from unwrangle.emit.verbs.writer import Writer, dictionary, options
from unwrangle.plan.expression import Field
from unwrangle.plan.operation import ROW_LABELS, Across, AddRows, Beside, Complete, Output, Stack


def _widened(tables: list[Columns]) -> dict[str, ColumnType]:
    columns: dict[str, ColumnType] = {}
    for table in tables:
        for name, type in table.items():
            columns[name] = common_type(Code("", columns.get(name, type)), Code("", type))
    return columns


def stack(operation: Stack, writer: Writer) -> Frame:
    frame = writer.frame
    tables = [frame, *(writer.table(other) for other in operation.others)]
    each = [part for table in tables for part in (table.parts or (table,))]
    columns = _widened([part.columns for part in (each if operation.by_name else each[:1])])
    if operation.shared_only:
        columns = {n: t for n, t in columns.items() if all(n in part.columns for part in each)}
    index = list(dict.fromkeys(name for part in each for name in part.index))
    chosen = options(by_name=(operation.by_name, True), shared_only=(operation.shared_only, False))
    if operation.source_column is not None:
        chosen.append(f"source={writer.name(operation.source_column).text}")
        chosen += options(numbers_as_text=(operation.numbers_as_text, True))
    levelled = [name for name, type in each[0].columns.items() if type == "category"]
    if operation.keep_levels and any(columns.get(name) == "text" for name in levelled):
        chosen.append("keep_levels=True")
        columns |= each[0].types(levelled)
    if operation.labels is not None:
        chosen.append(f"labels={writer.value(operation.labels).text}")
    codes = [table.code for table in tables[1:]]
    alike = all(
        type != "category" and columns.get(n) == type for p in each for n, type in p.columns.items()
    )
    if frame.parts is not None:
        code = f"bind_rows({', '.join([frame.code, *codes, *chosen])})"
    elif alike and not chosen and all(table.parts is None and table.known for table in tables):
        code = f"pd.concat([{', '.join([frame.code, *codes])}], ignore_index=True)"
    else:
        code = frame.code + writer.helper("bind_rows", *codes, *chosen)
    known = all(table.known for table in tables)
    after = Frame(code, columns, tuple(n for n in index if n in columns), frame.carried, known)
    if operation.drop_index:
        after = drop_index(after)
    if operation.source_column is None:
        return after
    source = writer.picked_name(operation.source_column) or ""
    index = [source, *after.index] if after.index else []
    return after._replace(columns={source: "other", **after.columns}, index=tuple(index))


def beside(operation: Beside, writer: Writer) -> Frame:
    from unwrangle.emit.runtime.stacking import repaired_names

    frame = writer.frame
    others = [writer.table(other) for other in operation.others]
    if operation.align == "index":
        on = list(frame.index) or [ROW_LABELS]
        chosen = [f"on={on}", *options(how=(operation.how, "full"))]
    else:
        others = [other if other.parts is not None else drop_index(other) for other in others]
        chosen = []
    chosen += options(repeated=(operation.repeated_names, "kept"))
    each = [part for table in (frame, *others) for part in (table.parts or (table,))]
    pairs = [
        (name, type)
        for place, part in enumerate(each)
        for name, type in part.columns.items()
        if place == 0 or name not in (*part.index, ROW_LABELS)
    ]
    names = repaired_names([name for name, _ in pairs], operation.repeated_names)
    codes = [other.code for other in others]
    name = "bind_columns" if operation.align == "position" else "align_columns"
    if frame.parts is None:
        code = frame.code + writer.helper(name, *codes, *chosen)
    else:
        code = f"{name}({', '.join([frame.code, *codes, *chosen])})"
    columns = {name: type for name, (_, type) in zip(names, pairs, strict=True)}
    return Frame(code, columns, frame.index, frame.carried, all(t.known for t in (frame, *others)))


def add_rows(operation: AddRows, writer: Writer) -> Frame:
    values, types, known = write_values(operation.outputs, writer, writer.context)
    before = [f"before={writer.value(operation.before).text}"] if operation.before else []
    call = writer.helper("add_rows", values, *before)
    return writer.frame.then(call, _widened([writer.frame.columns, types]), known=known)


def _grid_part(
    key: Output | Across, operation: Complete, writer: Writer
) -> tuple[str | None, Columns]:
    """An argument of `complete`, and its columns. A later member of a nested set gives none."""
    if isinstance(key, Across):
        return f"*{writer.names(key.columns)}", writer.frame.types(writer.picked(key.columns) or ())
    name = writer.picked_name(key.name) or ""
    if nested := next((names for names in operation.nested if key.name in names), None):
        return (str(list(nested)) if nested[0] == name else None), writer.frame.types([name])
    if key.value == Field(key.name):
        return writer.name(key.name).text, writer.frame.types([name])
    assert key.value is not None
    values = emit_values(key.value, writer.context)
    return dictionary([(writer.name(key.name), values.text)]), {name: values.type}


def complete(operation: Complete, writer: Writer) -> Frame:
    frame, by = writer.frame, real_groups(operation.by, writer)
    parts = [_grid_part(key, operation, writer) for key in operation.keys]
    arguments = [text for text, _ in parts if text]
    columns = {name: type for _, types in parts for name, type in types.items()}
    if operation.fill:
        fill = [
            (writer.name(o.name), writer.value(o.value).text)
            for o in operation.fill
            if isinstance(o, Output) and o.value
        ]
        arguments += [
            f"fill={dictionary(fill)}",
            *options(fill_missing=(operation.fill_missing, True)),
        ]
    call = writer.helper("expand" if operation.keys_only else "complete", *arguments)
    if by is not None:
        call = writer.helper(
            "by_group", writer.names(by.keys), writer.function(writer.d + call), "keys_first=True"
        )
        call += sort_groups(by, writer)
        columns = {**frame.types(writer.picked(by.keys) or ()), **columns}
    if not operation.keys_only:
        columns |= {name: type for name, type in frame.columns.items() if name not in columns}
    return frame.then(call, columns)


EMITTERS = {Stack: stack, Beside: beside, AddRows: add_rows, Complete: complete}
