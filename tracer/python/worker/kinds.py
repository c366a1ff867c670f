"""What kind of thing a value is, told from its type without importing or calling anything."""

from __future__ import annotations

from typing import Any

OTHER, SCALAR, CONTAINER, VECTOR, NAMED, RANDOM, FRAME, SERIES, GROUPED, LAZY = range(10)
"""The kinds from `FRAME` on are tables."""

_BASES = {
    name: kind
    for kind, names in {
        OTHER: "pandas._GroupByMixin",  # resampling within groups, which is a window on them
        SCALAR: """builtins.NoneType builtins.int builtins.float builtins.str numpy.generic
            datetime.date datetime.timedelta pandas.NAType pathlib.PurePath re.Pattern""",
        CONTAINER: """builtins.list builtins.tuple builtins.dict builtins.set builtins.frozenset
            builtins.range builtins.dict_keys builtins.dict_values""",
        VECTOR: "numpy.ndarray pandas.Index pandas.ExtensionArray",
        NAMED: """builtins.module builtins.type builtins.function numpy.ufunc
            numpy._ArrayFunctionDispatcher""",
        RANDOM: "numpy.Generator numpy.RandomState random.Random",
        FRAME: "pandas.DataFrame",
        SERIES: "pandas.Series",
        GROUPED: "pandas.BaseGroupBy",
        LAZY: """dask.DataFrame dask_expr.DataFrame polars.LazyFrame pyspark.DataFrame ibis.Table
            _duckdb.DuckDBPyRelation duckdb.DuckDBPyRelation""",
    }.items()
    for name in names.split()
}


class _Kinds(dict):  # type: ignore[type-arg]
    def __missing__(self, of: type) -> int:
        names = (f"{package_of(base)}.{base.__name__}" for base in of.__mro__)
        kind = self[of] = next((_BASES[name] for name in names if name in _BASES), OTHER)
        return kind


KINDS: dict[type, int] = _Kinds()
"""By type."""


_OTHER_TABLES = ("__dataframe__", "__arrow_c_stream__", "to_pandas", "toPandas", "to_pandas_df")
_COLUMNS = ("columns", "column_names", "colnames", "schema", "data_vars")
_QUERIES = ("sqlalchemy.Select", "sqlalchemy.Query", "pyarrow.Dataset", "modin.DataFrame")
_LIBRARY_NAMES = {"_duckdb": "duckdb", "dask_expr": "dask"}


class _Libraries(dict):  # type: ignore[type-arg]
    def __missing__(self, of: type) -> str | None:
        attributes = {name for base in of.__mro__ for name in vars(base)}
        # A table of any library has columns, and can hand itself to pandas or to Arrow.
        is_table = all(attributes.intersection(names) for names in (_OTHER_TABLES, _COLUMNS))
        is_query = any(f"{package_of(base)}.{base.__name__}" in _QUERIES for base in of.__mro__)
        untraced = KINDS[of] == LAZY or (KINDS[of] == OTHER and (is_table or is_query))
        package = package_of(of)
        library = self[of] = _LIBRARY_NAMES.get(package, package) if untraced else None
        return library


UNTRACED_LIBRARIES: dict[type, str | None] = _Libraries()
"""By type: the library, for a table whose rows we do not see."""


def package_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", None) or type(thing).__module__).partition(".")[0]


def kind_of(value: Any) -> int:
    """Unlike `KINDS`, this takes a value whose class cannot be hashed."""
    return OTHER if type(type(value)).__hash__ is None else KINDS[type(value)]


def is_table(value: Any) -> bool:
    return kind_of(value) >= FRAME


def rows_of(table: Any) -> int | None:
    kind = KINDS[type(table)]
    return None if kind == LAZY else len(table.obj if kind == GROUPED else table)


def tables_in(value: Any, depth: int = 2) -> list[Any]:
    """The tables in a list, tuple or dict, or in the pairs that a `groupby` gives."""
    if is_table(value):
        return [value]
    if not depth or not isinstance(value, (list, tuple, dict)):
        return []
    items = value.values() if isinstance(value, dict) else value
    # A long collection is of one kind of thing, so its start tells.
    if len(items) > 16 and not any(tables_in(v, depth - 1) for v, _ in zip(items, range(4))):
        return []
    return [table for item in items for table in tables_in(item, depth - 1)]
