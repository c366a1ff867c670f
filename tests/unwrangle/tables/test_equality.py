import datetime

import pandas as pd
import pytest

from unwrangle.emit.frames import to_column
from unwrangle.tables.equality import same_values

NOON = pd.Timestamp("2024-01-01 12:00", tz="UTC")


def same(first, second):
    return same_values(to_column(pd.Series(first), "a"), to_column(pd.Series(second), "a"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1, None], [1.0, float("nan")]),
        ([0.1 + 0.2, float("inf")], [0.3, float("inf")]),
        (pd.Categorical(["b", None], ["z", "b"]), ["b", None]),
        ([datetime.date(2024, 1, 1)], [pd.Timestamp("2024-01-01")]),
        ([NOON], [NOON.tz_convert("Asia/Tokyo")]),
        ([None, None], pd.array([None, None], "string")),
    ],
)
def test_storage_does_not_count(first, second):
    assert same(first, second) and same(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1], ["1"]),
        ([0], [None]),
        ([""], [None]),
        ([2**53], [2**53 + 1]),
        ([1.0], [1.000001]),
        ([1e-15], [2e-15]),
        ([NOON], [NOON + pd.Timedelta("1ms")]),
        ([1, "x"], ["1", "x"]),
    ],
)
def test_values_do(first, second):
    assert not same(first, second) and not same(second, first)
