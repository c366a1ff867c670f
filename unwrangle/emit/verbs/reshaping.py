"""Operations that turn columns into rows or rows into columns, and that cut or join text."""

from __future__ import annotations

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, common_type, literal
from unwrangle.emit.frame import Frame
from unwrangle.emit.selections import emit_names
from unwrangle.emit.verbs.summaries import summarise
from unwrangle.emit.verbs.writer import Writer, dictionary, one_or_list, options
from unwrangle.plan.expression import Combined, Everything, Expression, Named, Selection
from unwrangle.plan.operation import (
    ROW_LABELS,
    ROW_NAMES,
    Across,
    Fold,
    Grouping,
    SeparateColumn,
    SeparateRows,
    Summarise,
    Transpose,
    Unfold,
    Unite,
)


def _given(writer: Writer, **expressions: Expression | None) -> list[str]:
    return [f"{n}={writer.value(e).text}" for n, e in expressions.items() if e is not None]


def _widest(frame: Frame, names: list[str] | None) -> ColumnType:
    types = frame.types(names or ()).values()
    return common_type(*(Code("", type) for type in types)) if types else "other"


def _listed(names: tuple[str | Expression | None, ...], writer: Writer) -> Code:
    """A list of names in which None may stand, and a name twice."""
    if len(names) == 1 and isinstance(names[0], Expression):
        return emit_names(names[0], writer.context)
    if not any(isinstance(name, Expression) for name in names):
        return Code(repr(list(names)), "text", "list", list(names))
    return Code(f"[{', '.join('None' if n is None else writer.name(n).text for n in names)}]")


def fold(operation: Fold, writer: Writer) -> Frame:
    frame, picked = writer.frame, writer.picked(operation.columns)
    keep: list[str] = []
    kept: list[str] | None = [name for name in frame.columns if name not in (picked or ())]
    if operation.keep is not None:
        extra = Named(tuple(name for name in frame.hidden if name not in frame.index))
        selection = Combined("union", (operation.keep, extra)) if extra.names else operation.keep
        keep, kept = [f"keep={writer.names(selection).text}"], writer.picked(selection)
    columns: Code | str = writer.names(operation.columns)
    values = {writer.picked_name(operation.values_to): _widest(frame, picked)}
    values_to = options(values_to=(writer.name(operation.values_to), "value"))
    if operation.sets:
        columns = dictionary((writer.name(n), writer.names(s).text) for n, s in operation.sets)
        values = {
            writer.picked_name(n): _widest(frame, writer.picked(s)) for n, s in operation.sets
        }
    call = writer.helper(
        "pivot_longer",
        columns,
        *options(names_to=(one_or_list(_listed(operation.names_to, writer)), "name")),
        *values_to,
        *keep,
        *_given(
            writer,
            prefix=operation.names_prefix,
            separator=operation.names_separator,
            pattern=operation.names_pattern,
            labels=operation.labels,
        ),
        *options(
            by_column=(operation.order == "by_column", False),
            drop_missing=(operation.drop_missing, False),
            as_category=(operation.names_as_category, False),
        ),
    )
    names = writer.picked(Named(operation.names_to))
    made: dict[str, ColumnType] = dict.fromkeys(
        (name for name in names or () if name not in ("", ".value")),
        "category" if operation.names_as_category else "other" if operation.sets else "text",
    )
    by_name = ".value" in (names or ())
    made |= {name: type for name, type in values.items() if name is not None and not by_name}
    known = not by_name and None not in (picked, kept, names, *values)
    return frame.then(call, {**frame.types(kept or ()), **made}, known=known)


def unfold(operation: Unfold, writer: Writer) -> Frame:
    frame = writer.frame
    rest = Combined("without", (Everything(), operation.names_from, operation.values_from))
    keys: Selection = operation.keys or rest
    written = operation.keys is not None or bool(frame.hidden)
    picked = writer.picked(keys)
    arguments = [
        f"names_from={one_or_list(writer.names(operation.names_from)).text}",
        f"values_from={one_or_list(writer.names(operation.values_from)).text}",
    ]
    if operation.aggregate is not None:
        cells = Grouping(Combined("union", (keys, operation.names_from)), "appearance")
        each = Across(operation.values_from, (("", operation.aggregate),))
        frame = summarise(Summarise((each,), cells, in_turn=False), writer)
    elif written:
        arguments.append(f"keys={writer.names(keys).text}")
    call = writer.helper(
        "pivot_wider",
        *arguments,
        *_given(writer, fill=operation.fill),
        *options(
            fill_missing=(operation.fill_missing and operation.fill is not None, False),
            names=(operation.names, None),
            separator=(operation.separator, "_"),
            sort_rows=(operation.sort_rows, False),
            sort_columns=(operation.sort_columns, False),
            locale=(operation.collation == "locale", False),
            missing=(operation.missing, "last"),
            drop_missing=(operation.drop_missing, False),
            count_repeats=(operation.count_repeats, False),
            missing_name=(operation.missing_name, "NA"),
            by_name=(operation.by_name, False),
            all_names=(operation.all_names, False),
            all_keys=(operation.all_keys, False),
            python_names=(operation.names_as == "python", False),
        ),
    )
    return Frame(frame.code + call, writer.frame.types(picked or ()), known=False)


def transpose(operation: Transpose, writer: Writer) -> Frame:
    frame = writer.frame
    labels = [ROW_LABELS] if ROW_LABELS in frame.columns and operation.numbered is None else []
    names = literal(list(frame.index) or labels)
    if operation.names_from is not None:
        names = writer.names(operation.names_from)
    spare = [name for name in frame.hidden if name not in (names.value if names.is_fixed else ())]
    name = None if operation.names_to is None else writer.picked_name(operation.names_to)
    call = writer.helper(
        "transpose",
        *([f"names_to={writer.name(operation.names_to).text}"] if operation.names_to else []),
        *options(names_from=(names, []), numbered=(operation.numbered, None)),
    )
    before = f".drop(columns={spare}, errors='ignore')" if spare else ""
    index = (ROW_NAMES,) if name == ROW_NAMES else ()
    return Frame(frame.code + before + call, {name: "text"} if name else {}, index, known=False)


def separate_column(operation: SeparateColumn, writer: Writer) -> Frame:
    frame = writer.frame
    place = "end" if operation.at_end else "before" if operation.source_last else "after"
    call = writer.helper(
        "separate",
        writer.name(operation.column),
        _listed(operation.into, writer),
        writer.value(operation.separator),
        *options(
            by=(operation.by, "regex"),
            keep_source=(operation.keep_source, False),
            merge_extra=(operation.extra == "merge", False),
            fill_left=(operation.fill == "left", False),
            convert=(operation.convert, False),
            place=(place, "after"),
            empty_end=(operation.empty_end, True),
        ),
    )
    source = writer.picked_name(operation.column)
    into = writer.picked(Named(tuple(name for name in operation.into if name is not None)))
    if source not in frame.columns or into is None:
        return frame.then(call, known=False)
    from unwrangle.emit.runtime.separating import placed

    order = placed(list(frame.columns), str(source), into, operation.keep_source, place)
    type: ColumnType = "other" if operation.convert else "text"
    return frame.then(call, {name: type if name in into else frame.columns[name] for name in order})


def _unnest(operation: SeparateRows, writer: Writer) -> Frame:
    call = writer.helper(
        "unnest",
        one_or_list(writer.names(operation.columns)),
        *_given(writer, separator=operation.names_separator),
        *options(keep_empty=(operation.keep_empty, False)),
    )
    gone = writer.picked(operation.columns) or ()
    kept = writer.frame.types(name for name in writer.frame.columns if name not in gone)
    return writer.frame.then(call, kept, known=False)


def separate_rows(operation: SeparateRows, writer: Writer) -> Frame:
    if operation.of_tables:
        return _unnest(operation, writer)
    call = writer.helper(
        "separate_rows",
        writer.names(operation.columns),
        *_given(writer, separator=operation.separator),
        *options(
            regex=(operation.regex, True),
            convert=(operation.convert, False),
            keep_empty=(operation.keep_empty, True),
        ),
    )
    type: ColumnType = "text" if operation.separator and not operation.convert else "other"
    changed = dict.fromkeys(writer.picked(operation.columns) or (), type)
    return writer.frame.then(call, {**writer.frame.columns, **changed})


def unite(operation: Unite, writer: Writer) -> Frame:
    frame = writer.frame
    call = writer.helper(
        "unite",
        writer.name(operation.name),
        writer.names(operation.columns),
        writer.value(operation.separator),
        *options(
            keep_sources=(operation.keep_sources, False),
            skip_missing=(operation.skip_missing, False),
        ),
    )
    name, sources = writer.picked_name(operation.name), writer.picked(operation.columns)
    if name is None or sources is None or not frame.has(sources):
        return frame.then(call, known=False)
    from unwrangle.emit.runtime.separating import united

    order = united(list(frame.columns), name, sources, operation.keep_sources)
    return frame.then(call, {**frame.types(order), name: "text"})


EMITTERS = {
    Fold: fold,
    Unfold: unfold,
    Transpose: transpose,
    SeparateColumn: separate_column,
    SeparateRows: separate_rows,
    Unite: unite,
}
