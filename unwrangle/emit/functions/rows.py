"""Across some columns of each row, and what is known of a table as a whole."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.event import Vector
from unwrangle.core.table import ColumnType
from unwrangle.emit.context import VARIES, Code, NeedsEachGroup, common_type, literal
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    Words,
    applied,
    is_test,
    keywords,
    unused_name,
)
from unwrangle.plan.expression import Current, Expression, Field, Fixed, Selection
from unwrangle.plan.scope import Unreadable

ROW_AGGREGATES = {
    "sum": "sum",
    "mean": "mean",
    "median": "median",
    "min": "min",
    "max": "max",
    "std": "std",
    "variance": "var",
    "product": "prod",
    "any": "any",
    "all": "all",
}
_WORDS = {"min": "minimum", "max": "maximum", "std": "standard deviation"}


def _table(call: Call, columns: Expression) -> tuple[Code, list[ColumnType]]:
    """The chosen columns as a table, and their types as far as they are known."""
    code = call.emit(columns, call.context)
    if code.is_series and not isinstance(columns, Selection):  # as `as.matrix` has made of it
        return Code(f"side_by_side({code})", shape="table", frame=code.frame), [code.type]
    if not isinstance(columns, Selection):
        return code, list(code.columns.values())
    known = call.context.columns
    types = [known.get(name, "other") for name in code.value] if code.is_fixed else []
    frame = call.context.frame
    return Code(f"{frame}[{code}]", shape="table", frame=frame, value=code.value), types


def _widest(types: list[ColumnType]) -> ColumnType:
    return common_type(*(Code("", type) for type in types or ["other"]))


def _on_rows(text: str, type: ColumnType, table: Code) -> Code:
    return Code(text, type, "column", frame=table.frame or table.text)


def _aggregated(table: Code, types: list[ColumnType], how: str, skip: Code, empty: Code) -> Code:
    if how not in ROW_AGGREGATES:
        raise Unreadable(f"{how} across columns is not supported")
    type: ColumnType = "number"
    if how in ("any", "all"):
        type = "boolean"
    elif how in ("sum", "min", "max") and types:
        type = common_type(Code("", "integer"), *(Code("", each) for each in types))
    text = f"row_aggregate({table}, {ROW_AGGREGATES[how]!r}{keywords(skip_missing=(skip, False))})"
    if empty.value is not None and skip.fixed and type in ("integer", "number"):
        text = f"coalesce({text}, {'-' if how == 'max' else ''}np.inf)"
    return _on_rows(text, type, table)


def _each_cell(call: Call, columns: Expression, each: Expression) -> Code:
    """The table with an expression computed on each of its columns."""
    table, types = _table(call, columns)
    frame = table.frame or table.text
    kinds = {"number" if type == "integer" else type for type in types}
    if len(kinds) > 1 and table.is_fixed and each != applied("is_missing", Current()):
        # What the expression means depends on the type, so each column gets its own code.
        values = [
            call.emit(
                each,
                replace(
                    call.context,
                    current=call.emit(Field(name), call.context),
                    current_name=literal(name),
                ),
            )
            for name in table.value
        ]
        text = f"side_by_side({', '.join(map(str, values))})"
        return Code(text, shape="table", frame=frame, columns={"": common_type(*values)})
    own = unused_name("column", each)
    column = Code(own, kinds.pop() if len(kinds) == 1 else "other", "column", frame=frame)
    inner = replace(call.context, current=column, current_name=Code(f"{own}.name", "text"))
    value = call.emit(each, inner)
    text = (
        f"{table}.isna()"
        if value.text == f"{own}.isna()"
        else f"each_column({table}, lambda {own}: {value})"
    )
    return Code(text, shape="table", frame=frame, columns={"": value.type})


def _columns_of(call: Call, columns: Expression, index: Expression) -> Code:
    table, _ = _table(call, columns)
    chosen = call.emit(index, call.context)
    is_names = chosen.type == "text" and chosen.shape == "list"
    text = f"{table}[{chosen}]" if is_names else f"columns_of({table}, {chosen})"
    names = chosen.value if chosen.is_fixed else chosen.seen
    names = names.column.values.to_pylist() if is_names and isinstance(names, Vector) else names
    known = call.context.columns if isinstance(columns, Selection) else table.columns
    types = {name: known.get(name, "other") for name in names} if is_names and names else {}
    return Code(text, shape="table", frame=table.frame or table.text, columns=types)


def _side_by_side(call: Call, *values: Expression) -> Code:
    codes = [call.emit(value, call.context) for value in values]
    types = {str(place): code.type for place, code in enumerate(codes)}
    frame = next((code.frame for code in codes if code.frame), None)
    return Code(
        f"side_by_side({', '.join(map(str, codes))})", shape="table", frame=frame, columns=types
    )


def _row_aggregate(
    call: Call,
    columns: Expression,
    how: Expression,
    skip_missing: Expression,
    empty: Expression,
    each: Expression,
) -> Code:
    table, types = _table(call, columns)
    if each not in (Fixed(None), Current()):
        table = _each_cell(call, columns, each)
        types = list(table.columns.values())
    options = (call.emit(option, call.context) for option in (skip_missing, empty))
    return _aggregated(table, types, call.emit(how, call.context).fixed, *options)


def _each_row(call: Call, *values: Code, how: Code, skip_missing: Code, empty: Code) -> Code:
    table = Code(f"side_by_side({', '.join(map(str, values))})", frame=call.context.frame)
    return _aggregated(table, [value.type for value in values], how.fixed, skip_missing, empty)


def _across_phrase(columns: Words, how: Words, each: Words, **_: Words) -> str:
    if how.value in ("any", "all") and each.value is not None:
        return each.text.replace("each column", f"{how.value} of {columns}")
    if how.value == "sum" and is_test(each.expression):
        return f"the number of {columns} where {each.text.replace('each column', 'the value')}"
    what = columns if each.value is None else each.text.replace("each column", columns.text)
    return f"{_WORDS.get(how.value, how.value)} of {what} in each row"


def _values_across(call: Call, columns: Expression) -> Code:
    if call.is_grouped or call.context.rowwise:
        raise NeedsEachGroup
    table, types = _table(call, columns)
    return Code(f"table_values({table})", _widest(types), "vector")


def _join_columns(call: Call, columns: Expression, separator: Expression) -> Code:
    table, between = _table(call, columns)[0], call.emit(separator, call.context)
    text = f"paste(*(column for _, column in {table}.items()), sep={between})"
    return _on_rows(text, "text", table)


def _each_row_alone(call: Call, columns: Expression, function: Expression) -> Code:
    table, types = _table(call, columns)
    body = call.function(function, Code("", _widest(types), "vector"))
    return _on_rows(f"map_rows({body}, {table})", body.type, table)


def _complete(call: Call, columns: Expression) -> Code:
    table, _ = _table(call, columns)
    return replace(_on_rows(f"{table}.notna().all(axis=1)", "boolean", table), nullable=False)


def _repeated_rows(call: Call, columns: Expression, keep: Expression) -> Code:
    table, _ = _table(call, columns)
    which = keywords(keep=(call.emit(keep, call.context), "first"))[2:]
    return replace(_on_rows(f"{table}.duplicated({which})", "boolean", table), nullable=False)


def _row_keys(call: Call, columns: Expression) -> Code:
    table, _ = _table(call, columns)
    return _on_rows(f"row_keys({table})", "integer", table)


def _whole_table(call: Call, columns: Expression) -> Code:
    table, _ = _table(call, columns)
    if not isinstance(columns, Selection):
        return table
    names = call.emit(columns, call.context)
    known = call.context.columns
    kept = {name: known[name] for name in names.value if name in known} if names.is_fixed else {}
    return replace(table, columns=kept, value=VARIES)


def _column_names(call: Call, columns: Expression) -> Code:
    code = call.emit(columns, call.context)
    if isinstance(columns, Selection):
        return replace(code, type="text", shape="list")
    return Code(f"list({code}.columns)", "text", "list", seen=list(code.columns))


def _table_rows(call: Call, table: Expression) -> Code:
    return Code(f"len({_table(call, table)[0]})", "integer", nullable=False)


def _each_column(call: Call, columns: Expression, each: Expression) -> Code:
    """A named vector with one value for each column."""
    table, types = _table(call, columns)
    kinds = {"number" if type == "integer" else type for type in types}
    own, name = unused_name("column", each), unused_name("name", each)
    column = Code(own, kinds.pop() if len(kinds) == 1 else "other", "vector")
    inner = replace(call.context, keys=(), current=column, current_name=Code(name, "text"))
    value = call.emit(each, inner)
    gather = "vector" if value.shape == "scalar" else "simplified_columns"
    text = f"{gather}({{{name}: {value} for {name}, {own} in {table}.items()}})"
    return Code(text, value.type, "vector")


def _has_type(call: Call, x: Expression, types: Expression) -> Code:
    code, wanted = call.emit(x, call.context), call.emit(types, call.context)
    # A column whose name is computed may have another type each time round a loop.
    if code.type == "other" or (isinstance(x, Field) and not isinstance(x.name, str)):
        return Code(f"type_of({code}) in {wanted}", "boolean", nullable=False)
    return literal(code.type in wanted.fixed)


def _within(call: Call, x: Expression, keys: Expression) -> Code:
    """`x` computed within the groups of some columns, as R's `ave` does."""
    names = call.emit(keys, call.context).fixed
    own = call.context.keys
    if isinstance(own, str):
        raise NeedsEachGroup
    grouped = replace(call.context, keys=(*own, *names), drop_missing_keys=False)
    return call.emit(applied("on_every_row", x), grouped)


def _on_every_row(call: Call, x: Expression) -> Code:
    # The entry point that falls back on one call for each group imports this module.
    from unwrangle.emit.expressions import emit_column

    return emit_column(x, call.context)


# fmt: off
FUNCTIONS = {
    "row_aggregate": Function(
        "columns, how, skip_missing=False, empty=None, each=None", _row_aggregate, "number",
        _across_phrase, "arithmetic", "special"),
    "aggregate_each_row": Function(
        "*values, how='sum', skip_missing=False, empty=None", _each_row, "number",
        lambda values, how, **_:
        f"{_WORDS.get(how.value, how.value)} of {' and '.join(map(str, values))} in each row",
        "arithmetic", "rows"),
    "values_across": Function(
        "columns", _values_across, "number", "{columns}", "vector", "special"),
    "join_columns": Function(
        "columns, separator", _join_columns, "text", "{columns} joined with {separator}",
        "joins_text", "special"),
    "for_each_row": Function(
        "columns, function", _each_row_alone, "other", "{function} of {columns} in each row",
        "arithmetic", "special"),
    "is_complete": Function(
        "columns", _complete, "boolean", "none of {columns} is missing", "tests_missing",
        "special", binding=4),
    "is_repeated_row": Function(
        "columns, keep='first'", _repeated_rows, "boolean",
        "the row is a duplicate in {columns}", "window", "special", binding=4),
    "row_keys": Function("columns", _row_keys, "integer", "{columns}", "vector", "special"),
    "each_cell": Function(
        "columns, each", _each_cell, "other",
        lambda columns, each: each.text.replace("each column", columns.text), "vector", "special"),
    "columns_of": Function("columns, index", _columns_of, "other", "{index}", "vector", "special"),
    "side_by_side": Function("*values", _side_by_side, "other", "{values}", "vector", "special"),
    "table_of": Function("columns", _whole_table, "other", "{columns}", "vector", "special"),
    "column_names": Function(
        "columns", _column_names, "text", "the names of {columns}", "vector", "special"),
    "table_rows": Function(
        "table", _table_rows, "integer", "number of rows of {table}", "vector", "special"),
    "for_each_column": Function(
        "columns, each", _each_column, "other", "{each}", "vector", "special"),
    "has_type": Function(
        "x, types", _has_type, "boolean", "{x} is of type {types}", "comparison", "special",
        binding=4),
    "within_groups": Function("x, keys", _within, "other", "{x} by {keys}", "window", "special"),
    "on_every_row": Function("x", _on_every_row, "other", "{x}", "window", "special"),
}
# fmt: on
