"""Operations that turn columns into rows or rows into columns, and that cut or join text."""

from __future__ import annotations

from unwrangle.emit.context import Code, literal
from unwrangle.emit.selections import emit_names
from unwrangle.emit.templates import commas
from unwrangle.emit.verbs.columns import dropped
from unwrangle.emit.verbs.summaries import summarise
from unwrangle.emit.verbs.writer import Writer, dictionary, one_or_list, options
from unwrangle.plan.expression import Combined, Expression
from unwrangle.plan.operation import (
    ROW_LABELS,
    Across,
    Explode,
    Fold,
    Grouping,
    SeparateColumn,
    SplitText,
    Summarise,
    Transpose,
    Unfold,
    Unite,
    Unnest,
)
from unwrangle.plan.schemas.reshaping import kept_by_fold, unfold_keys


def _given(writer: Writer, **expressions: Expression | None) -> list[str]:
    return [f"{n}={writer.value(e)}" for n, e in expressions.items() if e is not None]


def _listed(names: tuple[str | Expression | None, ...], writer: Writer) -> Code:
    """A list of names in which None may stand, and a name twice."""
    if len(names) == 1 and isinstance(names[0], Expression):
        return emit_names(names[0], writer.context)
    if not any(isinstance(name, Expression) for name in names):
        return Code(repr(list(names)), "text", "list", list(names))
    return Code(f"[{commas('None' if n is None else writer.name(n) for n in names)}]")


def fold(operation: Fold, writer: Writer) -> str:
    keep: list[str] = []
    if operation.keep is not None:
        keep = [f"keep={writer.names(kept_by_fold(operation.keep, writer.schema))}"]
    columns: Code | str = writer.names(operation.columns)
    values_to = options(values_to=(writer.name(operation.values_to), "value"))
    if operation.sets:
        columns = dictionary((writer.name(n), writer.names(s)) for n, s in operation.sets)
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
    return writer.then(call)


def unfold(operation: Unfold, writer: Writer) -> str:
    code, keys = writer.then(), unfold_keys(operation)
    arguments = [
        f"names_from={one_or_list(writer.names(operation.names_from))}",
        f"values_from={one_or_list(writer.names(operation.values_from))}",
    ]
    if operation.aggregate is not None:
        cells = Grouping(Combined("union", (keys, operation.names_from)), "appearance")
        each = Across(operation.values_from, (("", operation.aggregate),))
        code = summarise(Summarise((each,), cells, in_turn=False), writer)
    elif operation.keys is not None or writer.schema.hidden:
        arguments.append(f"keys={writer.names(keys)}")
    call = writer.helper(
        "pivot_wider",
        *arguments,
        *_given(writer, fill=operation.fill),
        *options(
            fill_missing=(operation.fill_missing and operation.fill is not None, False),
            names=(operation.names.template, None),
            separator=(operation.names.separator, "_"),
            sort_rows=(operation.sort_rows, False),
            sort_columns=(operation.sort_columns, False),
            locale=(operation.sorting.collation == "locale", False),
            missing=(operation.sorting.missing, "last"),
            drop_missing=(operation.drop_missing, False),
            count_repeats=(operation.count_repeats, False),
            missing_name=(operation.names.missing, "NA"),
            by_name=(operation.names_vary == "slowest", False),
            all_names=(operation.expand_columns, False),
            all_keys=(operation.expand_rows, False),
            literal_names=(operation.names.spelling == "literal", False),
        ),
    )
    return code + call


def transpose(operation: Transpose, writer: Writer) -> str:
    schema = writer.schema
    labels = [ROW_LABELS] if ROW_LABELS in schema.columns and operation.numbered is None else []
    names = literal(list(schema.index) or labels)
    if operation.names_from is not None:
        names = writer.names(operation.names_from)
    spare = [name for name in schema.hidden if name not in (names.value if names.is_fixed else ())]
    call = writer.helper(
        "transpose",
        *([f"names_to={writer.name(operation.names_to)}"] if operation.names_to else []),
        *options(names_from=(names, []), numbered=(operation.numbered, None)),
    )
    return writer.then(dropped(spare) + call)


def separate_column(operation: SeparateColumn, writer: Writer) -> str:
    call = writer.helper(
        "separate",
        writer.name(operation.column),
        _listed(operation.into, writer),
        writer.value(operation.separator),
        *options(
            by=(operation.by, "regex"),
            merge_extra=(operation.extra == "merge", False),
            fill_left=(operation.fill == "left", False),
            convert=(operation.convert, False),
            place=(operation.place, "instead"),
            empty_end=(operation.empty_end, True),
        ),
    )
    return writer.then(call)


def unnest(operation: Unnest, writer: Writer) -> str:
    call = writer.helper(
        "unnest",
        one_or_list(writer.names(operation.columns)),
        *_given(writer, separator=operation.names_separator),
        *options(keep_empty=(operation.keep_empty, False)),
    )
    return writer.then(call)


def explode(operation: Explode, writer: Writer) -> str:
    chosen = options(keep_empty=(operation.keep_empty, True))
    return writer.then(writer.helper("separate_rows", writer.names(operation.columns), *chosen))


def split_text(operation: SplitText, writer: Writer) -> str:
    call = writer.helper(
        "separate_rows",
        writer.names(operation.columns),
        *_given(writer, separator=operation.separator),
        *options(regex=(operation.regex, True), convert=(operation.convert, False)),
    )
    return writer.then(call)


def unite(operation: Unite, writer: Writer) -> str:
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
    return writer.then(call)
