"""What a port needs so that its variables behave as R's, and its way back to R."""

from __future__ import annotations

import datetime
from importlib import import_module
from typing import Any

import pandas as pd

from unwrangle.emit.runtime.categories import factor
from unwrangle.emit.runtime.values import as_text, is_scalar, recycle, type_of, vector
from unwrangle.emit.runtime.vectors import pick


def update_in_place(table: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """As data.table's `:=` and `set` functions: every name for the table sees the change."""
    columns = dict(new.items())
    table.drop(columns=list(table), inplace=True)
    for name, values in columns.items():
        table[name] = values.array
    return table


def numbered_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Base R's rows keep their numbers through a filter or a sort, and `write.csv` writes them."""
    numbers = vector(range(1, len(table) + 1), "Int64").rename("row name")
    return table if "row name" in table else pd.concat([numbers, table], axis="columns")


def with_item(items: Any, key: Any, value: Any) -> Any:
    """R's `items[[key]] <- value`, by a name or by a position from 1."""
    if isinstance(key, str):
        return {**(items if isinstance(items, dict) else dict(enumerate(items or ()))), key: value}
    if isinstance(items, dict):
        return {**items, [*items, key][min(int(key) - 1, len(items))]: value}
    before = [*(items or ()), *[None] * int(key)][: int(key) - 1]
    return [*before, value, *(items or ())[int(key) :]]


def some_items(items: Any, index: Any) -> Any:
    """R's `items[index]`: by names, by a test, or by positions from 1."""
    places = vector(range(len(items)))
    if not isinstance(items, dict):
        return [items[place] for place in pick(places, vector(index))]
    names = list(items)
    return {names[p]: items[names[p]] for p in pick(places.set_axis(names), vector(index))}


def run_in_r(code: str, variables: dict[str, Any], packages: Any = ()) -> Any:
    """Runs code through rpy2. Tables and vectors cross both ways. Other values stay R's."""
    objects = import_module("rpy2.robjects")
    r = objects.r

    def to_r(x: Any) -> Any:
        if isinstance(x, pd.DataFrame):
            table = r["list2DF"](
                r["setNames"](r["list"](*(to_r(c) for _, c in x.items())), to_r(list(x)))
            )
            if "row name" in x:
                table = r["row.names<-"](
                    r["[<-"](table, 1, value=objects.NULL), to_r(x["row name"])
                )
            return table
        if x is None or isinstance(x, objects.rinterface.Sexp):
            return objects.NULL if x is None else x
        if isinstance(x, dict):
            return r["setNames"](r["list"](*map(to_r, x.values())), objects.StrVector(list(x)))
        if isinstance(x, list) and not all(map(is_scalar, x)):
            return r["list"](*map(to_r, x))
        x, kind = vector(x), type_of(vector(x))
        exact = [v if pd.isna(v) else float(v).hex() for v in x] if kind == "number" else as_text(x)
        texts = objects.StrVector([objects.NA_Character if pd.isna(t) else t for t in exact])
        if kind == "category":
            return r["factor"](texts, objects.StrVector(x.cat.categories), ordered=x.cat.ordered)
        if kind == "datetime" and (x.dt.tz or (x.dropna() != x.dropna().dt.normalize()).any()):
            seconds = to_r((x - pd.Timestamp(0, tz=x.dt.tz and "UTC")).dt.total_seconds())
            return r["as.POSIXct"](seconds, tz=str(x.dt.tz or "UTC"))
        kinds = {"number": "double", "boolean": "logical", "datetime": "Date", "integer": "integer"}
        return r[f"as.{kinds.get(kind, 'character')}"](texts)

    def from_r(x: Any) -> Any:
        classes = list(r["class"](x))
        if "data.frame" in classes:
            table = pd.DataFrame({name: column(x.rx2(name)) for name in x.names})
            if r["is.character"](r["attr"](x, "row.names"))[0]:
                table.insert(0, "row name", column(r["row.names"](x)))
            return table
        if classes[-1] not in ("numeric", "integer", "character", "logical", "factor", "Date"):
            return x
        values = column(x)
        return values.iloc[0] if len(values) == 1 else values

    def column(x: Any) -> pd.Series:
        kind = r["class"](x)[-1]
        plain = r["as.character"](x) if kind in ("factor", "Date") else r["unclass"](x)
        values = [None if gone else v for v, gone in zip(plain, r["is.na"](x), strict=True)]
        if kind == "factor":
            return vector(values, pd.CategoricalDtype(list(x.levels), r["is.ordered"](x)[0]))
        if kind == "POSIXt":
            zone = r["c"](r["attr"](x, "tzone"), "")[0] or "UTC"
            moments = [
                v if v is None else datetime.datetime.fromtimestamp(v, datetime.UTC) for v in values
            ]
            return pd.Series(moments, dtype="datetime64[us, UTC]").dt.tz_convert(zone)
        dtypes = {
            "numeric": "Float64",
            "integer": "Int64",
            "logical": "boolean",
            "character": "string",
        }
        return pd.Series(values, dtype={**dtypes, "Date": "datetime64[us]"}.get(kind, object))

    for package in packages:
        r["require"](package, quietly=True, **{"character.only": True, "warn.conflicts": False})
    for name, value in variables.items():
        objects.globalenv[name] = to_r(value)
    return from_r(r(code))


def split_values(x: Any, keys: Any) -> dict[str, pd.Series]:
    """R's `split` of a vector: the values for each key. A missing key has none."""
    x, levels = vector(x), factor(keys) if type_of(keys) != "category" else keys
    groups = recycle(levels, x)
    return {str(key): x[groups == key].reset_index(drop=True) for key in groups.cat.categories}


def keyed_groups(
    table: pd.DataFrame, keys: list[str], keep: bool = False
) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each group's rows, and a table of one row with its keys, in dplyr's order."""
    table = table.sort_values(keys, kind="stable")
    parts = (
        rows.reset_index(drop=True) for _, rows in table.groupby(keys, dropna=False, sort=False)
    )
    return [(rows if keep else rows.drop(columns=keys), rows[keys].head(1)) for rows in parts]
