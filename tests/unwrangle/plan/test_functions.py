"""The table of functions, and the types that it gives."""

import pytest

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Apply, Current, Field, Fixed, Lambda, Named, Quoted, Variable
from unwrangle.plan.expression_types import type_of
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import Environment, Schema

N, S, DAY, WAIT = map(Field, ("n", "s", "day", "wait"))
COLUMNS = {"n": "integer", "s": "text", "day": "date", "wait": "duration"}
TABLE = Environment(Schema(COLUMNS, units={"wait": "mins"}))


def test_an_entry_builds_a_call():
    assert fn.round(N, digits=Fixed(2)) == Apply("round", (N,), {"digits": 2})
    assert fn.and_(N, True) == Apply("and", (N, Fixed(True)))


def test_a_call_that_does_not_fit_cannot_be_built():
    with pytest.raises(KeyError):
        Apply("eval", (N,))
    with pytest.raises(Unreadable, match="no argument trim"):
        fn.mean(N, trim=1)
    with pytest.raises(Unreadable, match="needs its argument y"):
        fn.add(N)


def test_each_rule_names_only_parameters_of_its_entry():
    for entry in fn.FUNCTIONS.values():
        for rule in filter(callable, (entry.result, entry.passes)):
            named = rule.__code__.co_varnames[: rule.__code__.co_argcount]
            assert set(named) <= {parameter.name for parameter in entry.parameters}, entry.name


@pytest.mark.parametrize(
    ("expression", "type", "shape", "unit"),
    [
        (fn.text_length(S), "integer", "column", None),
        (fn.sum(fn.greater(N, 1)), "integer", "scalar", None),
        (fn.subtract(DAY, DAY), "duration", "column", "days"),
        (fn.add(DAY, WAIT), "datetime", "column", None),
        (fn.mean(WAIT), "duration", "scalar", "minutes"),
        (fn.pick(S, 1), "text", "scalar", None),
        (fn.pick(S, fn.negate(fn.length(S))), "text", "vector", None),
        (fn.map(Lambda(("x",), fn.first(Variable("x"))), fn.split(S, " ")), "text", "column", None),
        (
            fn.row_aggregate(Named(("n", "s")), "sum", each=fn.is_missing(Current())),
            "integer",
            "column",
            None,
        ),
        (fn.abs(Quoted("f(x)")), "other", "scalar", None),
    ],
)
def test_types(expression, type, shape, unit):
    found = type_of(expression, TABLE)
    assert (found.type, found.shape, found.unit) == (type, shape, unit)
