import datetime

import pytest

from unwrangle.emit.functions.entry import applied
from unwrangle.plan.expression import Field, Fixed, Given, Items, Quoted
from unwrangle.wording.phrases import phrase

A, B, C = Field("a"), Field("b"), Field("c")
LATE = applied("greater", A, Fixed(60.0))


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (LATE, "a > 60"),
        (applied("subtract", A, applied("subtract", B, C)), "a - (b - c)"),
        (applied("subtract", applied("subtract", A, B), C), "a - b - c"),
        (applied("multiply", applied("add", A, B), C), "(a + b) × c"),
        (applied("and", applied("or", A, B), C), "(a or b) and c"),
        (applied("not", applied("is_missing", A)), "a is not missing"),
        (applied("not", applied("is_in", A, Items((Fixed("x"),)))), 'a is not "x"'),
        (applied("mean", A, skip_missing=True), "mean of a"),
        (applied("sum", LATE), "number of rows where a > 60"),
        (applied("equal", A, Fixed("two\nlines\x1b")), 'a = "two\\nlines\\x1b"'),
        (applied("add", A, Fixed(datetime.timedelta(days=1))), "a + 1 day"),
        (Quoted("f(a,\n  b)"), "`f(a, b)`"),
    ],
)
def test_wording(expression, words):
    assert phrase(expression) == words


@pytest.mark.parametrize(
    ("in_r", "in_pandas"),
    [
        (LATE, applied("greater", A, Fixed(60), missing="false")),
        (applied("if_else", LATE, B, C), applied("cases", LATE, B, default=C)),
        (applied("to_date", Fixed("2024-01-31")), Fixed(datetime.datetime(2024, 1, 31))),
        (
            applied("join_text", A, B, separator="-", missing="NA"),
            applied("join_text", A, Fixed("-"), B),
        ),
        (
            applied("recode", A, Items((Fixed(1), Fixed(2))), Items((B, C))),
            applied("look_up", A, Items((B, C), (Fixed(1), Fixed(2)))),
        ),
    ],
)
def test_twins_get_the_same_words(in_r, in_pandas):
    assert phrase(in_r) == phrase(in_pandas)


def test_many_cases_are_counted():
    pairs = [part for n in range(39) for part in (applied("equal", A, Fixed(n)), Fixed(str(n)))]
    assert phrase(applied("cases", *pairs, default="other")) == "one of 40 cases"


def test_a_long_test_names_its_columns():
    test = LATE
    for limit in range(20):
        test = applied("or", test, applied("less", B, Fixed(limit)))
    assert phrase(test) == "a test on a and b holds"
    assert len(phrase(test, 10)) == 10


@pytest.mark.parametrize(
    "secret",
    [
        Fixed("Ada", variable="wanted"),
        Items((Fixed("Ada"), Fixed("Bo")), variable="wanted"),
        Given("wanted", "Ada"),
    ],
)
@pytest.mark.parametrize("function", ["equal", "is_in", "coalesce", "missing_if"])
def test_without_data_a_variable_is_only_named(function, secret):
    expression = applied(function, A, secret)
    assert "Ada" in phrase(expression)
    assert "Ada" not in phrase(expression, data=False)
    assert "wanted" in phrase(expression, data=False)
