"""Every idiom, on one of its tables, through the real tracers."""

from collections import Counter

import pytest

from corpus.examples import trace_examples
from corpus.idioms import DIALECTS, Idiom, read_idioms
from corpus.tables import VARIANTS, Filling
from unwrangle.api.languages import read_step
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.examine import allowed_types, examine
from unwrangle.inference.ranking import rank
from unwrangle.inference.types.catalogue import TYPES

IDIOMS = read_idioms()


@pytest.fixture(scope="module")
def examples():
    return list(trace_examples((idiom, idiom.seed % len(VARIANTS)) for idiom in IDIOMS))


def test_every_type_has_distinct_idioms_in_both_languages():
    counts = Counter((idiom.type, idiom.language) for idiom in IDIOMS)
    assert set(counts) == {(name, language) for name in TYPES for language in DIALECTS.values()}
    assert min(counts.values()) >= 4
    assert len({(idiom.language, idiom.text) for idiom in IDIOMS}) == len(IDIOMS) >= 600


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


def test_the_pipeline_finds_the_labelled_types(examples):
    readings = [
        (idiom, examine(ran.inputs, ran.outputs, ran, read_step)) for idiom, _, ran in examples
    ]
    wrong = [(idiom, reading.type) for idiom, reading in readings if reading.type != idiom.type]
    assert len(wrong) <= 0.02 * len(examples), wrong
