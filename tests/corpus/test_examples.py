"""Every idiom, on one of its tables, through the real tracers."""

from collections import Counter
from itertools import pairwise

import pytest

from corpus.examples import trace_examples
from corpus.idioms import DIALECTS, Idiom, read_idioms
from corpus.tables import VARIANTS, Filling
from corpus.unread import read_calls
from support.schemas import schema_errors
from unwrangle.api.languages import read_step
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.examine import allowed_types, examine
from unwrangle.inference.ranking import rank
from unwrangle.inference.types.catalogue import TYPES
from unwrangle.plan.operation import Create, Load, Transpose, Unfold

IDIOMS = read_idioms()


@pytest.fixture(scope="module")
def examples():
    return list(trace_examples((idiom, idiom.seed % len(VARIANTS)) for idiom in IDIOMS))


@pytest.fixture(scope="module")
def examined(examples):
    return [
        (idiom, ran, examine(ran.inputs, ran.outputs, ran, read_step)) for idiom, _, ran in examples
    ]


@pytest.fixture(scope="module")
def read_plans(examined):
    """The plans that were read from the code, and that the tables did not contradict."""
    plans = [
        (idiom, ran, found.described) for idiom, ran, found in examined if found.basis == "code"
    ]
    assert len(plans) >= 0.95 * len(examined)
    return plans


def test_every_type_has_distinct_idioms_in_both_languages():
    counts = Counter((idiom.type, idiom.language) for idiom in IDIOMS)
    assert set(counts) == {(name, language) for name in TYPES for language in DIALECTS.values()}
    assert min(counts.values()) >= 4
    assert len({(idiom.language, idiom.text) for idiom in IDIOMS}) == len(IDIOMS) >= 600


def test_the_held_out_calls_are_apart_from_all_others():
    held_out, others = (set(read_calls(held_out=which)) for which in (True, False))
    assert min(len(held_out), len(others)) >= 60
    assert {call.type for call in held_out | others} <= set(TYPES)
    assert not {call.text for call in held_out} & {each.text for each in (*others, *IDIOMS)}


def test_a_variant_always_has_the_same_tables_and_variants_differ():
    first, again, second = (Filling(IDIOMS[0], variant).tables for variant in (0, 0, 1))
    assert first == again != second


def test_an_idiom_that_fails_is_named():
    with pytest.raises(RuntimeError, match="no_such_method"):
        list(trace_examples([(Idiom("save_table", "pandas", "DF.no_such_method()"), 0)]))


def test_each_idiom_gives_a_step_and_the_conditions_keep_its_type(examples):
    assert {example.idiom for example in examples} == set(IDIOMS)
    filtered_out = [
        idiom
        for idiom, _, ran in examples
        if idiom.type not in allowed_types(Characteristics(ran.inputs, ran.outputs))
    ]
    assert not filtered_out


def test_the_shipped_model_still_fits_what_the_tracers_give(examples):
    """If this fails after a change to the features or the syntax tree, run `make model`."""
    wrong = [
        idiom
        for idiom, _, ran in examples
        if rank(Characteristics(ran.inputs, ran.outputs), ran.site.node, ran.values)[0]
        != idiom.type
    ]
    assert len(wrong) <= 0.02 * len(examples), wrong


def test_the_pipeline_finds_the_labelled_types(examined):
    wrong = [(idiom, found.type) for idiom, _, found in examined if found.type != idiom.type]
    assert len(wrong) <= 0.02 * len(examined), wrong


def test_each_inferred_schema_is_that_of_the_traced_table(read_plans):
    wrong = [
        (idiom, errors)
        for idiom, ran, plan in read_plans
        for table in ran.outputs
        if (errors := schema_errors(plan.result, table))
    ]
    assert not wrong


def test_a_schema_is_open_only_where_the_data_gives_the_names(read_plans):
    opening = [
        type(operation)
        for _, _, plan in read_plans
        for operation, (before, after) in zip(plan.operations, pairwise(plan.schemas), strict=True)
        if after.is_open and not before.is_open
    ]
    assert set(opening) <= {Load, Create, Unfold, Transpose}
    assert len(opening) <= 0.07 * len(read_plans)


def test_a_type_is_seldom_unknown(read_plans):
    types = [type for _, _, plan in read_plans for type in plan.result.columns.values()]
    assert types.count("other") <= 0.004 * len(types)
