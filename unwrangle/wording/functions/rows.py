"""Phrases for functions of many values: aggregates, windows, vectors and tables."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Apply, Field, Fixed
from unwrangle.wording.functions.words import NAME, TEST, Phrases, Words, with_commas

_WORDS = {"min": "minimum", "max": "maximum", "std": "standard deviation"}
_STATISTICS = {"sem": "standard error", "skew": "skewness", "kurt": "kurtosis"}


def _counting(word: str, of_rows: str) -> Callable[..., str]:
    def phrase(x: Words, skip_missing: Words) -> str:
        return f"{of_rows} of rows where {x.text}" if fn.is_test(x.expression) else f"{word} of {x}"

    return phrase


def _shifted(one: str, word: str) -> Callable[..., str]:
    def phrase(x: Words, n: Words, **_: Words) -> str:
        return f"the {one} {x}" if n.value == 1 else f"{x} {n} rows {word}"

    return phrase


def _labels_between(x: Words, first: Words, last: Words) -> str:
    if first.value is None or last.value is None:
        return f"{x} is up to {last}" if first.value is None else f"{x} is from {first} on"
    return f"{x} is in {first}" if first.text == last.text else f"{x} is from {first} to {last}"


def _moving(x: Words, how: Words, size: Words, decay: Words, times: Words, **_: Words) -> str:
    if decay.value is not None:
        return f"the exponentially weighted {how.spaced} of {x}"
    if size.value is None:
        return f"the running {how.spaced} of {x}"
    return f"the {how.spaced} of {x} over {size.spaced}{' rows' if times.value is None else ''}"


def _counted(start: Words, stop: Words, step: Words, length: Words) -> str:
    if stop.value is None:
        return f"{length} values from {start}"
    return f"{start} to {stop}" + ("" if step.value is None else f" by {step}")


def _picked(x: Words, index: Words, one: Words) -> str:
    at = index.expression
    function = at.function if isinstance(at, Apply) else None
    if function in ("count_rows", "length"):
        return f"last {x}"
    if isinstance(at, Fixed) and isinstance(at.value, int | float) and index.text.isdigit():
        return f"first {x}" if at.value == 1 else f"value {index} of {x}"
    if function == "which" or fn.is_test(at):
        return f"{x} where {index.text.removeprefix('the places where ')}"
    if isinstance(at, Field) and not isinstance(x.expression, Field):
        return f"{index} looked up in {x}"
    return f"{x} at {index.text}"


def _across_phrase(columns: Words, how: Words, each: Words, **_: Words) -> str:
    if how.value in ("any", "all") and each.value is not None:
        return each.text.replace("each column", f"{how.value} of {columns}")
    if how.value == "sum" and fn.is_test(each.expression):
        return f"the number of {columns} where {each.text.replace('each column', 'the value')}"
    what = columns if each.value is None else each.text.replace("each column", columns.text)
    return f"{_WORDS.get(how.value, how.value)} of {what} in each row"


PHRASES: Phrases = {
    fn.sum: _counting("sum", "number"),
    fn.mean: _counting("mean", "share"),
    fn.median: "median of {x}",
    fn.product: "product of {x}",
    fn.std: "standard deviation of {x}",
    fn.variance: "variance of {x}",
    fn.min: "minimum of {x}",
    fn.max: "maximum of {x}",
    fn.any: lambda x, **_: f"{x.text} in any row",
    fn.all: lambda x, **_: f"{x.text} in every row",
    fn.first: "first {x}",
    fn.last: "last {x}",
    fn.nth: lambda x, position, **_: (
        f"value {position.value + 1} of {x}" if position.text.isdigit() else f"one value of {x}"
    ),
    fn.count_rows: "number of rows",
    fn.length: "number of {x}",
    fn.count_values: "number of {x} not missing",
    fn.count_distinct: "number of distinct {x}",
    fn.quantile: "{share} quantile of {x}",
    fn.trimmed_mean: "trimmed mean of {x}",
    fn.weighted_mean: "mean of {x} weighted by {weights}",
    fn.median_deviation: "median absolute deviation of {x}",
    fn.correlation: "correlation of {x} and {y}",
    fn.covariance: "covariance of {x} and {y}",
    fn.slope: "slope of {y} on {x}",
    fn.intercept: "intercept of {y} on {x}",
    fn.collapse: lambda x, separator, distinct, **_: (
        f"{'distinct ' if distinct.value else ''}{x} joined with {separator}"
    ),
    fn.place_of_extreme: lambda x, largest: (
        f"place of the {'largest' if largest.value else 'smallest'} {x}"
    ),
    fn.value_at_extreme: lambda x, key, largest: (
        f"{x} at the {'largest' if largest.value else 'smallest'} {key}"
    ),
    fn.gather: "list of {x}",
    fn.statistic: lambda x, name: f"{_STATISTICS[name.value]} of {x}",
    fn.commonest: lambda x, count, **_: f"{'count of the ' if count.value else ''}commonest {x}",
    fn.modes: "commonest {x}",
    fn.lag: _shifted("previous", "earlier"),
    fn.lead: _shifted("next", "later"),
    fn.difference: "the change in {x}",
    fn.step_from_previous: "the change in {x}",
    fn.table_row_number: ("the row number", NAME),
    fn.places: ("the row number", NAME),
    fn.row_number: (
        lambda first: "the row number" + ("" if first.value == 1 else f" from {first}"),
        NAME,
    ),
    fn.group_number: ("the group's number", NAME),
    fn.rank: lambda x, descending, **_: (
        f"the rank of {x}{' from the top' if descending.value else ''}"
    ),
    fn.percent_rank: "the percent rank of {x}",
    fn.tile: "which of {n} equal groups {x} falls in",
    fn.descending: "{x} from the top",
    fn.cumulative: lambda x, how, skip_missing: f"the running {how.unquoted} of {x}",
    fn.rolling: lambda x, size, how, **_: f"the {how.unquoted} of {x} over {size} rows",
    fn.run_number: "the number of the run of {values}",
    fn.occurrence: "the row number within {values}",
    fn.fill: lambda x, direction: f"{x} filled {direction.unquoted}wards",
    fn.is_duplicate: ("{x} is a duplicate", TEST),
    fn.standardise: "{x} standardised",
    fn.within_groups: "{x} by {keys}",
    fn.on_every_row: "{x}",
    fn.within: lambda x, keys, **_: f"{x} by {with_commas(keys)}",
    fn.labels_between: (_labels_between, TEST),
    fn.first_seen_number: "a number for each distinct {x}",
    fn.fill_up_to: lambda x, limit, direction: (
        f"{x} filled {direction.spaced}wards, {limit} at most"
    ),
    fn.interpolate: "{x} with gaps filled by straight lines",
    fn.moving: _moving,
    fn.sequence: _counted,
    fn.range: "the numbers from {start} below {stop}",
    fn.count_up: "1 to {n}",
    fn.repeat: "{x} repeated",
    fn.pick: _picked,
    fn.member: lambda x, name: f"{name.unquoted} of {x}",
    fn.put: "{x} with {value} at {index}",
    fn.ends: lambda x, n, end: f"the {'last' if end.value else 'first'} {n} of {x}",
    fn.unique: "distinct {x}",
    fn.sort: "{x} in order",
    fn.order: "the order of {keys}",
    fn.reverse: "{x} reversed",
    fn.drop_missing: "{x} without missing values",
    fn.which: lambda x: f"the places where {x.text}",
    fn.union: "the values in {x} or {y}",
    fn.intersection: "the values in both {x} and {y}",
    fn.set_difference: "the values in {x} but not {y}",
    fn.steps: "the changes in {x}",
    fn.extremes: "the range of {x}",
    fn.quantiles: "the {shares} quantiles of {x}",
    fn.run_lengths: "the lengths of the runs of {x}",
    fn.run_values: "the values of the runs of {x}",
    fn.count_up_to_each: "1 up to each of {x}",
    fn.fold: "{function} along {x}",
    fn.class_of: "the type of {x}",
    fn.tally: "the count of each {x}",
    fn.for_each_key: "{function} by {keys}",
    fn.names: "the names of {x}",
    fn.with_names: "{x}",
    fn.without_names: "{x}",
    fn.plain_vector: "{x}",
    fn.list_of: "{x}",
    fn.by_keys: "{function} by {keys}",
    fn.flatten: "{x}",
    fn.cell_length: "the number of items in {x}",
    fn.cell_item: "one item of {x}",
    fn.map: "{function} for each of {values}",
    fn.is_null: "{x} is not set",
    fn.is_identical: ("{x} is the same as {y}", TEST),
    fn.is_true: ("{x} is {wanted}", TEST),
    fn.file_exists: "the file {x} exists",
    fn.environment_variable: "the environment variable {name}",
    fn.script_arguments: "the script's arguments",
    fn.list_files: "the files in {folder}",
    fn.combination: lambda levels: with_commas(levels),
    fn.map_tables: "{function} for each of {values}",
    fn.row_aggregate: _across_phrase,
    fn.aggregate_each_row: lambda values, how, **_: (
        f"{_WORDS.get(how.value, how.value)} of {' and '.join(map(str, values))} in each row"
    ),
    fn.values_across: "{columns}",
    fn.join_columns: "{columns} joined with {separator}",
    fn.for_each_row: "{function} of {columns} in each row",
    fn.is_complete: ("none of {columns} is missing", TEST),
    fn.is_repeated_row: ("the row is a duplicate in {columns}", TEST),
    fn.row_keys: "{columns}",
    fn.each_cell: lambda columns, each: each.text.replace("each column", columns.text),
    fn.columns_of: "{index}",
    fn.side_by_side: "{values}",
    fn.table_of: "{columns}",
    fn.column_names: "the names of {columns}",
    fn.table_rows: "number of rows of {table}",
    fn.for_each_column: "{each}",
    fn.has_type: ("{x} is of type {types}", TEST),
    fn.name_of_extreme: lambda values, how, **_: (
        f"which of {with_commas(values)} is {'largest' if how.value == 'idxmax' else 'smallest'}"
    ),
    fn.rows_as_cell: "a table of {columns}",
    fn.items_as_row: "a row of the items of {x}",
    fn.matrix_columns: "{x} laid out in columns",
}
