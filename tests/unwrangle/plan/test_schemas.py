import pytest

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Everything, Field, Fixed, Named, Quoted, Variable
from unwrangle.plan.operation import Compute, Output, Rename, Select, Sort, SortKey
from unwrangle.plan.schemas import schema_after
from unwrangle.plan.types import Environment, Schema, ValueType

TRIPS = Schema({"car": "text", "km": "integer", "time": "duration"}, units={"time": "hours"})
BY_KM = (SortKey(Field("km")),)


def after(*operations, **variables):
    schema, environment = TRIPS, Environment(variable=lambda term: variables.get(term.name))
    for operation in operations:
        schema = schema_after(operation, schema, environment)
    return schema


def test_a_name_in_a_variable_opens_the_schema_unless_its_value_is_known():
    select = Select(Named((Variable("wanted"),)))
    assert after(select).is_open
    assert after(select, wanted=ValueType("text", seen="km")).columns == {"km": "integer"}


def test_code_that_was_not_understood_gives_a_column_of_unknown_type():
    schema = after(Compute((Output("new", Quoted("f(km)")),)), Select(Everything()))
    assert (schema.columns["new"], schema.is_open) == ("other", False)


@pytest.mark.parametrize(("in_turn", "type"), [(True, "text"), (False, "integer")])
def test_an_output_sees_the_ones_before_it_only_in_turn(in_turn, type):
    outputs = Output("km", fn.upper(Field("car"))), Output("copy", Field("km"))
    assert after(Compute(outputs, in_turn=in_turn)).columns["copy"] == type


def test_a_unit_follows_its_column():
    assert after(Rename(((Named(("time",)), Fixed("took")),))).units == {"took": "hours"}
    assert after(Compute((Output("time", Fixed(1)),))).units == {}


def test_a_stable_sort_does_not_settle_ties_that_were_left_open():
    assert after(Sort(BY_KM)).order == "fixed"
    assert after(Sort(BY_KM, stable=False), Sort(BY_KM)).order == "up_to_ties"
