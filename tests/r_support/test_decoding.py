"""Every kind of R column crosses without a crash or a silent change."""

import os
from datetime import UTC, date, datetime, timedelta
from unittest import mock

import pytest

from support.r_tracing import traced

EXACT = {
    "c(1L, NA)": ("integer", [1, None]),
    "c(Inf, 0.1)": ("number", [float("inf"), 0.1]),
    "c(NA, TRUE)": ("boolean", [None, True]),
    "c('NA', NA)": ("text", ["NA", None]),
    "c('', 'é')": ("text", ["", "é"]),
    "iconv(c('é', 'a'), 'UTF-8', 'latin1')": ("text", ["é", "a"]),
    r"c('a\xff', 'b')": ("text", ["a<ff>", "b"]),
    "glue::glue('a{1:2}')": ("text", ["a1", "a2"]),
    "ordered(c('b', NA), c('b', 'a'))": ("category", ["b", None]),
    "as.Date(c('1960-01-02', NA))": ("date", [date(1960, 1, 2), None]),
    "data.table::as.IDate(c('2020-01-02', NA))": ("date", [date(2020, 1, 2), None]),
    ".Date(c(1.5, NA))": ("datetime", [datetime(1970, 1, 2, 12), None]),
    "as.POSIXct(c('2020-07-01 10:00', NA))": ("datetime", [datetime(2020, 7, 1, 10), None]),
    "as.POSIXlt(c('2020-07-01 09:00', NA), tz = 'Asia/Tokyo')": (
        "datetime",
        [datetime(2020, 7, 1, tzinfo=UTC), None],
    ),
    "as.difftime(c(2, NA), units = 'weeks')": ("duration", [timedelta(14), None]),
    "hms::hms(c(90000.000123, NA))": ("time", [timedelta(1, 3600, 123), None]),
    "lubridate::ddays(1:2)": ("duration", [timedelta(1), timedelta(2)]),
    "bit64::as.integer64(c('9007199254740993', NA))": ("integer", [2**53 + 1, None]),
    "I(1:2)": ("integer", [1, 2]),
    "table(c(1, 2, 2))": ("integer", [1, 2]),
    "structure(c(1, 2), class = 'unheard_of')": ("number", [1, 2]),
    "list(1:2, NULL)": ("list", ["[1, 2]", None]),
}
SPELT = [
    "list(0.3, 0.1 + 0.2)",
    "list('1', 1)",
    "list('a, b', c('a', 'b'))",
    "list(data.frame(a = 1), data.frame(a = 2))",
    "as.list(bit64::as.integer64(c('9007199254740993', '9007199254740992')))",
    "list(sum, mean)",
    "data.frame(a = 1, b = c('x', 'y'))",
    "matrix(c(1, 1, 2, 3), 2)",
    "c(1i, 2i)",
    "as.raw(1:2)",
    "lubridate::days(1:2)",
    "vctrs::new_rcrd(list(a = 1:2))",
]
OTHERS = ["c(NaN, NA)", ".Date(c(Inf, NA))", "list(c(1, NA), numeric())"]


def cases(codes):
    return [pytest.param(code, marks=[pytest.mark.r_packages] * ("::" in code)) for code in codes]


@pytest.fixture(scope="module")
def run(tmp_path_factory, request):
    base_only = request.config.option.markexpr == "not r_packages"
    codes = [code for code in [*EXACT, *SPELT, *OTHERS] if not (base_only and "::" in code)]
    columns = ", ".join(f"r'({code})' = {code}" for code in codes)
    script = f"""
        d <- structure(list({columns}), class = "data.frame", row.names = 1:2)
        again <- d[c(1, 2, 1), ]
        none <- d[0, ]
        labels <- setNames(d[1:4], c("a", "a", NA, ""))
        long <- data.frame(text = c(paste(1:50000 %% 9000), NA), unique = paste(0:50000))
    """
    with mock.patch.dict(os.environ, TZ="America/New_York"):
        return traced(tmp_path_factory.mktemp("columns"), script)


def table(run, name):
    return next(step.outputs[0] for step in run.steps if step.site.target == name)


@pytest.mark.parametrize("code", cases(EXACT))
def test_values(run, code):
    column = table(run, "d")[code]
    column.values.validate(full=True)
    assert (column.type, column.values.to_pylist()) == EXACT[code]
    assert table(run, "none")[code].values.to_pylist() == []


@pytest.mark.parametrize("code", cases(SPELT))
def test_only_equal_cells_have_equal_text(run, code):
    first, second, third = table(run, "again")[code].values.to_pylist()
    assert first == third != second
    assert table(run, "d")[code].values.to_pylist() == [first, second]


def test_what_arrow_has_no_place_for_is_kept_beside_it(run):
    columns = table(run, "d")
    assert columns["c(NaN, NA)"].nan.to_pylist() == [True, False]
    assert columns[".Date(c(Inf, NA))"].nan.to_pylist() == [True, False]
    assert columns["list(c(1, NA), numeric())"].cells.to_pylist() == [[1, None], []]
    levels = columns["ordered(c('b', NA), c('b', 'a'))"].values
    assert (levels.dictionary.to_pylist(), levels.type.ordered) == (["b", "a"], True)
    named = table(run, "labels").columns
    assert [(column.name, column.label) for column in named[:2]] == [("a", None), ("a.1", "a")]


def test_long_text(run):
    long = table(run, "long")
    assert long["text"].values.to_pylist() == [*(str(n % 9000) for n in range(1, 50001)), None]
    assert long["unique"].values.to_pylist() == [str(n) for n in range(50001)]
