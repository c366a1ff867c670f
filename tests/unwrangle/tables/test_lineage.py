import numpy as np
import pandas as pd
import pytest

from support.running import explain_code
from unwrangle.emit.frames import to_table
from unwrangle.tables.equality import table_difference
from unwrangle.tables.lineage import find_link, take_rows

TABLES = """
import pandas as pd
d = pd.DataFrame({"k": ["a", "b", "a", "c"], "x": [4, 1, 3, 2], "y": [1, 1, 2, 2]})
e = pd.DataFrame({"k": ["a", "a", "b", "z"], "w": [7, 8, 9, 0]})
"""
# For each step and each of its inputs: the input rows behind each output row.
STEPS = {
    "d[d.x > 1]": [[[0], [2], [3]]],
    "d.sort_values('x')": [[[1], [3], [2], [0]]],
    "d.sort_values('x', ignore_index=True)": [[[1], [3], [2], [0]]],
    "d.assign(x=0)": [[[0], [1], [2], [3]]],
    "d.value_counts('k', sort=False)": [[[0, 2], [1], [3]]],
    "d.merge(e, how='left')": [[[0], [0], [1], [2], [2], [3]], [[0], [1], [2], [0], [1], []]],
    "pd.concat([d, e])": [
        [[0], [1], [2], [3], [], [], [], []],
        [[], [], [], [], [0], [1], [2], [3]],
    ],
    "d.melt('k')": [[[0], [1], [2], [3], [0], [1], [2], [3]]],
    "d.pivot(index='y', columns='k', values='x')": [[[0, 1], [2, 3]]],
}


def test_the_rows_behind_each_output_row():
    found = []

    def watch(examined):
        rows = [np.array([row]) for row in range(examined.ran.outputs[0].rows)]
        found.append(
            [[link.backward(row).tolist() for row in rows] for link in examined.lineage.links]
        )

    explain_code(TABLES + "\n".join(STEPS), ".py", watchers=[watch])
    assert dict(zip(STEPS, found[2:], strict=True)) == STEPS


def test_equal_rows_are_paired_in_order_and_called_ambiguous():
    before = to_table(pd.DataFrame({"a": [1, 2, 1, None], "b": ["p", "q", "p", None]}))
    after = to_table(pd.DataFrame({"a": [None, 1, 1, 2], "b": [None, "p", "p", "new"]}))
    link = find_link(before, after)
    assert (link.origins.tolist(), link.lost.tolist(), link.ambiguous) == ([3, 0, 2, -1], [1], True)


@pytest.mark.parametrize("rows", [[0, 1, 2], [0, 2], [2, 1, 0], [1, 1, 1], [-1, 0, 1], []])
def test_taking_rows(rows):
    frame = pd.DataFrame({"a": [1.5, None, 3], "b": ["p", "q", None]})
    taken = take_rows(to_table(frame), np.array(rows, np.int64))
    assert table_difference(to_table(frame.reindex(rows)), taken) is None
