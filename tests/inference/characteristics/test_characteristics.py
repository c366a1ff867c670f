import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from unwrangle.core.table import Column, Table
from unwrangle.emit.frames import to_table
from unwrangle.inference.characteristics import SENTENCES, Characteristics


def t(**columns):
    return to_table(pd.DataFrame(columns))


def wide(*widths):
    return [t(**{f"c{at}": [at] for at in range(width)}) for width in widths]


def long(*lengths):
    return [t(a=range(length)) for length in lengths]


def sizes(first, make):
    yield make(2), make(2), first
    yield make(2), make(1), first + 1
    yield make(2), make(3), first + 2
    for place, size in enumerate(range(1, 8)):
        yield make(size), make(2, 4), first + 3 + place
        yield make(2, 4), make(size), first + 10 + place


A, GAP, FULL = t(a=[1, 2]), t(a=[1, None]), t(a=[1.0, 5.0])
TWINS, PAIR = t(a=[1, 2], b=[1, 2]), t(a=[1, 2], b=[3, 4])
SAME, TEXT = t(a=[1, 1]), t(a=["ab-1", "cd-2"])


def four(first, with_it, without):
    yield [with_it], [without], first
    yield [without], [with_it], first + 1
    yield [without], [without], first + 2
    yield [with_it], [with_it], first + 3


# Each case gives the one characteristic of its family that holds.
FAMILIES = {
    (1, 5): [([], [A], 1), ([A], [], 2), ([A], [A], 3), ([A], [A, A], 4), ([A, A], [A], 5)],
    (6, 22): sizes(6, wide),
    (23, 39): sizes(23, long),
    (40, 41): [([PAIR], [t(a=[1], c=[0], b=[3])], 40), ([PAIR], [t(b=[3], a=[1])], 41)],
    (42, 44): [
        ([A], [t(b=[1, 3, 2])], 42),
        ([A], [t(b=["a", None, "a", "b"])], 43),
        ([A], [t(b=pd.Categorical(["a", "b"], ["b", "a"]))], 44),
    ],
    (45, 46): [
        ([t(a=[1, 2, 1, 3])], [t(a=[2, 1])], 45),
        ([t(a=[1, 2, 1, 3])], [t(a=[3, 1])], 46),
        ([t(a=[1, 2, 1])], [t(a=[1, 1, 2])], 46),
        ([t(a=[1, 2, 3])], [t(a=[3, 2, 2])], 45),
    ],
    (47, 49): [
        ([A], [t(x=[1], y=[3], z=[2])], 47),
        ([A], [t(x=[0], s=["z"], a=[2.5])], 48),
        ([A], [t(x=[3], y=[-1])], 49),
    ],
    (50, 53): [
        ([A], [t(a=[2])], 50),
        ([A], [t(a=[1, 2, 3])], 51),
        ([PAIR], [t(a=[1, 2], c=[4.0, 3.0])], 52),
        ([PAIR], [t(a=[1, 2], c=[1, 3])], 53),
    ],
    (54, 57): four(54, TWINS, t(a=[1, 2], b=[2, 1])),
    (58, 61): [([PAIR], [A], 58), ([A], [PAIR], 59), ([A], [t(b=[1, 2])], 60), ([A], [TEXT], 61)],
    (62, 65): four(62, t(a=[1, 1], b=[None, None]), t(a=[1, 2], b=[2, 1])),
    (66, 69): [
        ([TEXT], [t(b=[1, 2])], 66),
        ([TEXT], [t(a=["ab", "1", "cd", "2"])], 66),
        ([A], [TEXT], 67),
        ([A], [TWINS], 68),
        ([TEXT], [t(a=["cd", "ab"])], 69),
    ],
    (70, 73): four(70, SAME, A),
    (74, 77): four(74, TWINS, PAIR),
    (78, 81): four(78, GAP, FULL),
    (82, 83): [([A], [FULL], 82), ([FULL], [A], 83)],
    (84, 87): four(84, GAP, FULL),
    (88, 89): [([A], [t(a=[1, 2], b=["x", "y"])], 88), ([FULL], [t(a=[1, 5], b=[0, 0])], 89)],
    (90, 93): [*four(90, t(a=[np.nan]), t(a=[1.0])), ([t(a=[None, None])], [t(a=[3])], 90)],
    (94, 95): [([A], [t(a=[1, 2, 5])], 94), ([FULL], [t(a=[1, 5, 2])], 95)],
    (96, 99): four(96, t(a=[np.nan]), t(a=[1.0])),
    (100, 101): [([GAP], [FULL], 100), ([FULL], [t(a=[2, 5])], 101)],
    (102, 103): [([A], [FULL], 102), ([A], [TEXT], 103)],
}
CASES = [(*case, family) for family, cases in FAMILIES.items() for case in cases]


@pytest.mark.parametrize(("inputs", "outputs", "number", "family"), CASES)
def test_holds_and_the_rest_of_its_family_does_not(inputs, outputs, number, family):
    found = Characteristics(inputs, outputs, [5, "x"])
    assert [n for n in range(family[0], family[1] + 1) if found.holds(f"C{n}")] == [number]


def test_all_103_are_there_and_tested():
    assert list(SENTENCES) == [f"C{number}" for number in range(1, 104)]
    assert len(set(SENTENCES.values())) == 103
    assert {case[2] for case in CASES} == set(range(1, 104))


def awkward(rows):
    frame = pd.DataFrame(
        {
            "when": pd.to_datetime(["2020-01-01", None, "2021-05-01"], utc=True),
            "day": [datetime.date(2020, 1, 1), None, datetime.date(1, 1, 1)],
            "span": pd.to_timedelta([1, None, 3], unit="s"),
            "level": pd.Categorical([1, None, 2]),
            "word": pd.Categorical(["a", None, "b"]),
            "flag": pd.array([True, None, False]),
            "big": np.array([2**63 + 1, 2**63 + 2, 0], np.uint64),
            "cells": [[1], None, []],
            "none": [None] * 3,
            "text": ["", None, "é"],
        }
    )
    return to_table(frame.iloc[rows])


SHAPES = [awkward([0, 1, 2]), awkward([2, 1, 0]), awkward([1]), awkward([]), Table((), 3), TEXT]


@pytest.mark.parametrize("limit", [None, 2])
def test_every_type_and_shape_is_read(limit):
    values = [None, 10**30, -1, True, datetime.date(2020, 1, 1), datetime.timedelta(seconds=1)]
    for before in SHAPES:
        for after in SHAPES:
            found = Characteristics([before], [after], values, limit=limit).holding()
            assert ("C23" in found) == (before.rows == after.rows)


def test_large_whole_numbers_are_told_apart():
    assert Characteristics([t(a=[2**60, 2**60 + 1])], [A]).holds("C64")


def test_long_text_agrees_with_a_category():
    words = [f"w{at % 7}" for at in range(5000)]
    assert Characteristics([t(a=words)], [t(a=pd.Categorical(words[:9]))]).holds("C52")


def test_a_limit_bounds_the_cells_but_not_the_counts():
    before = Table((Column("a", pa.array([*range(1000), 0, None]), "integer"),), 1002)
    whole, sample = (Characteristics([before], long(500), limit=n) for n in (None, 100))
    assert whole.holds("C70") and not sample.holds("C70")
    assert sample.holds("C24") and sample.holds("C78")
