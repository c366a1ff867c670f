"""Every kind of column crosses without a crash or a silent change."""

import datetime as dt
import sys
from zoneinfo import ZoneInfo

import pytest

from support.tracing import PYTHONS, trace_in
from unwrangle.tracer.worker.labels import names_of

NOON = dt.datetime(2024, 3, 1, 12)
OBJECT = "pd.Series({}, dtype=object)".format
COLUMNS = {
    "[1, -2**63]": ("integer", [1, -(2**63)]),
    "np.array([1, 255], 'u1')": ("integer", [1, 255]),
    "np.array([1, 2**64 - 1], 'u8')": ("other", ["1", str(2**64 - 1)]),
    "np.array([1, 2], '>i4')": ("integer", [1, 2]),
    "np.arange(6)[::3]": ("integer", [0, 3]),
    "pd.array([1, None], 'Int8')": ("integer", [1, None]),
    "[np.inf, np.nan]": ("number", [float("inf"), None]),
    "np.array([0.5, np.nan], 'f2')": ("number", [0.5, None]),
    "pd.array([0.5, None], 'Float32')": ("number", [0.5, None]),
    "[True, False]": ("boolean", [True, False]),
    "pd.array([True, None], 'boolean')": ("boolean", [True, None]),
    "['é\\0x', None]": ("text", ["é\0x", None]),
    "pd.array(['', None], 'string')": ("text", ["", None]),
    "pd.Series(['a', 'b', None]).iloc[1:].array": ("text", ["b", None]),
    "pd.concat([pd.Series(['a']), pd.Series(['b'])]).array": ("text", ["a", "b"]),
    "[1j, 2]": ("other", ["1j", "(2+0j)"]),
    "pd.arrays.SparseArray([0, 3])": ("integer", [0, 3]),
    "pd.Categorical(['b', None], ['b', 'a'], ordered=True)": ("category", ["b", None]),
    "pd.Categorical([1, '1'])": ("category", ["1", "'1'"]),
    "pd.Categorical([None, None])": ("category", [None, None]),
    "pd.cut([1, 9], [0, 5, 10])": ("category", ["(0, 5]", "(5, 10]"]),
    "pd.to_datetime(['2024-03-01 12:00', None])": ("datetime", [NOON, None]),
    "pd.to_datetime(['2024-03-01 12:00', None]).tz_localize('Asia/Tokyo')": (
        "datetime",
        [NOON.replace(tzinfo=ZoneInfo("Asia/Tokyo")), None],
    ),
    "pd.to_datetime(['2024-03-01 12:00-03:30', None])": (
        "datetime",
        [NOON.replace(tzinfo=dt.timezone(-dt.timedelta(hours=3.5))), None],
    ),
    "pd.to_timedelta([90, None], 's')": ("duration", [dt.timedelta(seconds=90), None]),
    "pd.PeriodIndex(['2024-03', None], freq='M')": ("other", ["2024-03", None]),
    "[dt.date(1, 1, 1), None]": ("date", [dt.date.min, None]),
    "[dt.time(1, 2), None]": ("time", [dt.timedelta(minutes=62), None]),
    OBJECT("[dt.datetime(2024, 3, 1, 12), pd.NaT]"): ("datetime", [NOON, None]),
    OBJECT("[dt.date(2024, 3, 1), dt.datetime(2024, 3, 1, 12)]"): (
        "other",
        [repr(NOON.date()), repr(NOON)],
    ),
    OBJECT("[4, pd.NA]"): ("integer", [4, None]),
    OBJECT("[4, 0.5]"): ("number", [4, 0.5]),
    OBJECT("[2**53 + 1, 0.5]"): ("other", [str(2**53 + 1), "0.5"]),
    OBJECT("[10**30, 1]"): ("other", [str(10**30), "1"]),
    OBJECT("[True, np.nan]"): ("boolean", [True, None]),
    OBJECT("[True, 1]"): ("other", ["True", "1"]),
    OBJECT("['7', 7]"): ("other", ["'7'", "7"]),
    OBJECT("['\\ud800', None]"): ("text", ["\\ud800", None]),
    OBJECT("[None, None]"): ("text", [None, None]),
    OBJECT("[b'a', Decimal('0.10')]"): ("other", ["b'a'", "Decimal('0.10')"]),
    "[['a', 'b'], []]": ("list", ["['a', 'b']", "[]"]),
    "[{'k': [1]}, {2, 1}]": ("other", ["{'k': [1]}", "{1, 2}"]),
}
ARROW = {
    "pd.array([2**60 + 1, None], 'int64[pyarrow]')": ("integer", [2**60 + 1, None]),
    "pd.array([True, None], 'bool[pyarrow]')": ("boolean", [True, None]),
    "pd.array(['a', None], pd.ArrowDtype(pa.string()))": ("text", ["a", None]),
    "pd.array([dt.date(2024, 3, 1), None], 'date32[pyarrow]')": ("date", [NOON.date(), None]),
    "pd.array([dt.datetime(2024, 3, 1, 12), None], 'timestamp[s][pyarrow]')": (
        "datetime",
        [NOON, None],
    ),
    "pd.array([[1], None], pd.ArrowDtype(pa.list_(pa.int8())))": ("list", ["[1]", None]),
}
TABLES = {
    "labels": "pd.DataFrame([[1, 2, 3, 4]], columns=['a', 'a', 0, np.nan])",
    "tuples": "pd.DataFrame({('a', 'sum'): [1], ('b', ''): [2]})",
    "levels": "pd.DataFrame({'k': [1]}, pd.MultiIndex.from_tuples([('x', 5)], names=['k', None]))",
    "numbers": "pd.DataFrame({'a': [1, 2]}, pd.RangeIndex(5, 7))",
    "series": "pd.Series([1], ['x'])",
    "empty": "pd.DataFrame()",
    "no_rows": "pd.DataFrame({'a': pd.Series([], dtype=str), 'b': []})",
    "long": "pd.DataFrame({'n': np.arange(50_000), 't': ['p', 'q'] * 25_000, 'l': [[1]] * 50_000})",
    "copied": "long.copy()",
    "touched": "long.assign(n=np.where(long.n == 31_337, 0, long.n))",
}


@pytest.fixture(scope="module", params=PYTHONS)
def made(request, tmp_path_factory):
    has_arrow = request.param == sys.executable
    lines = ["import datetime as dt, numpy as np, pandas as pd", "from decimal import Decimal"]
    lines += ["import pyarrow as pa", "made = {}"][not has_arrow :]
    for code in [*COLUMNS, *(ARROW if has_arrow else ())]:
        lines.append(f"made[{code!r}] = pd.DataFrame({{'x': {code}}})")
    lines += [f"{name} = {code}" for name, code in TABLES.items()]
    run = trace_in(tmp_path_factory.mktemp("columns"), "\n".join(lines), python=request.param)
    assert run.end.failure is None
    assert [event.fault for event in run.events if hasattr(event, "fault")] == []
    return {step.site.target: step.outputs[0] for step in run.steps}


@pytest.mark.parametrize("code", [*COLUMNS, *ARROW])
def test_the_values_cross(made, code):
    if code in ARROW and f"made[{code!r}]" not in made and made["empty"].library_version < (3,):
        pytest.skip("this pandas has no Arrow")
    column = made[f"made[{code!r}]"]["x"]
    column.values.validate(full=True)
    assert (column.type, column.values.to_pylist()) == (COLUMNS | ARROW)[code]


def test_lists_of_plain_values_cross_as_lists_too(made):
    assert made["made[\"[['a', 'b'], []]\"]"]["x"].cells.to_pylist() == [["a", "b"], []]
    assert made["long"]["l"].cells[49_999].as_py() == [1]


def test_labels_become_distinct_names(made):
    assert made["labels"].names == ("a", "a.1", "0", "nan")
    assert [column.label for column in made["labels"].columns[:3]] == [None, "a", 0]
    assert [(c.name, c.label) for c in made["tuples"].columns] == [
        ("a_sum", ("a", "sum")),
        ("b", ("b", "")),
    ]
    assert names_of(["a", "a", "a.1", "index"], [None]) == ["level_0", "a", "a.2", "a.1", "index"]


def test_an_index_leads_unless_it_is_row_numbers(made):
    levels, numbers, series = made["levels"], made["numbers"], made["series"]
    assert (levels.names, levels.index) == (("k (index)", "level_1", "k"), 2)
    assert (numbers.index, numbers.row_numbers.to_pylist()) == (0, [5, 6])
    assert (series.form, series.names) == ("series", ("index", "0"))
    assert (series.unnamed, series.library) == (("index", "0"), "pandas")


def test_tables_without_rows_or_columns(made):
    assert (made["empty"].rows, made["empty"].names) == (0, ())
    assert (made["no_rows"].rows, made["no_rows"].names) == (0, ("a", "b"))


def test_a_long_column_is_sent_again_only_if_a_cell_differs(made):
    long, copied, touched = made["long"], made["copied"], made["touched"]
    assert all(long[name].values is copied[name].values for name in long.names)
    assert touched["t"].values is long["t"].values
    assert (long["n"].values[31_337].as_py(), touched["n"].values[31_337].as_py()) == (31_337, 0)
