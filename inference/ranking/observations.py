"""What the ranking sees in the tables beyond the 103 characteristics.

Those say nothing of names, groups or a second table's content, so they leave a pivot, a rename
and the kinds of join hard to tell apart.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from unwrangle.inference.characteristics.coded import CodedTables
from unwrangle.inference.characteristics.profile import CodedColumn, among, code_of, repeats

SENTENCES = {
    "sampled": "only the first rows were read",
    "grouped_input": "the input is grouped",
    "grouped_output": "the output is grouped",
    "indexed": "the output has more index columns",
    "series": "the output is a single series",
    "renamed": "a column has a new name",
    "lost_columns": "a column is gone",
    "one_new": "one column is new",
    "several_new": "several columns are new",
    "constant": "a new column holds one constant value",
    "new_text": "a new or changed column holds text",
    "unchanged": "no cell of the columns that stay has changed",
    "some_cells": "only some cells of a column have changed",
    "all_columns": "every column has changed",
    "filled": "all the cells that changed were missing",
    "names_to_cells": "names of columns have become cells",
    "cells_to_names": "cells have become names of columns",
    "turned": "the output has a row for each input column",
    "all_kept": "every input row is in the output",
    "all_copies": "every output row is in the input",
    "gaps_went": "all the rows that went had missing values",
    "run": "the output is the first or the last rows of the input",
    "distinct": "a column has each of its input values just once",
    "one_row": "the output has one row",
    "total": "a new row holds the sum, mean or extreme of a column",
    "same_columns": "the inputs have the same columns",
    "no_shared_columns": "the inputs have no column in common",
    "brought": "columns come from the second input",
    "product": "the output has a row for each pair of input rows",
    "main_gaps": "the first input's columns have more missing values",
    "brought_gaps": "the second input's columns have more missing values",
    "second_kept": "every row of the second input is in the output",
    "matches_second": "the output shares values with the second input",
}


def observe(tables: CodedTables) -> list[str]:
    if not (tables.inputs and tables.outputs):
        return []
    found = [*_layout(tables), *_cells(tables), *_rows(tables), *_second_table(tables)]
    return [name for name, holds in found if holds]


Observed = Iterator[tuple[str, object]]


def _layout(tables: CodedTables) -> Observed:
    before, after, partners = tables.inputs[0], tables.outputs[0], tables.partners
    yield "sampled", tables.before.rows < before.rows or tables.after.rows < after.rows
    yield "grouped_input", before.groups
    yield "grouped_output", after.groups
    yield "indexed", after.index > before.index
    yield "series", after.form == "series"
    yield "renamed", any(new != old for new, old in partners.items())
    yield "lost_columns", len(partners) < len(before.columns)
    yield "one_new", len(tables.added) == 1
    yield "several_new", len(tables.added) > 1
    yield "one_row", after.rows == 1
    yield (
        "turned",
        abs(after.rows - len(before.columns)) + abs(before.rows - len(after.columns)) < 3,
    )


def _cells(tables: CodedTables) -> Observed:
    before, after, added, changed = tables.before, tables.after, tables.added, tables.changed
    yield "new_text", any(after.columns[at].column.type == "text" for at in tables.fresh)
    yield "unchanged", not changed
    yield "all_columns", len(changed) == tables.paired > 0
    if added:
        new = after.grid[added]
        yield "constant", (new == new[:, :1]).all(axis=1).any()
        lost = [code_of(cells.column.name) for cells in before.columns[tables.paired :]]
        yield "names_to_cells", lost and among(np.array(lost), new).any()
        names = np.array([code_of(after.columns[at].column.name) for at in added])
        yield "cells_to_names", among(names, before.grid).any()
    if changed and tables.aligned:
        differ = before.grid[changed] != after.grid[changed]
        yield "some_cells", differ.mean() < 0.8
        yield "filled", before.nulls[changed][differ].all()


def _rows(tables: CodedTables) -> Observed:
    if not tables.changed:
        return
    before, after, paired = tables.before, tables.after, tables.paired
    yield "all_kept", tables.kept_rows.all()
    yield "all_copies", tables.copied_rows.all()
    old, new = tables.row_codes
    if 0 < len(new) < len(old):
        went = ~tables.kept_rows
        yield "gaps_went", went.any() and before.nulls[:, went].any(axis=0).all()
        yield "run", (new == old[: len(new)]).all() or (new == old[-len(new) :]).all()
        kinds = (np.diff(np.sort(before.grid[:paired])) != 0).sum(axis=1) + 1
        yield "distinct", ((kinds == len(new)) & ~repeats(after.grid[:paired])).any()
    elif len(new) == len(old) + 1:
        pairs = zip(before.columns[:paired], after.columns, strict=False)
        yield "total", any(_ends_in_total(*pair) for pair in pairs)


def _ends_in_total(old: CodedColumn, new: CodedColumn) -> bool:
    numbers = {old.column.type, new.column.type} <= {"integer", "number"}
    if not numbers or not 1 < len(old.ordinals) < len(new.ordinals):
        return False
    values = old.ordinals
    with np.errstate(all="ignore"):
        totals = (values.sum(), values.mean(), np.median(values), values.max())
    return any(math.isclose(new.ordinals[-1], total) for total in totals)


def _second_table(tables: CodedTables) -> Observed:
    if len(tables.inputs) < 2:
        return
    first, second, after = *tables.inputs[:2], tables.outputs[0]
    shared = [name for name in second.names if name in first]
    brought = [name for name in second.names if name in after and name not in first]
    own = [name for name in first.names if name in after and name not in second]
    yield "same_columns", len(shared) == len(first.columns) == len(second.columns)
    yield "no_shared_columns", not shared
    yield "brought", brought
    yield "product", after.rows == first.rows * second.rows
    gained = (
        ("main_gaps", first, own),
        ("brought_gaps", second, brought),
    )
    for name, table, names in gained:
        whole = [n for n in names if not table[n].values.null_count]
        yield name, whole and all(after[n].values.null_count for n in whole)
    if second.columns:
        held = among(CodedColumn(second.columns[0], tables.limit).codes, tables.after.grid)
        yield "second_kept", held.all()
        yield "matches_second", held.any()
