"""Naive ports part at the right step, for the right cause, and faithful ones do not part."""

from pathlib import Path

import pytest

from support.script_pairs import compare_pairs, fault_in, read_pairs

NAIVE = read_pairs(Path(__file__).with_name("naive.txt"))
FAITHFUL = read_pairs(Path(__file__).with_name("faithful.txt"))


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    return compare_pairs([*NAIVE, *FAITHFUL], tmp_path_factory.mktemp("ports"))


@pytest.mark.parametrize("pair", NAIVE, ids=lambda pair: pair.name)
def test_a_naive_port_parts_at_its_first_wrong_step(comparison, pair):
    assert len(pair.expected) == 3
    assert fault_in(comparison, pair) is None


@pytest.mark.parametrize("pair", FAITHFUL, ids=lambda pair: pair.name)
def test_a_faithful_port_draws_no_complaint(comparison, pair):
    assert fault_in(comparison, pair) is None
