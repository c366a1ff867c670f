import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from unwrangle.emit.frames import to_table
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.ranking import rank
from unwrangle.inference.ranking.model import WEIGHTS, shipped
from unwrangle.inference.ranking.similar import INDEX
from unwrangle.inference.types.catalogue import TYPES


def ranked(before, after):
    return rank(Characteristics([to_table(before)], [to_table(after)]), None)


def trips(rows):
    chance = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "trip": np.arange(rows),
            "line": chance.choice(["red", "green", "blue"], rows),
            "km": chance.random(rows),
            "wait": np.where(chance.random(rows) < 0.2, np.nan, chance.random(rows)),
        }
    )


@pytest.mark.parametrize("rows", [25, 5000])
@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda d: d.sort_values("km"), "transform_tables_sort"),
        (lambda d: d.dropna(), "delete_rows_dropna"),
        (lambda d: d.fillna({"wait": 0}), "transform_columns_replace_na"),
        (lambda d: d.rename(columns={"km": "far"}), "transform_columns_rename"),
        (lambda d: d.assign(year=2020), "create_columns_create"),
        (lambda d: d.melt(["trip", "line"]), "transform_tables_fold"),
    ],
)
def test_the_tables_alone_rank_a_plain_change(rows, step, expected):
    order = ranked(trips(rows), step(trips(rows)))
    assert sorted(order) == sorted(TYPES)
    assert order[0] == expected


def test_memory_does_not_grow_with_the_table():
    before = trips(300_000)
    found = Characteristics([to_table(before)], [to_table(before[before.km > 0.5])])
    shipped()
    tracemalloc.start()
    rank(found, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000


def test_the_shipped_files_are_small_and_need_no_training_library():
    assert WEIGHTS.stat().st_size + INDEX.stat().st_size < 5_000_000
    code = """
import sys
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.ranking import rank
assert len(rank(Characteristics([], []), None)) == 39
assert not {"torch", "fasttext", "scipy", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
