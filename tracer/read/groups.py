"""Grouping a table, and the methods of a grouped one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from unwrangle.core.expression import Field
from unwrangle.core.operation import (
    ROW_LABELS,
    Complete,
    Compute,
    DropMissing,
    Filter,
    Grouping,
    Operation,
    Plan,
    ResetIndex,
    Same,
    Select,
    SetIndex,
    Sort,
    Summarise,
    TakeRows,
    TopRows,
)
from unwrangle.core.scope import Unreadable
from unwrangle.tracer.read.applying import Labelled, given_more
from unwrangle.tracer.read.columns import mapped
from unwrangle.tracer.read.frames import UNNAMED_SERIES, Frame, Groups, on_rows, unnamed_index
from unwrangle.tracer.read.index import index_as_levels, reindexed
from unwrangle.tracer.read.operands import (
    Cell,
    Operand,
    Routine,
    as_list,
    cell,
    computed,
    constant,
    expression,
    is_constant,
    is_dict,
    is_list,
    opened,
)
from unwrangle.tracer.read.plans import (
    changed_columns,
    compute,
    followed,
    named,
    on_base,
    outputs,
    plan,
    renaming,
)
from unwrangle.tracer.read.rows import sort_keys, top_rows
from unwrangle.tracer.read.signature import GROUP_METHODS, LIBRARY, METHODS, Harmless, Unread
from unwrangle.tracer.read.summaries import (
    REDUCTIONS,
    Totals,
    aggregate,
    described,
    function_names,
    single,
    summary_of,
    takes,
)
from unwrangle.tracer.worker.labels import names_of

_ZERO_WHEN_EMPTY = ("sum", "count_rows", "count_values", "count_distinct")


class Grouper(NamedTuple):
    key: Any
    level: Any
    frequency: str | None
    closed: str | None = None
    label: str | None = None


@LIBRARY("pandas.Grouper")
def grouper(
    key: Any = None,
    level: Any = None,
    freq: Any = None,
    sort: Harmless = None,
    closed: Any = None,
    label: Any = None,
) -> Grouper:
    return Grouper(key, level, freq, closed, label)


@LIBRARY("pandas.NamedAgg")
def named_aggregate(column: Operand, aggfunc: Operand) -> tuple[Operand, Operand]:
    return column, aggfunc


def group_key(table: Frame, by: Operand) -> tuple[str | None, Cell]:
    """A key's name, if it has one, and its values."""
    if isinstance(by, Grouper):
        name = table.levels(by.level or 0)[0] if by.key is None else table.named(by.key, index=True)
        value = table.cell(name)
        if by.frequency:
            value = computed("time_bin", value, by.frequency, closed=by.closed, label=by.label)
        return None if table.is_unnamed(name) else name, value
    if isinstance(by, Frame):
        unnamed = by.name == UNNAMED_SERIES or by.is_unnamed(by.name)
        return None if unnamed else by.name, table.aligned(by, by.value)
    if isinstance(by, Routine) or is_dict(by):
        (name,) = table.index
        return None if table.is_unnamed(name) else name, cell(mapped(table.labels, by))
    if isinstance(by, Cell) or (is_list(by) and type(by) is not tuple):
        return None, cell(by)
    name = table.named(constant(by), index=True)
    return name, table.cell(name)


def named_keys(keys: list[tuple[str | None, Cell]]) -> dict[str, Cell]:
    names = [
        name or (unnamed_index(value.type) if len(keys) == 1 else f"level_{place}")
        for place, (name, value) in enumerate(keys)
    ]
    return dict(zip(names_of(names), (value for _, value in keys), strict=True))


@METHODS()
def groupby(
    table: Frame,
    by: Operand = None,
    *,
    axis: Unread = 0,
    level: Any = None,
    as_index: bool = True,
    sort: bool = True,
    group_keys: Harmless = True,
    observed: Any = None,
    dropna: bool = True,
) -> Frame:
    table = table.unmasked()
    given = as_list(by) if level is None else [Grouper(None, one, None) for one in as_list(level)]
    is_long = len(given) == table.table.rows and is_constant(given)
    if is_long and not all(table.find(constant(one), index=True) for one in given):
        given = [cell(by)]
    keys = named_keys([group_key(table, one) for one in given])
    frequency = next((one.frequency for one in given if isinstance(one, Grouper)), None)
    observed = table.version >= (3,) if observed is None else observed
    groups = Groups(keys, as_index, sort, dropna, observed, frequency)
    labels = [one.key if isinstance(one, Grouper) else one for one in given]
    own = {table.find(constant(one)) for one in labels if is_constant(one) and one is not None}
    own |= {name for name, value in keys.items() if value.expression == Field(name, table.source)}
    return replace(
        table, groups=groups._replace(hidden=frozenset(own) if not table.series else frozenset())
    )


@METHODS()
def resample(
    table: Frame,
    rule: str,
    *,
    closed: Any = None,
    label: Any = None,
    on: Any = None,
    level: Any = None,
) -> Frame:
    grouped = groupby(table, Grouper(on, level, rule, closed, label))
    return replace(grouped, groups=_groups(grouped)._replace(resampler=True))


@GROUP_METHODS("resample")
def resample_groups(table: Frame, rule: str, *, on: Any = None) -> Frame:
    name, bins = group_key(table, Grouper(on, None, rule))
    outer = _groups(table)
    keys = named_keys([*outer.keys.items(), (name, bins)])
    hidden = outer.hidden | {name}
    return replace(
        table, groups=outer._replace(keys=keys, frequency=rule, resampler=True, hidden=hidden)
    )


def _groups(table: Frame) -> Groups:
    assert table.groups is not None
    return table.groups


def grouping(table: Frame) -> tuple[list[Operation], Grouping, list[str]]:
    """The operations that compute the keys, the grouping, and the keys' columns."""
    groups, names, fresh = _groups(table), [], {}
    for name, value in groups.keys.items():
        field = value.expression
        if isinstance(field, Field) and field.of in (table.source, None):
            names.append(str(field.name))
        else:
            name = "index" if name == ROW_LABELS else name
            names.append(f"{name} (key)" if name in table.table else name)
            fresh[names[-1]] = value
    has_levels = any(value.type == "category" for value in groups.keys.values())
    by = Grouping(
        named(names),
        "sorted" if groups.sort else "appearance",
        missing="drop" if groups.dropna else "last",
        keep_empty=has_levels and not groups.observed,
    )
    return [Compute(outputs(fresh), in_turn=False)] if fresh else [], by, names


def grouped_plan(table: Frame) -> Plan:
    """The step of `groupby` itself. Its table shows the computed keys as further columns."""
    before, by, _ = grouping(table)
    return on_base(table, *before, Same("group", by.keys))


def summarised(table: Frame, values: Mapping[Any, Cell]) -> Plan:
    groups = _groups(table)
    before, by, keys = grouping(table)
    wanted = names_of(list(values), list(groups.keys))
    working = names_of([*keys, *wanted[len(keys) :]])
    made = dict(zip(working[len(keys) :], values.values(), strict=True))
    steps = [*before, Summarise(outputs(made), by, in_turn=False)]
    if groups.frequency and (groups.resampler or len(keys) == 1):
        bins = {keys[-1]: computed("time_bins", Field(keys[-1]), groups.frequency)}
        outer = Grouping(named(keys[:-1])) if keys[:-1] else None
        zeros = {name: 0 for name, value in made.items() if _is_zero_when_empty(value)}
        steps.append(Complete(outputs(bins), outputs(zeros), outer, fill_missing=False))
    return on_base(table, *steps, *renaming(dict(zip(working, wanted, strict=True))))


def _is_zero_when_empty(value: Cell) -> bool:
    inner = getattr(value.expression, "value", None)
    return getattr(inner, "function", None) in _ZERO_WHEN_EMPTY


def _one_group(table: Frame) -> Frame:
    return replace(table, one_group=True)


def _each_group(table: Frame, name: str, *given: Operand, **options: Operand) -> dict[str, Cell]:
    table = takes(table.without_keys(), name, options.pop("numeric_only", None))
    unfiltered = replace(table, where=None)
    return {
        key: aggregate(unfiltered, x, name, *given, **options) for key, x in table.columns.items()
    }


def _reduction(name: str) -> Callable[..., Plan]:
    return lambda table, *given, **options: summarised(
        table, _each_group(table, name, *given, **options)
    )


GROUP_METHODS.update({name: _reduction(name) for name in REDUCTIONS})


def _count(table: Frame) -> Cell:
    return table.within(computed("count_rows"))


@GROUP_METHODS()
def size(table: Frame) -> Plan:
    name = "size" if not _groups(table).as_index else table.name if table.series else UNNAMED_SERIES
    return summarised(table, {name: _count(table)})


def _of_column(table: Frame, name: str, function: Operand) -> Cell:
    return single(summary_of(_one_group(replace(table, where=None)).pick(name), function))


@GROUP_METHODS("agg", "aggregate")
def agg(table: Frame, func: Operand = None, *given: Operand, **options: Operand) -> Plan:
    func, columns = opened(func), table.without_keys()
    values: dict[Any, Cell] = {}
    if func is None:
        for name, how in options.items():
            label, function = (table.name, how) if table.series else opened(how)
            values[name] = _of_column(table, table.named(constant(label), index=True), function)
    elif isinstance(func, list | dict) and not options and not given:
        wanted = func if isinstance(func, dict) else dict.fromkeys(columns.columns, func)
        wanted = {table.named(constant(label)): opened(how) for label, how in wanted.items()}
        nested = any(isinstance(how, list) for how in wanted.values())
        for name, how in wanted.items():
            for title, function in _titled(as_list(how)):
                label = title if table.series else (name, title) if nested else name
                values[label] = _of_column(table, name, function)
    elif isinstance(func, Routine):
        if func.name.startswith(("numpy.", "builtins.")) and func.name != "builtins.len":
            columns = takes(columns, function_names([func])[0].removeprefix("a"), None)
        func = given_more(func, given, options)
        values = {name: _of_column(table, name, func) for name in columns.columns}
    else:
        return GROUP_METHODS.read(constant(func), [table, *given], options)  # type: ignore[no-any-return]
    return summarised(table, values)


def _titled(functions: list[Operand]) -> list[tuple[str, Operand]]:
    pairs = [opened(one) if is_list(one) else (None, one) for one in functions]
    names = function_names([function for _, function in pairs])
    return [
        (constant(title) or name, function)
        for name, (title, function) in zip(names, pairs, strict=True)
    ]


@GROUP_METHODS()
def describe(table: Frame, percentiles: Any = None) -> Plan:
    columns = described(table.without_keys(), percentiles, None, None, False)
    values = {
        statistic if table.series else (name, statistic): value
        for name, cells in columns.items()
        for statistic, value in cells.items()
    }
    return summarised(table, values)


@GROUP_METHODS()
def ohlc(table: Frame) -> Plan:
    parts = {"open": "first", "high": "max", "low": "min", "close": "last"}
    values = {
        part if table.series else (name, part): _of_column(table, name, how)
        for name in table.without_keys().numeric().columns
        for part, how in parts.items()
    }
    return summarised(table, values)


def _rows_of(table: Frame, columns: Mapping[str, Operand]) -> Frame:
    return replace(table, columns={name: cell(x) for name, x in columns.items()}, groups=None)


@GROUP_METHODS()
def transform(table: Frame, func: Operand, *given: Operand, **options: Operand) -> Frame:
    columns = table.whole().without_keys()
    if func == "size":
        return replace(table, groups=None).column(
            _count(table), *([table.name] if table.series else [])
        )
    if isinstance(func, Routine) and not func.name.startswith(("numpy.", "builtins.")):
        group = _one_group(table)
        results = {name: func(group.pick(name), *given, **options) for name in columns.columns}
        return _rows_of(table, {name: _in_group(group, x) for name, x in results.items()})
    name = function_names([func])[0]
    if name in GROUP_METHODS and name not in REDUCTIONS:
        return GROUP_METHODS.read(name, [table, *given], options)  # type: ignore[no-any-return]
    columns = takes(columns, name, options.pop("numeric_only", None))
    group = _one_group(table)
    results = {key: summary_of(group.pick(key), func, *given, **options) for key in columns.columns}
    return _rows_of(table, {key: on_rows(group, x) for key, x in results.items()})


def _in_group(group: Frame, result: Operand) -> Cell:
    """What a function gave for a group. A row whose key is missing is in none, and gets nothing."""
    value, groups = cell(on_rows(group, result)), _groups(group)
    for key in groups.keys.values() if groups.dropna else ():
        if group.may_be_missing(key):
            value = computed("replace_where", value, computed("is_missing", key), None)
    return value


@GROUP_METHODS()
def apply(
    table: Frame, func: Routine, *given: Operand, include_groups: Any = None, **options: Operand
) -> Operand:
    keeps_keys = table.version < (3,) if include_groups is None else include_groups
    group = _one_group(replace(table, where=None) if keeps_keys else table.without_keys())
    result = given_more(func, given, options)(group)
    adds_keys = table.table.traits.get("group_keys", table.version >= (2,))
    if isinstance(result, Labelled):
        return summarised(table, {constant(label): single(x) for label, x in result.items()})
    if isinstance(result, Totals):
        return summarised(table, result.cells)
    if isinstance(result, Frame) and result.where is None:
        view = _rows_of(result, {name: _in_group(group, x) for name, x in result.columns.items()})
        return keyed_plan(replace(view, groups=table.groups)) if adds_keys else view
    if isinstance(result, Frame | Plan):
        return _some_rows(table, group, plan(result) if isinstance(result, Frame) else result)
    return summarised(table, {table.name if table.series else UNNAMED_SERIES: cell(result)})


def _some_rows(table: Frame, group: Frame, each: Plan) -> Plan:
    """The plan for all groups of a function that picks or orders the rows of one."""
    before, by, keys = grouping(table)
    steps: list[Operation] = []
    for step in each.operations:
        if isinstance(step, TakeRows | TopRows) and getattr(step, "kind", "") != "labels":
            steps.append(replace(step, by=by))
        elif isinstance(step, Sort | Filter):
            steps.append(step)
        elif not isinstance(step, Select):
            raise Unreadable("what the function does to each group is not understood")
    if before or not _groups(table).sort or not _groups(table).as_index:
        raise Unreadable("what the function does to each group is not understood")
    picks = [step for step in each.operations if isinstance(step, Select)]
    kept = picks[-1] if picks else Select(named(group.columns))
    steps += _in_order_of_groups(table, keys)
    if table.table.traits.get("group_keys", True) or table.version < (2,):
        twice = {key: f"{key} (index)" for key in keys if key in getattr(kept.columns, "names", ())}
        copies = [compute({new: Cell(Field(old)) for old, new in twice.items()})] if twice else []
        steps = _keys_into_index(table, [twice.get(key, key) for key in keys], [*steps, *copies])
    return on_base(table, *steps, kept)


def _in_order_of_groups(table: Frame, keys: list[str]) -> list[Operation]:
    may_lack = _groups(table).dropna and any(
        map(table.may_be_missing, _groups(table).keys.values())
    )
    order = Sort(sort_keys((Cell(Field(key)) for key in keys), True))
    return [DropMissing(named(keys)), order] if may_lack else [order]


def _keys_into_index(table: Frame, keys: list[str], steps: list[Operation]) -> list[Operation]:
    """Rows go group by group, with the keys as the outer levels of the index."""
    numbers, levels = index_as_levels(table)
    if numbers:
        steps = [*numbers, *steps, *renaming({levels[0]: f"level_{len(keys)}"})]
        levels = [f"level_{len(keys)}"]
    if set(keys) & set(levels):
        raise Unreadable("a key that is already in the index is not understood here")
    return [*steps, ResetIndex(), SetIndex(named([*keys, *levels]))]


def keyed_plan(table: Frame) -> Plan:
    before, _, keys = grouping(table)
    if before or not _groups(table).sort or set(keys) & set(changed_columns(table)):
        raise Unreadable("a window over these groups is not understood")
    steps = [compute(changed_columns(table), table.table.names), *_in_order_of_groups(table, keys)]
    return on_base(table, *_keys_into_index(table, keys, steps), Select(named(table.columns)))


def _then_picked(table: Frame, first: Plan, before: list[Operation]) -> Plan:
    everything = table.table.names[table.table.index :]
    extra = table.table.traits.get("computed", ())
    names = [name for name in table.columns if name not in extra]
    is_whole = not before and tuple(names) == everything
    return first if is_whole else followed(first, Select(named(names)))


@GROUP_METHODS("filter")
def filter_groups(table: Frame, func: Routine, dropna: Unread = True, **options: Operand) -> Plan:
    before, by, _ = grouping(table)
    test = single(func(_one_group(table.whole()), **options))
    return _then_picked(table, on_base(table, *before, Filter(test.expression, by)), before)


def _taking(kind: Any) -> Callable[..., Plan]:
    def entry(table: Frame, n: Operand = 5) -> Plan:
        if kind == "positions" and table.version < (2,):
            raise Unreadable("nth is not understood before pandas 2")
        before, by, _ = grouping(table)
        rows = expression(as_list(n) if kind == "positions" else n)
        taken = on_base(table, *before, TakeRows(kind, rows, by, group_order=False))
        return _then_picked(table, taken, before)

    return entry


GROUP_METHODS.update(head=_taking("head"), tail=_taking("tail"), nth=_taking("positions"))


@GROUP_METHODS()
def sample(
    table: Frame,
    n: Operand = None,
    frac: Operand = None,
    replace: Harmless = False,
    weights: Harmless = None,
    random_state: Harmless = None,
) -> Plan:
    before, by, _ = grouping(table)
    rows = expression(frac if frac is not None else 1 if n is None else n)
    return on_base(table, *before, TakeRows("sample", rows, by, share=frac is not None))


def _top(largest: bool) -> Callable[..., Plan]:
    def entry(table: Frame, n: Operand = 5, keep: str = "first") -> Plan:
        before, by, keys = grouping(table)
        top = replace(top_rows([table.value], n, largest, keep), by=by)
        steps = _keys_into_index(table, keys, [*before, top])
        return on_base(table, *steps, Select(named(table.columns)))

    return entry


GROUP_METHODS.update(nlargest=_top(True), nsmallest=_top(False))


@GROUP_METHODS()
def get_group(table: Frame, name: Operand) -> Frame:
    view = replace(table, groups=None)
    labels = name if type(name) is tuple else (name,)
    for key, label in zip(_groups(table).keys.values(), labels, strict=True):
        test = computed("equal", key, label, missing="false")
        view = replace(
            view, where=test if view.where is None else computed("and", view.where, test)
        )
    return view


def _numbered(table: Frame, value: Cell) -> Frame:
    group = _one_group(table.whole())
    return replace(table, groups=None).column(_in_group(group, table.within(value)))


@GROUP_METHODS()
def cumcount(table: Frame, ascending: bool = True) -> Frame:
    from_end = computed("subtract", computed("count_rows"), computed("row_number"))
    return _numbered(table, computed("row_number", first=0) if ascending else from_end)


@GROUP_METHODS()
def ngroup(table: Frame) -> Frame:
    order = "sorted" if _groups(table).sort else "appearance"
    return _numbered(table, computed("group_number", first=0, order=order))


def _upsampled(table: Frame, method: Any = None, fill_value: Operand = None) -> Plan:
    """A row for each bin, from the row at just that moment or else from a neighbour."""
    (key,) = _groups(table).keys.values()
    bins = computed("time_bins", key, _groups(table).frequency)
    rows = reindexed(replace(table, groups=None), bins, None, fill_value, method)
    return Plan(
        rows.table,
        (*(s for s in rows.operations if not isinstance(s, Select)), Select(named(table.columns))),
    )


def _filling(name: str) -> Callable[..., Operand]:
    in_groups = GROUP_METHODS[name]

    def entry(table: Frame, **options: Operand) -> Operand:
        if not _groups(table).resampler:
            return in_groups(table, **options)
        if options or len(_groups(table).keys) > 1:
            raise Unreadable(f"this form of {name} after resample is not understood")
        return _upsampled(table, name)

    return entry


GROUP_METHODS.update({name: _filling(name) for name in ("ffill", "pad", "bfill", "backfill")})
GROUP_METHODS["asfreq"] = lambda table, fill_value=None: _upsampled(table, None, fill_value)


@GROUP_METHODS()
def fillna(table: Frame, value: Operand = None, method: Any = None) -> Operand:
    if _groups(table).resampler:
        return _upsampled(table, method or constant(value))
    if method is not None:
        return GROUP_METHODS.read(method, [table], {})
    return METHODS.read("fillna", [replace(table.without_keys(), groups=None), value], {})


@GROUP_METHODS("reset_index", "droplevel")
def without_key_levels(table: Frame, level: Any, drop: bool = True) -> Frame:
    """A window over groups, with its own labels again."""
    keys = list(_groups(table).keys)
    if not (table.keyed and drop and as_list(level) in (keys, list(range(len(keys))))):
        raise Unreadable("this use of a window over groups is not understood")
    return replace(table, groups=None, keyed=False)
