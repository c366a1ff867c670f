import datetime

import pytest

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Field, Fixed, Given, Items, Quoted
from unwrangle.wording.functions import PHRASES
from unwrangle.wording.phrases import phrase

A, B, C = Field("a"), Field("b"), Field("c")
LATE = fn.greater(A, Fixed(60.0))


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (LATE, "a > 60"),
        (fn.subtract(A, fn.subtract(B, C)), "a - (b - c)"),
        (fn.subtract(fn.subtract(A, B), C), "a - b - c"),
        (fn.multiply(fn.add(A, B), C), "(a + b) × c"),
        (fn.and_(fn.or_(A, B), C), "(a or b) and c"),
        (fn.not_(fn.is_missing(A)), "a is not missing"),
        (fn.not_(fn.is_in(A, Items((Fixed("x"),)))), 'a is not "x"'),
        (fn.mean(A, skip_missing=True), "mean of a"),
        (fn.sum(LATE), "number of rows where a > 60"),
        (fn.equal(A, Fixed("two\nlines\x1b")), 'a = "two\\nlines\\x1b"'),
        (fn.add(A, Fixed(datetime.timedelta(days=1))), "a + 1 day"),
        (Quoted("f(a,\n  b)"), "`f(a, b)`"),
    ],
)
def test_wording(expression, words):
    assert phrase(expression) == words


@pytest.mark.parametrize(
    ("in_r", "in_pandas"),
    [
        (LATE, fn.greater(A, Fixed(60), missing="false")),
        (fn.if_else(LATE, B, C), fn.cases(LATE, B, default=C)),
        (fn.to_date(Fixed("2024-01-31")), Fixed(datetime.datetime(2024, 1, 31))),
        (
            fn.join_text(A, B, separator="-", missing="NA"),
            fn.join_text(A, Fixed("-"), B),
        ),
        (
            fn.recode(A, Items((Fixed(1), Fixed(2))), Items((B, C))),
            fn.look_up(A, Items((B, C), (Fixed(1), Fixed(2)))),
        ),
    ],
)
def test_twins_get_the_same_words(in_r, in_pandas):
    assert phrase(in_r) == phrase(in_pandas)


def test_many_cases_are_counted():
    pairs = [part for n in range(39) for part in (fn.equal(A, Fixed(n)), Fixed(str(n)))]
    assert phrase(fn.cases(*pairs, default="other")) == "one of 40 cases"


def test_a_long_test_names_its_columns():
    test = LATE
    for limit in range(20):
        test = fn.or_(test, fn.less(B, Fixed(limit)))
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
    expression = fn.FUNCTIONS[function](A, secret)
    assert "Ada" in phrase(expression)
    assert "Ada" not in phrase(expression, data=False)
    assert "wanted" in phrase(expression, data=False)


def test_every_function_has_a_phrase():
    assert set(PHRASES) == {entry for entry in fn.FUNCTIONS.values() if entry.kind != "placeholder"}
