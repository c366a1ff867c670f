"""From a view of a table, and what is then done to it, to a step's plan."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Field, Fixed, Named, Term, rewrite, terms
from unwrangle.plan.operation import (
    AddRows,
    Compute,
    Copy,
    Filter,
    Grouping,
    Operation,
    Output,
    Plan,
    Reindex,
    Rename,
    Select,
    SeparateColumn,
)
from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.computing import column_type, computed, expression
from unwrangle.tracer.read.pandas.objects import as_mixed, as_object, is_mixed, type_group
from unwrangle.tracer.read.pandas.operands import Computed, Operand, as_dict, as_label
from unwrangle.tracer.read.pandas.views import View, Within
from unwrangle.tracer.worker.labels import name_of, names_of

T = TypeVar("T", bound=Term)


def named(names: Collection[str]) -> Named:
    return Named(tuple(names))


def outputs(values: Mapping[str, Operand]) -> tuple[Output, ...]:
    return tuple(Output(name, expression(value)) for name, value in values.items())


def by_name(mapping: Operand) -> dict[str, Operand]:
    """A dict whose keys are labels, by the names that those columns go by."""
    return {name_of(as_label(label)): value for label, value in as_dict(mapping).items()}


def as_numbers(name: str) -> Operation:
    """For a column that was made of column names, which a plan holds as text."""
    return Compute((Output(name, fn.to_number(Field(name))),))


def renaming(names: Mapping[str, str]) -> list[Operation]:
    pairs = tuple((named([old]), Fixed(new)) for old, new in names.items() if old != new)
    return [Rename(pairs)] if pairs else []


def plan(view: View, *operations: Operation) -> Plan:
    """The operations that make the view, and then these."""
    settled = tuple(_column_operations(view))
    if view.where is not None and any(isinstance(term, Within) for term in terms(settled)):
        raise Unreadable("a window or an aggregate is mixed with a selection of rows")
    return on_base(view, *_all_labels(view), *settled, *operations)


def rows_first(view: View, operation: Operation) -> Plan:
    """An operation that picks rows, which may look at columns that the view leaves out."""
    if changed_columns(view) or view.combined_with:
        return plan(view, operation)
    return on_base(view, operation, *_column_operations(view))


def _all_labels(view: View) -> list[Operation]:
    """Tables that are combined cell by cell give a row for each label of either, in order."""
    if not view.combined_with:
        return []
    if not all(
        one.where is None and one.has_distinct_labels() for one in (view, *view.combined_with)
    ):
        raise Unreadable("tables whose labels differ and repeat are combined")
    labels = view.labels
    for other in view.combined_with:
        labels = computed(fn.union(labels, other.labels))
    return [Reindex(expression(fn.sort(labels)), incidental=True)]


def on_base(view: View, *operations: Operation) -> Plan:
    """Operations on the view's rows, but on the traced table's own columns."""
    kept = [Filter(view.where.expression)] if view.where is not None else []
    steps = [_on_own_table(operation, view.source) for operation in (*kept, *operations)]
    return Plan(view.source, tuple(steps) or (Copy(),))


def changed_columns(view: View) -> dict[str, Computed]:
    return {
        name: value
        for name, value in view.columns.items()
        if value.expression != Field(name, view.source)
    }


def _column_operations(view: View) -> list[Operation]:
    before = dict.fromkeys(view.table.names[view.table.index :])
    changed = changed_columns(view)
    if view.series and len(before) == 1 and view.name not in before:
        (old,) = before
        same = view.value.expression == Field(old, view.source)
        change = [] if same else [compute({old: view.value})]
        return [*change, *levels_renamed(view, view.columns), *renaming({old: view.name})]
    if changed and (sources := _only_renamed(view)):
        picks = [] if list(sources) == list(before) else [Select(named(sources))]
        return [*picks, *renaming(sources)]
    operations: list[Operation] = [compute(changed, before)] if changed else []
    after = [*before, *(name for name in changed if name not in before)]
    is_picked = view.series and view.table.form != "series"
    if after != list(view.columns) or (is_picked and not changed):
        spent = changed and len(after) < 2 * len(view.columns) and not view.series
        in_order = [name for name in after if name in view.columns] == list(view.columns)
        operations.append(Select(named(view.columns), "removed" if spent and in_order else "kept"))
    return [*operations, *levels_renamed(view, view.columns)]


def _only_renamed(view: View) -> dict[str, str] | None:
    """The new name of each traced column, if the view is just some of those."""
    own = view.table.names[view.table.index :]
    fields = {name: x.expression for name, x in view.columns.items()}
    sources = {
        str(field.name): name
        for name, field in fields.items()
        if isinstance(field, Field) and field.of == view.source and field.name in own
    }
    return sources if len(sources) == len(fields) else None


def levels_renamed(view: View, columns: Collection[str]) -> list[Operation]:
    """A level with the name of a column is told apart for as long as that column stays."""
    names = names_of(list(columns), view.level_labels)
    return renaming(dict(zip(view.table.names[: view.table.index], names, strict=False)))


def beside_index(view: View, made: Plan) -> Plan:
    """The plan, where it adds columns with the names of levels of the index."""
    new = {term.name for term in terms(made.operations) if isinstance(term, Output)}
    if not (shared := new & set(view.table.names[: view.table.index])):
        return made
    names = {str(name): f"{name} (index)" for name in shared}

    def change(term: Term) -> Term | None:
        if isinstance(term, Field) and term.of is None and term.name in shared:
            return Field(names[str(term.name)])
        return None

    return replace(made, operations=(*renaming(names), *rewrite(made.operations, change)))


def compute(values: Mapping[str, Computed], present: Collection[str] = ()) -> Operation:
    """New values for columns, all computed from the table as it is."""
    fresh = len(values) > 1 and not any(name in present for name in values)
    return (fresh and _separation(values)) or Compute(outputs(values), in_turn=len(values) == 1)


def _separation(values: Mapping[str, Computed]) -> Operation | None:
    """One column split into several, if the values are its pieces in order."""
    first = next(iter(values.values())).applies(fn.piece)
    if first is None or not isinstance(source := first.arguments[0], Field):
        return None
    for place, value in enumerate(values.values()):
        if value.expression != replace(first, arguments=(*first.arguments[:2], Fixed(place))):
            return None
    limit = first.options.get("limit")
    if limit not in (None, len(values) - 1):
        return None
    return SeparateColumn(
        source.name,
        tuple(values),
        "regex" if first.options.get("regex", True) else "text",
        first.arguments[1],
        place="end",
        extra="drop" if limit is None else "merge",
    )


def _on_own_table(operation: T, source: Expression) -> T:
    """The operation with its own table's columns as plain fields, and its groups as `by`."""
    own = [
        (term.keys, term.drop_missing)
        for term in terms(operation)
        if isinstance(term, Within) and term.source == source
    ]
    shared = getattr(operation, "by", None) is not None
    if (
        own
        and own.count(own[0]) == len(own)
        and not shared
        and isinstance(operation, Compute | Filter)
    ):
        keys, drop_missing = own.pop()
        if keys and (names := _plain_names(keys, source)):
            by = Grouping(named(names), drop_missing=drop_missing)
            operation, shared = replace(operation, by=by), True
    overwritten: set[object] = set()

    def change(term: Term) -> Term | None:
        if isinstance(term, Within):
            if shared and not term.keys:
                return without_within(term.value)
            value = rewrite(term.value, change)
            if not term.keys or (shared and term.source == source):
                return value
            if term.source != source:
                raise Unreadable("the groups of another table are not understood here")
            keys = rewrite(term.keys, change)
            return fn.within(value, *keys, drop_missing=term.drop_missing)
        if isinstance(term, Field) and term.of == source and term.name not in overwritten:
            return Field(term.name)
        if isinstance(term, Output) and getattr(operation, "in_turn", False):
            placed = replace(term, value=rewrite(term.value, change))
            overwritten.add(term.name)
            return placed
        return None

    return rewrite(operation, change)


def _plain_names(keys: Sequence[Expression], source: Expression) -> list[str] | None:
    names = [str(key.name) for key in keys if isinstance(key, Field) and key.of in (source, None)]
    return names if len(names) == len(keys) else None


def without_within(part: T) -> T:
    """A part of a plan that has no table of its own to be taken over."""
    return _on_own_table(part, Fixed(None))


def whole_table(view: View) -> Expression:
    """The traced table that a view is, for use as a step's second table."""
    if view.where is not None or not view.is_traced:
        raise Unreadable("a second table is computed inside the call")
    return view.source


def as_objects(view: View, names: Collection[str]) -> list[Operation]:
    """Turn those of the columns and levels that the table has into columns of objects."""
    cells = {
        n: x for n, x in {**view.index, **view.columns}.items() if n in names and not is_mixed(x)
    }
    objects = {name: as_object(Field(name)) for name, x in cells.items()}
    return [compute(objects, objects)] if objects else []


def in_one_type(view: View, names: Collection[str]) -> list[Operation]:
    """Before columns of several types are put into one, they become columns of objects."""
    families = {type_group(view.columns[name].type) for name in names}
    return as_objects(view, names) if len(families) > 1 else []


def adding_rows(view: View, rows: Sequence[Mapping[str, Operand]]) -> list[Operation]:
    """A value of another type than its column's makes that a column of objects."""
    known = {**view.index, **view.columns}
    mixed = {
        name
        for row in rows
        for name, value in row.items()
        if view.table.rows
        and name in known
        and column_type(value)
        and type_group(column_type(value)) != type_group(known[name].type)
    }
    added = ({n: as_mixed(x) if n in mixed else x for n, x in row.items()} for row in rows)
    return [*as_objects(view, mixed), *(AddRows(outputs(row)) for row in added)]
